import type { Command } from "commander";
import { type DeviceStatus, listDevices } from "../index.js";
import { columns, examples, printable } from "./usage.js";

export function addDevices(parent: Command): void {
  parent
    .command("devices")
    .description("list the devices, and say why any is absent")
    .option("--json", "print JSON, with each device's limits")
    .addHelpText("after", examples("heddle devices", "heddle devices --json"))
    .action(async ({ json }: { json?: boolean }) => {
      const statuses = await listDevices();
      console.log(json ? JSON.stringify(statuses, null, 2) : describe(statuses));
    });
}

function describe(statuses: readonly DeviceStatus[]): string {
  const best = statuses.find((status) => status.available && (status.gpu || status.name === "cpu"));
  const rows = statuses.flatMap((status) => {
    if (!status.available) {
      const hint = status.hint ? [["", `hint: ${status.hint}`]] : [];
      return [[status.name, `absent: ${status.reason}`], ...hint];
    }
    return [
      [status.name, `${status.description}${status === best ? " (the default)" : ""}`],
      ["", `subgroup size ${status.subgroupSize}; on request ${status.subgroupSizes.join(", ")}`],
      ["", `features: ${status.features.join(", ") || "none"}`],
    ];
  });
  return printable(columns(rows).join("\n"));
}
