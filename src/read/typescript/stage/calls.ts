import { expected } from "./mistakes.js";
import type { Stage } from "./stage.js";
import { construct } from "./type-values.js";
import { Callable, Choice, type Staged, TypeValue } from "./values.js";

export function call(stage: Stage, callee: Staged, args: readonly Staged[], self?: Staged): Staged {
  if (callee instanceof Callable) return callee.call(stage, args, self);
  if (callee instanceof TypeValue) return construct(stage, callee.type, args);
  if (callee instanceof Choice) {
    return stage.flow.eachOption(callee, (option) => call(stage, option, args, self));
  }
  throw expected("a function", callee);
}
