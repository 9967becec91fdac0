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
] as const;

function rowFor({ name, type, value, set }: Input): HTMLElement {
  const input = html("input", { value, ariaLabel: name, spellcheck: false, autocomplete: "off" });
  input.oninput = () => set(input.value);
  const title = html("span", { title: `${name}: ${type}` }, name, html("small", {}, type));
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
  }

  /** For another sketch, whose arguments are not known yet. */
  reset(): void {
    for (const parent of [this.fields, this.options]) fill(parent, []);
    const inputs = READING_OPTIONS.map(({ key, ...field }): Input => {
      return { ...field, value: this.current()[key], set: (text) => this.edit({ [key]: text }) };
    });
    fill(this.options, inputs);
    this.mergeNames.checked = this.current().mergeNames;
    this.more.open = this.mergeNames.checked || inputs.some(({ value }) => value !== "");
  }

  /** A hint that names one of the command's flags can be followed in these options. */
  showOptionsFor({ hint = "" }: Problem): void {
    if (/--[a-z]/.test(hint)) this.more.open = true;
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
