/** Builds nested regions from a graph of basic blocks, in the form that `structurize` finds. */
import type { Attributes } from "../../ir/attributes.js";
import type { Builder } from "../../ir/builder.js";
import { located } from "../../ir/invalid.js";
import { LIMITS } from "../../ir/limits.js";
import type { Instruction, Value } from "../../ir/module.js";
import type { Scalar } from "../../ir/scalar.js";
import type { FlowBlock } from "./flow-graph.js";
import { type Construct, type Label, type Statement, structurize } from "./structurize.js";

/** What a reader builds itself. Blocks are named by their indices. */
export interface BlockReader {
  /** Builds the block's instructions, with its terminator if it has no successors. */
  code(block: number): void;
  /** Gives the bool, or for a switch the integer, by which the block's terminator chooses. */
  selector(block: number): Value;
  /** The values that lead to each successor of a switch but the last. */
  cases?(block: number): readonly (readonly Scalar[])[];
  /** Builds whatever happens as control passes between two blocks. */
  edge?(from: number, to: number): void;
  /** Called just before the loop that the block heads is built. */
  startLoop?(block: number): Attributes | undefined;
}

/** Fills a function's region, which then still needs `carryEscapingValues`. */
export function buildBlocks(b: Builder, blocks: readonly FlowBlock[], reader: BlockReader): void {
  const constructs = new Map<Label, Instruction>();

  function buildAll(statements: readonly Statement[]): void {
    for (const statement of statements) {
      switch (statement.kind) {
        case "code":
          reader.code(statement.block);
          break;
        case "edge":
          reader.edge?.(statement.from, statement.to);
          break;
        case "exit":
        case "continue":
          b[statement.kind](constructs.get(statement.label)!);
          break;
        default:
          buildConstruct(statement);
      }
    }
  }

  function buildConstruct(statement: Construct): void {
    const { block } = statement;
    const fill = (construct: Instruction, body: readonly Statement[]): void => {
      if (statement.exit) constructs.set(statement.exit, construct);
      if (statement.kind === "loop") constructs.set(statement.repeat, construct);
      buildAll(body);
    };
    if (statement.kind === "block") {
      b.block([], (construct) => fill(construct, statement.body));
    } else if (statement.kind === "loop") {
      b.loop([], [], (_, loop) => fill(loop, statement.body), reader.startLoop?.(block));
    } else if (statement.kind === "switch") {
      const [selector, cases] = [reader.selector(block), reader.cases!(block)];
      b.switch(selector, cases, [], (at, construct) => fill(construct, statement.arms[at]!));
    } else {
      b.if(
        reader.selector(block),
        [],
        (construct) => fill(construct, statement.arms[0]!),
        (construct) => fill(construct, statement.arms[1]!),
      );
    }
  }

  try {
    buildAll(structurize(blocks, LIMITS.regionDepth));
    // The function ends in a construct that nothing leaves.
    if (!b.terminated) b.unreachable();
  } catch (error) {
    throw located(error, b.location);
  }
}
