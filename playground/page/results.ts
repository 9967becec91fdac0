/** The panel for what a run or a check gives. */
import type { RunResult } from "../common/messages.js";
import { imageView } from "./displays/image.js";
import { plotView } from "./displays/plot.js";
import { tableView } from "./displays/table.js";
import { byId, type Child, html, rounded } from "./dom.js";
import { Tabs } from "./tabs.js";

export type Display = "table" | "plot" | "image";

const LABELS: Readonly<Record<Display, string>> = { table: "Table", plot: "Plot", image: "Image" };

export function emptyView(text: string): HTMLElement {
  return html("p", { className: "empty" }, text);
}

export class Results {
  readonly displays = new Tabs<Display>(byId("displays"), LABELS, "table", () => this.draw());
  private readonly outcome = byId("outcome");
  private readonly body = byId("results");
  private readonly picker = byId<HTMLSelectElement>("series");
  private readonly log = byId("log");
  private run: RunResult | undefined;

  constructor() {
    this.picker.onchange = () => this.draw();
  }

  reset(): void {
    this.picker.replaceChildren();
    this.displays.choose("table");
    this.clearLog();
    this.show("Results", emptyView("Run the kernel to see its buffers, or check it for races."));
  }

  /** The last results stay in view meanwhile. */
  showBusy(activity: string): void {
    this.outcome.textContent = activity;
    this.body.classList.add("stale");
  }

  clearLog(): void {
    this.log.replaceChildren();
    this.log.hidden = true;
  }

  print(line: string): void {
    this.log.append(`${line}\n`);
    this.log.hidden = false;
  }

  show(outcome: string, ...content: Child[]): void {
    this.outcome.textContent = this.outcome.title = outcome;
    this.picker.hidden = byId("displays").hidden = true;
    this.body.classList.remove("stale");
    this.body.replaceChildren(...content);
  }

  showRun(run: RunResult): void {
    this.show(`${rounded(run.milliseconds)} ms · ${run.device}`, emptyView("It has no buffers."));
    if (run.series.length === 0) return;
    const names = run.series.map(({ name }) => name);
    const usual = run.series.findLast(({ written }) => written)?.name ?? names[0]!;
    const chosen = names.includes(this.picker.value) ? this.picker.value : usual;
    this.picker.replaceChildren(...names.map((name) => new Option(name, name)));
    this.picker.value = chosen;
    this.picker.hidden = byId("displays").hidden = false;
    this.run = run;
    this.draw();
  }

  private draw(): void {
    const series = this.run!.series[this.picker.selectedIndex]!;
    const views: Record<Display, () => HTMLElement> = {
      table: () => tableView(series, this.body.clientWidth),
      plot: () => plotView(series),
      image: () => imageView(series, this.run!.width),
    };
    const isEmpty = !(series.rows > 0 && series.columns.length > 0);
    this.body.replaceChildren(isEmpty ? emptyView("It is empty.") : views[this.displays.chosen]());
  }
}
