import type { BrowserDevice } from "../common/messages.js";
import { Background } from "./background.js";
import { byId, html, Tabs } from "./dom.js";
import { onFileDropped } from "./files.js";
import { copy } from "./notice.js";
import { Race } from "./race.js";
import { linkTo } from "./stored.js";
import { Workbench } from "./workbench.js";

type View = "kernel" | "race";

const workbench = new Workbench();
const { session } = workbench;
const descriptions = new Map<string, string>();
new Race((device: BrowserDevice) => descriptions.get(device) ?? device);

function showView(view: View): void {
  views.choose(view);
  byId("kernel-view").hidden = byId("share").hidden = view !== "kernel";
  byId("race-view").hidden = view !== "race";
}

function openFile(file: File): void {
  showView("kernel");
  workbench.openFile(file);
}

async function share(): Promise<void> {
  const value = await linkTo(session.sketch);
  const field = html("input", { value, readOnly: true, ariaLabel: "Link" });
  field.onfocus = () => field.select();
  await copy(value, "the link", field);
}

async function findDevices(): Promise<void> {
  const worker = new Background();
  const statuses = await worker.call("devices").finally(() => worker.stop());
  for (const status of statuses) {
    descriptions.set(status.name, status.available ? status.description : status.reason);
  }
  const webgpu = statuses.find(({ name }) => name === "webgpu")!;
  const option = byId<HTMLSelectElement>("device").options[1]!;
  const checkbox = byId<HTMLInputElement>("race-webgpu");
  option.title = checkbox.title = descriptions.get("webgpu")!;
  option.disabled = checkbox.disabled = !webgpu.available;
  if (!webgpu.available) option.text = "no WebGPU here";
  checkbox.checked = webgpu.available && webgpu.gpu;
}

const views = new Tabs<View>(
  byId("views"),
  { kernel: "Kernel", race: "Sort race" },
  "kernel",
  showView,
);
const picker = byId<HTMLInputElement>("file");
picker.onchange = () => {
  if (picker.files?.[0]) openFile(picker.files[0]);
  picker.value = "";
};
onFileDropped(openFile);
byId("open").onclick = () => picker.click();
byId("share").onclick = share;
byId("keep").onclick = () => session.adopt(session.sketch);
byId("leave").onclick = () => session.leaveLink();
addEventListener("hashchange", () => session.followAddress());
session.followAddress();
findDevices();
