/** The sort race: its controls, its chart and its table. */

import { type Lap, problemOf, type RaceOptions } from "../common/messages.js";
import { lengthsOf } from "../common/race.js";
import { Background, Stopped } from "./background.js";
import { chartView, type Line } from "./chart.js";
import { byId, type Child, html, rounded, setEnabled, table } from "./dom.js";

const NAMES: Readonly<Record<Lap["contender"], string>> = {
  cpu: "Heddle on the CPU",
  native: "TypedArray sort",
  webgpu: "Heddle on WebGPU",
};

function lengthName(length: number): string {
  return length < 2 ** 20 ? `${length / 2 ** 10}K` : `${length / 2 ** 20}M`;
}

function speedChart(options: RaceOptions, laps: readonly Lap[]): HTMLElement {
  const [cpu, ...others] = options.devices;
  const lines = [cpu!, "native" as const, ...others].map((contender): Line => {
    const own = laps.filter((lap) => lap.contender === contender);
    return {
      name: NAMES[contender],
      points: own.map(({ length, milliseconds }) => [
        Math.log2(length),
        length / milliseconds / 1000,
      ]),
    };
  });
  return chartView({
    title: "Million keys a second, by length",
    lines,
    ticks: lengthsOf(options).map(Math.log2),
    tickLabel: (power) => lengthName(2 ** power),
    fromZero: true,
  });
}

/** `laps` are those of one length. */
function cellFor(contender: Lap["contender"], laps: readonly Lap[]): Child {
  const own = laps.find((lap) => lap.contender === contender);
  const native = laps.find((lap) => lap.contender === "native");
  if (!own) return "";
  const time = `${rounded(own.milliseconds)} ms`;
  if (!native || own === native) return time;
  const ratio = native.milliseconds / own.milliseconds;
  return html(
    "span",
    {},
    time,
    html("b", { className: ratio > 1 ? "ahead" : "" }, `${ratio.toFixed(2)}×`),
  );
}

function timesTable({ devices }: RaceOptions, laps: readonly Lap[]): HTMLElement {
  const contenders = ["native", ...devices] as const;
  const rows = [...new Set(laps.map(({ length }) => length))].map((length) => {
    const own = laps.filter((lap) => lap.length === length);
    return [lengthName(length), ...contenders.map((contender) => cellFor(contender, own))];
  });
  return table(["Keys", ...contenders.map((contender) => NAMES[contender])], rows);
}

export class Race {
  private readonly start = byId("race-start");
  private readonly stop = byId("race-stop");
  private readonly status = byId("race-status");
  private options = this.chosenOptions();
  private laps: Lap[] = [];
  private isRacing = false;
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
    if (this.isRacing) return;
    this.options = this.chosenOptions();
    this.laps = [];
    this.showRacing(true);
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
    this.showRacing(false);
  }

  private showRacing(isRacing: boolean): void {
    this.isRacing = isRacing;
    setEnabled(this.start, !isRacing);
    setEnabled(this.stop, isRacing);
  }

  private draw(): void {
    const { options, laps } = this;
    const sheet = html(
      "div",
      { className: "sheet", hidden: laps.length === 0 },
      timesTable(options, laps),
    );
    byId("race-results").replaceChildren(speedChart(options, laps), sheet);
  }
}
