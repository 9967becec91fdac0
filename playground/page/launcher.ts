/** Run, Check and Stop. */
import { type BrowserDevice, type Problem, problemOf } from "../common/messages.js";
import { needsConsent, type Sketch } from "../common/sketch.js";
import { Background, Stopped } from "./background.js";
import { byId, count, setEnabled } from "./dom.js";
import type { Editor } from "./editor.js";
import type { Example } from "./examples.js";
import { problemView } from "./problems.js";
import { emptyView, Results } from "./results.js";

const NO_FINDINGS = "This launch has no race, bad access or other undefined behaviour.";

export class Launcher {
  private readonly results = new Results();
  private readonly device = byId<HTMLSelectElement>("device");
  private readonly worker = new Background((news) => {
    if ("log" in news) this.results.print(news.log);
    if ("progress" in news) this.results.showBusy(`Checking… ${news.progress}%`);
  });
  /** Stands for the job under way. A job that finds another here has been overtaken. */
  private job: symbol | undefined;

  /** `onProblems` is told what a job found in the sketch that it was started on. */
  constructor(
    private readonly current: () => Sketch,
    private readonly editor: Editor,
    private readonly onProblems: (sketch: Sketch, problems: readonly Problem[]) => void,
  ) {
    byId("launch").onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    byId("check").onclick = () => this.check();
    byId("stop").onclick = () => this.stop();
    // Ahead of the editor, which would insert a line.
    addEventListener("keydown", (event) => this.runOnShortcut(event), { capture: true });
  }

  /** For another sketch. One of our own examples starts at once. */
  reset(example: Example | undefined): void {
    this.stop();
    this.job = undefined;
    this.results.reset();
    this.updateButtons();
    if (example?.shows === "findings") this.check();
    else if (example) {
      this.results.displays.choose(example.shows);
      this.run();
    }
  }

  updateButtons(): void {
    const canStart = this.job === undefined && !needsConsent(this.current());
    for (const id of ["run", "check"]) setEnabled(byId(id), canStart);
    setEnabled(byId("stop"), this.job !== undefined);
  }

  private runOnShortcut(event: KeyboardEvent): void {
    const isShortcut = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (!isShortcut || byId("kernel-view").hidden) return;
    event.preventDefault();
    event.stopPropagation();
    this.run();
  }

  private stop(): void {
    if (this.job) this.worker.stop();
  }

  private run(): void {
    this.start("Running…", async (sketch) => {
      const result = await this.worker.call("run", sketch, this.device.value as BrowserDevice);
      this.results.showRun(result);
      return [];
    });
  }

  private check(): void {
    this.start("Checking…", async (sketch) => {
      const findings = await this.worker.call("check", sketch);
      if (findings.length === 0) this.results.show("No findings", emptyView(NO_FINDINGS));
      else this.list(count(findings.length, "finding"), findings);
      return findings;
    });
  }

  private list(outcome: string, problems: readonly Problem[]): void {
    const views = problems.map((problem) => problemView(problem, (at) => this.editor.reveal(at)));
    this.results.show(outcome, ...views);
  }

  private async start(
    activity: string,
    work: (sketch: Sketch) => Promise<Problem[]>,
  ): Promise<void> {
    const sketch = this.current();
    if (this.job || needsConsent(sketch)) return;
    const job = Symbol();
    this.job = job;
    this.updateButtons();
    this.results.clearLog();
    this.results.showBusy(activity);
    try {
      this.onProblems(sketch, await work(sketch));
    } catch (error) {
      if (this.job !== job) return;
      const problems = error instanceof Stopped ? [] : [problemOf(error)];
      if (problems.length > 0) this.list("Failed", problems);
      else this.results.show("Stopped", emptyView("It was stopped before it finished."));
      this.onProblems(sketch, problems);
    }
    this.job = undefined;
    this.updateButtons();
  }
}
