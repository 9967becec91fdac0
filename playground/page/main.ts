import { byId, html } from "./dom.js";
import { onFileDropped } from "./files.js";
import { copy } from "./notice.js";
import { Race } from "./race.js";
import { linkTo } from "./stored.js";
import { Tabs } from "./tabs.js";
import { Workbench } from "./workbench.js";

type View = "kernel" | "race";

const workbench = new Workbench();
const { session } = workbench;
new Race();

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

async function offerWebGpu(): Promise<void> {
  const adapter = await navigator.gpu?.requestAdapter();
  const option = byId<HTMLSelectElement>("device").options[1]!;
  const checkbox = byId<HTMLInputElement>("race-webgpu");
  option.disabled = checkbox.disabled = !adapter;
  if (!adapter) option.text = "no WebGPU here";
  checkbox.checked = !!adapter && !adapter.info?.isFallbackAdapter;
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
addEventListener("hashchange", () => {
  showView("kernel");
  session.followAddress();
});
session.followAddress();
offerWebGpu();
