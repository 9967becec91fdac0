/** Readies cooperative matrices for Vulkan, in SPIR-V or in GLSL. */
import { HeddleError } from "../../ir/error.js";
import type { Instruction, Module } from "../../ir/module.js";
import { rewriteModule, someInstruction } from "../../ir/rewrite.js";
import { leavesOf } from "../../ir/types.js";
import { emulate } from "../lower/cooperative/emulate.js";
import { type Survey, surveyMatrices } from "../lower/cooperative/survey.js";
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

function selectsMatrices({ op, result }: Instruction): boolean {
  return op === "select" && [...leavesOf(result.type)].some(({ kind }) => kind === "cooperative");
}

/** Only a branch can choose between matrices. Folding would undo this. */
export const branchOnMatrices: Pass = {
  name: "branch-on-matrices",
  run(module: Module): void {
    if (!someInstruction(module.entry.region, selectsMatrices)) return;
    rewriteModule(module, (select, b) => {
      if (!selectsMatrices(select)) return undefined;
      const [condition, ifTrue, ifFalse] = select.args;
      return b.if(
        condition!,
        [select.result.type],
        () => [ifTrue!],
        () => [ifFalse!],
      );
    });
  },
};
