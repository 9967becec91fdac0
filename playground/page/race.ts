/** The sort race: its controls, its chart and its table. */
import { type Lap, problemOf, type RaceOptions } from "../common/messages.js";
import { Background, Stopped } from "./background.js";
import { chartView } from "./chart.js";
import { byId, type Child, html, rounded, table } from "./dom.js";

const NAMES: Readonly<Record<Lap["contender"], string>> = {
  cpu: "Heddle on the CPU",
  native: "TypedArray sort",
  webgpu: "Heddle on WebGPU",
};

function lengthName(length: number): string {
  return length < 2 ** 20 ? `${length / 2 ** 10}K` : `${length / 2 ** 20}M`;
}

export class Race {
  private readonly start = byId<HTMLButtonElement>("race-start");
  private readonly stop = byId<HTMLButtonElement>("race-stop");
  private readonly status = byId("race-status");
  private options = this.chosenOptions();
  private laps: Lap[] = [];
  private readonly worker = new Background((news) => {
    if ("lap" in news) this.laps.push(news.lap);
    this.draw();
  });

  constructor() {
    this.start.onclick = () => this.run();
    this.stop.onclick = () => this.worker.stop();
    this.status.textContent = "Press Race. It takes a few seconds.";
    this.draw();
  }

  private chosenOptions(): RaceOptions {
    return {
      type: byId<HTMLSelectElement>("race-type").value as RaceOptions["type"],
      longest: Number(byId<HTMLSelectElement>("race-longest").value),
      devices: byId<HTMLInputElement>("race-webgpu").checked ? ["cpu", "webgpu"] : ["cpu"],
    };
  }

  private async run(): Promise<void> {
    [this.options, this.laps] = [this.chosenOptions(), []];
    [this.start.disabled, this.stop.disabled] = [true, false];
    this.status.textContent = "Racing…";
    this.draw();
    try {
      const devices = await this.worker.call("race", this.options);
      this.status.textContent = `Finished · ${devices.join(" · ")}`;
    } catch (error) {
      const failure = `Failed: ${problemOf(error).message}`;
      this.status.textContent = error instanceof Stopped ? "Stopped" : failure;
    }
    // Its arrays may take hundreds of megabytes.
    this.worker.stop();
    [this.start.disabled, this.stop.disabled] = [false, true];
  }

  private cellFor(contender: Lap["contender"], length: number): Child {
    const timeOf = (wanted: Lap["contender"]): number | undefined => {
      return this.laps.find((lap) => lap.contender === wanted && lap.length === length)
        ?.milliseconds;
    };
    const [own, native] = [timeOf(contender), timeOf("native")];
    if (own === undefined) return "";
    if (contender === "native" || native === undefined) return `${rounded(own)} ms`;
    const ratio = html(
      "b",
      { className: own < native ? "ahead" : "" },
      `${(native / own).toFixed(2)}×`,
    );
    return html("span", {}, `${rounded(own)} ms`, ratio);
  }

  private draw(): void {
    const [cpu, ...others] = this.options.devices;
    const contenders = [cpu!, "native", ...others] as const;
    const lines = contenders.map((contender) => {
      const own = this.laps.filter((lap) => lap.contender === contender);
      const points = own.map(({ length, milliseconds }): [number, number] => {
        return [Math.log2(length), length / milliseconds / 1000];
      });
      return { name: NAMES[contender], points };
    });
    const ticks: number[] = [];
    for (let power = 10; 2 ** power <= this.options.longest; power += 2) ticks.push(power);
    const title = "Million keys a second, by length";
    const tickLabel = (power: number): string => lengthName(2 ** power);
    const columns = ["native", ...this.options.devices] as const;
    const rows = [...new Set(this.laps.map(({ length }) => length))].map((length) => {
      return [lengthName(length), ...columns.map((contender) => this.cellFor(contender, length))];
    });
    const times = table(["Keys", ...columns.map((contender) => NAMES[contender])], rows);
    byId("race-results").replaceChildren(
      chartView({ title, lines, ticks, tickLabel, fromZero: true }),
      html("div", { className: "sheet", hidden: rows.length === 0 }, times),
    );
  }
}
