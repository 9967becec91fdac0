import { expect, test } from "vitest";
import { signIndices } from "../../src/passes/cuda/sign-indices.js";
import { fold } from "../../src/passes/fold.js";
import { FLAT_EXITS, flattenExits } from "../../src/passes/lower/control/flatten-exits.js";
import { runPasses } from "../../src/passes/pass.js";
import { wrapSigned } from "../../src/passes/text/wrap-signed.js";
import { kernelModule } from "../support/ir.js";

test("a pass that comes before one that it requires is named", () => {
  const module = () => kernelModule("%s: i32 = bitcast %i\n%t: i32 = mul %s, %s");
  expect(() => runPasses(module(), [signIndices])).toThrow(/before sign-indices.*signed-wrapped/);
  expect(() => runPasses(module(), [wrapSigned, signIndices])).not.toThrow();
});

test("a pass that undoes what a writer needs is caught", () => {
  const body = `%low: bool = lt %i, u32(3)
    loop ^once {
      if %low { exit ^once }
      store %out, %i
      exit
    }
    store %out, u32(1)`;
  const run = (...passes: (typeof fold)[]) => runPasses(kernelModule(body), passes, [FLAT_EXITS]);
  expect(() => run(flattenExits, fold)).toThrow(/after the last pass.*flat-exits/);
  expect(() => run(fold, flattenExits)).not.toThrow();
});
