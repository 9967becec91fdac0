/** Translates one function's blocks into nested regions. A phi becomes a variable. */
import { NO_ATTRIBUTES } from "../../ir/attributes.js";
import type { Builder } from "../../ir/builder.js";
import { InvalidIr, located } from "../../ir/invalid.js";
import { LIMITS } from "../../ir/limits.js";
import type { Func, Instruction as IrInstruction } from "../../ir/module.js";
import { bool } from "../../ir/types.js";
import type { Instruction } from "../../spirv/decode.js";
import { Decoration, Op } from "../../spirv/enums.generated.js";
import { carryEscapingValues } from "../common/escaping-values.js";
import { type Construct, type Label, type Statement, structurize } from "../common/structurize.js";
import { type Block, blocksOf, isBranch } from "./blocks.js";
import type { Declarations } from "./declarations.js";
import { unsupported, unsupportedOpcode } from "./errors.js";
import { allowsContraction, type ExecutionModes } from "./execution-modes.js";
import { type Operand, Operation, valueOfType } from "./operation.js";
import { isTranslatable, translate, translatePrecisely } from "./ops/index.js";
import type { FunctionDefinition } from "./sections.js";
import { CountingBuilder, Values } from "./values.js";

/** A function that is known by its signature, and whose body is still to be translated. */
export interface PendingFunction {
  readonly func: Func;
  readonly definition: FunctionDefinition;
  readonly parameters: readonly Operand[];
}

export interface FunctionContext {
  readonly module: Declarations;
  readonly modes: ExecutionModes;
  /** The IR function that a call of this id with these arguments runs. */
  callee(id: number, args: readonly Operand[]): Func;
}

export function translateFunction(pending: PendingFunction, context: FunctionContext): void {
  new FunctionTranslator(pending.func, pending.definition, context).run(pending);
}

class FunctionTranslator {
  private readonly module: Declarations;
  private readonly b: Builder;
  private readonly values: Values;
  private readonly blocks: readonly Block[];
  private readonly constructs = new Map<Label, IrInstruction>();

  constructor(
    private readonly func: Func,
    definition: FunctionDefinition,
    private readonly context: FunctionContext,
  ) {
    this.module = context.module;
    this.b = new CountingBuilder(func.region, this.module);
    this.values = new Values(this.module, context.modes.workgroupSize);
    this.blocks = blocksOf(definition, this.module);
  }

  run({ definition, parameters }: PendingFunction): void {
    const { b, values } = this;
    const { region } = this.func;
    for (const [at, { id }] of definition.parameters.entries()) values.set(id, parameters[at]!);
    b.location = this.func.location;
    try {
      this.statements(structurize(this.blocks, LIMITS.regionDepth));
      // The function ends in a construct that nothing leaves.
      if (!b.terminated) b.unreachable();
    } catch (error) {
      throw located(error, b.location);
    }
    region.body = values.prologue.region.body.concat(region.body);
    carryEscapingValues(region);
  }

  private statements(statements: readonly Statement[]): void {
    const { b } = this;
    for (const statement of statements) {
      switch (statement.kind) {
        case "code":
          this.code(this.blocks[statement.block]!);
          break;
        case "edge":
          this.edge(this.blocks[statement.from]!, this.blocks[statement.to]!);
          break;
        case "exit":
          b.exit(this.constructs.get(statement.label)!);
          break;
        case "continue":
          b.continue(this.constructs.get(statement.label)!);
          break;
        default:
          this.construct(statement);
      }
    }
  }

  private construct(statement: Construct): void {
    const { b } = this;
    const block = this.blocks[statement.block]!;
    const fill = (construct: IrInstruction, body: readonly Statement[]): void => {
      if (statement.exit) this.constructs.set(statement.exit, construct);
      if (statement.kind === "loop") this.constructs.set(statement.repeat, construct);
      this.statements(body);
    };
    if (statement.kind === "block") {
      b.block([], (construct) => fill(construct, statement.body));
    } else if (statement.kind === "loop") {
      b.location = block.location;
      const attributes = block.unroll === undefined ? NO_ATTRIBUTES : { unroll: block.unroll };
      b.loop([], [], (_, loop) => fill(loop, statement.body), attributes);
    } else if (statement.kind === "switch") {
      const selector = this.begin(block.terminator).anyInt(0);
      b.switch(selector, block.cases!, [], (at, construct) => fill(construct, statement.arms[at]!));
    } else {
      b.if(
        this.begin(block.terminator).typed(0, bool),
        [],
        (construct) => fill(construct, statement.arms[0]!),
        (construct) => fill(construct, statement.arms[1]!),
      );
    }
  }

  /** Moves the builder's location to the instruction. */
  private begin(instruction: Instruction): Operation {
    this.b.location = this.module.sections.locate(instruction);
    return new Operation(this.b, instruction, this.module, this.values.get);
  }

  private code({ body, terminator }: Block): void {
    for (const instruction of body) {
      const result = this.operation(this.begin(instruction));
      if (result) this.values.set(instruction.id, result);
    }
    const end = this.begin(terminator);
    if (!isBranch(terminator)) this.leave(end);
  }

  private operation(it: Operation): Operand | undefined {
    const { instruction } = it;
    if (instruction.opcode === Op.FunctionCall) return this.call(it);
    if (instruction.opcode === Op.Phi) {
      return it.resultOf(this.b.load(this.values.slotOf(instruction)));
    }
    return this.isPrecise(instruction) ? translatePrecisely(it) : translate(it);
  }

  private isPrecise({ id }: Instruction): boolean {
    const { annotations } = this.module;
    if (annotations.has(id, Decoration.NoContraction)) return true;
    const mode = annotations.value(id, Decoration.FPFastMathMode);
    return mode === undefined ? this.context.modes.precise : !allowsContraction(mode);
  }

  private call(it: Operation): Operand | undefined {
    const args = it.literals(1).map(this.values.get);
    if (args.some(({ place }) => place?.component)) {
      throw unsupported("passing a pointer into a cooperative matrix");
    }
    const callee = this.context.callee(it.literal(0), args);
    const values = args.map(({ value }) => value);
    const [result] = this.b.call(callee, values);
    return result && it.resultOf(result);
  }

  private leave(it: Operation): void {
    const { opcode } = it.instruction;
    const [resultType] = this.func.resultTypes;
    if (opcode === Op.Unreachable) {
      this.b.unreachable();
    } else if (opcode === (resultType ? Op.ReturnValue : Op.Return)) {
      this.b.return(resultType ? [it.typed(0, resultType)] : []);
    } else if (opcode === Op.Return || opcode === Op.ReturnValue) {
      throw new InvalidIr(`this function must return ${resultType ? "a value" : "nothing"}`);
    } else if (isTranslatable(opcode) || it.instruction.id !== 0) {
      throw new InvalidIr("this block ends without a branch or a return");
    } else {
      throw unsupportedOpcode(opcode);
    }
  }

  /** Each phi is loaded at the top of its block, so these stores cannot disturb one another. */
  private edge(from: Block, to: Block): void {
    const { b, values } = this;
    const { location } = b;
    const copies = to.copies.get(from.id) ?? [];
    if (copies.length < to.phis.length) {
      const reason = "an OpPhi in the block that this branches to has no value for this branch";
      throw new InvalidIr(reason, this.module.sections.locate(from.terminator));
    }
    for (const { phi, source } of copies) {
      const { type } = this.begin(phi);
      b.store(values.slotOf(phi), valueOfType(values.get(source), type, "each value of OpPhi"));
    }
    b.location = location;
  }
}
