/** Readies cooperative matrices for Vulkan, in SPIR-V or in GLSL. */
import { HeddleError } from "../../ir/error.js";
import type { Module } from "../../ir/module.js";
import { rewriteModule } from "../../ir/rewrite.js";
import { leavesOf } from "../../ir/types.js";
import { emulate } from "../cooperative/emulate.js";
import { type Survey, surveyMatrices } from "../cooperative/survey.js";
import type { Pass } from "../pass.js";

/** Keeps a kernel's matrices if the device `supports` them all, and otherwise emulates them. */
export function fitMatrices(
  subgroupSize: number | undefined,
  supports: (survey: Survey) => boolean = () => true,
): Pass {
  const run = (module: Module): void => {
    const survey = surveyMatrices(module);
    if (!survey) return;
    const [width] = module.workgroupSize;
    if (subgroupSize && width % subgroupSize !== 0) {
      const reason = `for cooperative matrices, Vulkan needs a workgroup size in x that is a multiple of the subgroup size, ${subgroupSize}, and not ${width}`;
      throw new HeddleError("unsupported", reason, { location: survey.first.location });
    }
    if (!supports(survey)) emulate(module, survey, subgroupSize);
  };
  return { name: "fit-matrices", run };
}

/** Only a branch can choose between matrices. Folding would undo this. */
export const branchOnMatrices: Pass = {
  name: "branch-on-matrices",
  run(module: Module): void {
    rewriteModule(module, ({ op, args: [condition, ifTrue, ifFalse], result }, b) => {
      if (op !== "select" || result.type.kind === "scalar") return undefined;
      if (![...leavesOf(result.type)].some(({ kind }) => kind === "cooperative")) return undefined;
      return b.if(
        condition!,
        [result.type],
        () => [ifTrue!],
        () => [ifFalse!],
      );
    });
  },
};
