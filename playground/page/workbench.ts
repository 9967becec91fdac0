/** Keeps the editor, the translation and the launch form in step with the session's sketch. */
import { type Problem, problemOf, type Translation } from "../common/messages.js";
import {
  LANGUAGES,
  type Language,
  likelyLanguage,
  needsConsent,
  type Sketch,
} from "../common/sketch.js";
import { byId, type Child } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES, exampleOf } from "./examples.js";
import { readFile } from "./files.js";
import { Form } from "./form.js";
import { Launcher } from "./launcher.js";
import { notify } from "./notice.js";
import { Output } from "./output.js";
import { problemView } from "./problems.js";
import { Session } from "./session.js";
import { Translator } from "./translator.js";

const TYPING_PAUSE_MILLISECONDS = 150;

export class Workbench {
  readonly session = new Session(() => this.showSketch());
  private readonly current = (): Sketch => this.session.sketch;
  private readonly translator = new Translator();
  private readonly examples = byId<HTMLSelectElement>("examples");
  private readonly previous = new Option("Your previous kernel");
  private readonly language = byId<HTMLSelectElement>("language");
  private readonly entry = byId<HTMLSelectElement>("entry");
  private readonly editor: Editor = new Editor(byId("editor"), "Source", (source) => {
    this.edit({ source });
  });
  private readonly output = new Output(() => this.translate());
  private readonly form = new Form(this.current, (changes) => this.edit(changes));
  private readonly launcher: Launcher = new Launcher(this.current, this.editor, (ran, problems) => {
    if (ran.source !== this.current().source) return;
    this.launchProblems = problems;
    this.mark();
  });
  private sourceProblems: readonly Problem[] = [];
  private launchProblems: readonly Problem[] = [];
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const prompt = Object.assign(new Option("Examples…", ""), { disabled: true });
    this.examples.append(prompt, ...EXAMPLES.map(({ title }) => new Option(title)));
    this.examples.onchange = () => {
      const example = EXAMPLES[this.examples.selectedIndex - 1];
      this.session.adopt(example?.sketch ?? this.session.previous!);
    };
    this.language.append(...Object.entries(LANGUAGES).map(([key, name]) => new Option(name, key)));
    this.language.onchange = () => this.edit({ language: this.language.value as Language });
    this.entry.onchange = () => {
      this.edit({ entry: this.entry.value });
      this.form.showOptions();
    };
    byId("trust").onclick = () => this.edit({ trusted: true });
  }

  async openFile(file: File): Promise<void> {
    try {
      const { sketch, remark } = await readFile(file);
      this.session.adopt(sketch, remark);
    } catch (error) {
      notify(`${file.name} cannot be opened: ${problemOf(error).message}.`);
    }
  }

  private showSketch(): void {
    const sketch = this.current();
    this.sourceProblems = [];
    this.launchProblems = [];
    this.editor.open(sketch.source, likelyLanguage(sketch));
    this.language.value = sketch.language;
    this.entry.hidden = true;
    this.form.reset();
    this.output.explain("Compiling…");
    byId("diagnosis").replaceChildren("Compiling…");
    this.showControls();
    this.translate();
    this.launcher.reset(this.session.visiting ? undefined : exampleOf(sketch));
  }

  private showControls(): void {
    const sketch = this.current();
    byId("visiting").hidden = !this.session.visiting;
    byId("consent").hidden = !needsConsent(sketch);
    byId("unsaved").hidden = this.session.isSaved || this.session.visiting;
    if (this.session.previous && !this.previous.isConnected) this.examples.append(this.previous);
    this.examples.value = exampleOf(sketch)?.title ?? "";
    this.launcher.updateButtons();
  }

  private edit(changes: Partial<Sketch>): void {
    this.session.edit(changes);
    if ("source" in changes) this.launchProblems = [];
    this.showControls();
    this.translator.forget();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.translate(), TYPING_PAUSE_MILLISECONDS);
  }

  private async translate(): Promise<void> {
    const sketch = this.current();
    this.editor.setLanguage(likelyLanguage(sketch));
    if (needsConsent(sketch)) this.showIdle("Nothing is compiled until you trust this code.");
    else if (sketch.source.trim() === "") this.showIdle("Type a kernel, or drop a file here.");
    else {
      const translation = await this.translator.translate(sketch, this.output.tab);
      if (translation) this.showTranslation(translation);
    }
  }

  private showIdle(reason: string): void {
    this.translator.forget();
    this.output.explain(reason);
    this.diagnose("Not compiled", []);
  }

  private showTranslation({ signature, code, problem }: Translation): void {
    const view = problem && problemView(problem, (span) => this.editor.reveal(span));
    if (!signature) {
      this.output.showBroken();
      this.form.showOptionsFor(problem!);
      this.diagnose(view!, [problem!]);
      return;
    }
    if (view) this.output.explain(view);
    else this.output.show(code!);
    this.form.show(signature);
    this.entry.replaceChildren(...signature.entries.map((name) => new Option(name, name)));
    this.entry.value = signature.entry;
    this.entry.hidden = signature.entries.length < 2;
    // The source is sound, though one target or the value of a constant does not suit it.
    const refusals: Problem[] = problem ? [{ ...problem, severity: "note" }] : [];
    this.diagnose(`${signature.entry} · ${signature.summary}`, refusals);
  }

  private diagnose(status: Child, problems: readonly Problem[]): void {
    byId("diagnosis").replaceChildren(status);
    this.sourceProblems = problems;
    this.mark();
  }

  private mark(): void {
    const isNew = ({ message }: Problem): boolean => message !== this.sourceProblems[0]?.message;
    this.editor.mark([...this.sourceProblems, ...this.launchProblems.filter(isNew)]);
  }
}
