/** The launch's inputs, which follow the kernel's reflection. */
import type { Field, Problem, Signature } from "../common/messages.js";
import { type Sketch, textFor } from "../common/sketch.js";
import { byId, html } from "./dom.js";

interface Input extends Field {
  readonly value: string;
  set(text: string): void;
}

const READING_OPTIONS = [
  { key: "defines", name: "macros", type: "GLSL, OpenCL C", guess: "NAME=VALUE ..." },
  { key: "types", name: "types", type: "TIR, Slang IR", guess: "NAME=f32 ..." },
  { key: "workgroupSize", name: "workgroup", type: "OpenCL, Slang", guess: "64" },
  { key: "entry", name: "entry point", type: "", guess: "main, or the first" },
] as const;

function rowFor({ name, type, guess, value, set }: Input): HTMLElement {
  const input = html("input", { value, ariaLabel: name, spellcheck: false, autocomplete: "off" });
  input.placeholder = guess;
  input.oninput = () => set(input.value);
  const title = html("span", { title: `${name} ${type}` }, name, html("small", {}, type));
  return html("label", {}, title, input);
}

/** Rows are kept while their names are, so that the one being typed in keeps the focus. */
function fill(parent: HTMLElement, inputs: readonly Input[]): void {
  const shape = JSON.stringify(inputs.map(({ name, type }) => [name, type]));
  if (parent.dataset.shape !== shape) parent.replaceChildren(...inputs.map(rowFor));
  parent.dataset.shape = shape;
  for (const [index, input] of parent.querySelectorAll("input").entries()) {
    input.placeholder = inputs[index]!.guess;
  }
}

export class Form {
  private readonly fields = byId("fields");
  private readonly options = byId("options");
  private readonly mergeNames = byId<HTMLInputElement>("merge-names");
  private readonly more = byId<HTMLDetailsElement>("more");

  constructor(
    private readonly current: () => Sketch,
    private readonly edit: (changes: Partial<Sketch>) => void,
  ) {
    this.mergeNames.onchange = () => edit({ mergeNames: this.mergeNames.checked });
    // They may open out of sight. The page itself must not move, as an error opens them too.
    this.more.ontoggle = () => {
      const panel = this.more.parentElement!;
      if (this.more.open) panel.scrollTop = panel.scrollHeight;
    };
  }

  /** For another sketch, whose arguments are not known yet. */
  reset(): void {
    fill(this.fields, []);
    this.showOptions();
    const { defines, types, workgroupSize, mergeNames } = this.current();
    this.more.open = mergeNames || [defines, types, workgroupSize].some((text) => text !== "");
  }

  showOptions(): void {
    const inputs = READING_OPTIONS.map(({ key, ...field }): Input => {
      return { ...field, value: this.current()[key], set: (text) => this.edit({ [key]: text }) };
    });
    this.options.replaceChildren(...inputs.map(rowFor));
    this.mergeNames.checked = this.current().mergeNames;
  }

  /** A hint that names one of these flags of the command can be followed in the options. */
  showOptionsFor({ hint = "" }: Problem): void {
    if (/--(type|merge-names)\b/.test(hint)) this.more.open = true;
  }

  show({ threads, spec, args }: Signature): void {
    const inputsFor = (group: "spec" | "args", fields: readonly Field[]): Input[] => {
      return fields.map((field) => ({
        ...field,
        value: textFor(this.current()[group], field.name),
        set: (text) => this.edit({ [group]: { ...this.current()[group], [field.name]: text } }),
      }));
    };
    const grid: Input = {
      name: "threads",
      type: "x, y, z",
      guess: threads || "from the arguments",
      value: this.current().threads,
      set: (text) => this.edit({ threads: text }),
    };
    fill(this.fields, [grid, ...inputsFor("spec", spec), ...inputsFor("args", args)]);
  }
}
