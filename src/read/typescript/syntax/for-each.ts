/** `for...of` and `for...in`. One over a compile-time array is unrolled, and any other is kept. */
import type { ForInStatement, ForOfStatement, Pattern } from "acorn";
import { itemAt, lengthOf, present, propertiesOf } from "../stage/containers.js";
import { indicesBelow, loopOver, type Visit } from "../stage/counted-loop.js";
import { elementsOf, getMember } from "../stage/members.js";
import { arrayLength } from "../stage/memory.js";
import type { Stage } from "../stage/stage.js";
import { List, Reference, Sequence, type Staged } from "../stage/values.js";
import { evaluate } from "./expressions.js";
import { type Labels, stageIteration } from "./loops.js";
import { bind } from "./patterns.js";
import type { Scope } from "./scope.js";

export function forEachLoop(
  node: ForOfStatement | ForInStatement,
  outer: Scope,
  labels: Labels,
): undefined {
  const { stage } = outer;
  const source = evaluate(node.right, outer);
  outer.at(node.right);
  const items = node.type === "ForInStatement" ? keysOf(stage, source) : source;
  visitEach(stage, items, (item, end) => {
    const scope = outer.inner();
    const { left } = node;
    scope.declareLexical([left]);
    const declaring = left.type === "VariableDeclaration";
    bind(declaring ? left.declarations[0]!.id : (left as Pattern), item, scope, declaring);
    stageIteration(node.body, scope, labels, end);
  });
}

function keysOf(stage: Stage, object: Staged): List {
  return new List(propertiesOf(stage, object).map(([key]) => key));
}

function visitEach(stage: Stage, items: Staged, visit: Visit): void {
  if (items instanceof Sequence) {
    loopOver(stage, items, visit);
  } else if (items instanceof Reference && items.type.kind === "array") {
    const indices = indicesBelow(arrayLength(stage, items));
    loopOver(stage, indices, (index, end) => visit(getMember(stage, items, index), end));
  } else {
    unrollOver(stage, items instanceof List ? items : new List(elementsOf(stage, items)), visit);
  }
}

/** As in JavaScript, it sees what the body does to the array. */
function unrollOver(stage: Stage, items: List, visit: Visit): void {
  const { flow } = stage;
  flow.block((end) => {
    for (let index = 0; flow.reachable && index < lengthOf(stage, items); index++) {
      visit(present(itemAt(stage, items, index)), end);
    }
    return undefined;
  });
}
