/** The launches that sort runs of a given length. */
import { merged } from "../../common/merged.js";
import type { SlabShape } from "../../tuning/comparison-sorts.js";

interface HotsortStep {
  readonly kernel: "blockSort" | "merge" | "clean";
  readonly groups: number;
  readonly args: Readonly<
    Record<"runCount" | "lanes" | "blocksPerRun" | "span" | "groupsPerRun" | "mode", number>
  >;
}

export interface HotsortPlan {
  /** The items that scratch must hold. */
  readonly scratchLength: number;
  readonly steps: readonly HotsortStep[];
}

export function planHotsort(shape: SlabShape, longest: number, runCount: number): HotsortPlan {
  const { threads, registers } = shape;
  const block = threads * registers;
  const blocksPerRun = Math.max(1, Math.ceil(longest / block));
  let lanes = 1;
  while (lanes < threads && lanes * registers < longest) lanes *= 2;

  const args = { runCount, lanes, blocksPerRun, span: 0, groupsPerRun: 0, mode: 0 };
  const groups = Math.ceil((runCount * lanes) / threads) * blocksPerRun;
  const steps: HotsortStep[] = [{ kernel: "blockSort", groups, args }];
  for (let whole = 2 * block; whole / 2 < longest; whole *= 2) {
    for (let span = whole; span > block; span /= registers) {
      const groupsPerRun = (Math.ceil(longest / span) * span) / block;
      const merging = merged(args, { span, groupsPerRun, mode: Number(span === whole) });
      steps.push({ kernel: "merge", groups: groupsPerRun * runCount, args: merging });
    }
    steps.push({ kernel: "clean", groups, args: merged(args, { mode: Number(whole >= longest) }) });
  }
  return { scratchLength: blocksPerRun > 1 ? groups * block : 0, steps };
}
