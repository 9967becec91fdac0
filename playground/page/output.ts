/** The panel beside the source, with a tab for the IR and for each target. */
import type { Tab } from "../common/messages.js";
import { byId, type Child } from "./dom.js";
import { Editor } from "./editor.js";
import { copy } from "./notice.js";
import { Tabs } from "./tabs.js";

const LABELS: Readonly<Record<Tab, string>> = {
  ir: "IR",
  wgsl: "WGSL",
  cuda: "CUDA",
  spvasm: "SPIR-V",
  msl: "Metal",
  glsl: "GLSL",
  opencl: "OpenCL",
  reflection: "Reflection",
};

export class Output {
  private readonly element = byId("output");
  private readonly substitute = byId("no-output");
  private readonly copyButton = byId<HTMLButtonElement>("copy");
  private readonly viewer = new Editor(this.element, "Translation");
  private readonly tabs: Tabs<Tab>;
  private shown: Tab | undefined;

  constructor(onChoose: () => void) {
    this.tabs = new Tabs<Tab>(byId("targets"), LABELS, "wgsl", onChoose);
    this.copyButton.onclick = () => copy(this.viewer.text, `the ${LABELS[this.tab]}`);
  }

  get tab(): Tab {
    return this.tabs.chosen;
  }

  show(code: string): void {
    if (this.shown === this.tab) this.viewer.update(code);
    else this.viewer.open(code, this.tab);
    this.setShown(this.tab);
  }

  /** While the source is broken, the last good translation stays, dimmed. */
  showBroken(): void {
    if (this.shown !== this.tab) this.explain("Mend the source to see its translation.");
    this.element.classList.add("stale");
  }

  explain(reason: Child): void {
    this.substitute.replaceChildren(reason);
    this.setShown(undefined);
  }

  private setShown(tab: Tab | undefined): void {
    this.shown = tab;
    this.element.classList.remove("stale");
    this.element.hidden = this.copyButton.disabled = tab === undefined;
    this.substitute.hidden = tab !== undefined;
  }
}
