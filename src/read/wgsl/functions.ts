/** Functions, and what makes one a compute entry point. */
import type { Builder } from "../../ir/builder.js";
import { newFunction, type Value } from "../../ir/module.js";
import type { OpName } from "../../ir/ops/table.js";
import { invalid } from "../common/errors.js";
import { type Callable, type Context, typed } from "./context.js";
import { lowerStatements, NEXT } from "./statements.js";
import type { Field, FunctionDeclaration, Name } from "./syntax.js";
import { lowerSize, lowerType } from "./type-expressions.js";
import { type Type, u32, vectorOf } from "./types.js";

type WorkgroupSize = readonly [number, number, number];

export interface Launch {
  readonly workgroupSize: WorkgroupSize;
  readonly subgroupSize: number | undefined;
}

interface Input {
  readonly type: Type;
  readonly build: (b: Builder, size: WorkgroupSize) => Value;
}

const XYZ = vectorOf(u32, 3);

function input(op: OpName, type: Type): Input {
  return { type, build: (b) => b.op(op, []) };
}

/** The position of an id in a grid of workgroups that are each `size` wide, with x fastest. */
function linearIndex(b: Builder, id: OpName, size: WorkgroupSize): Value {
  const [x, y, z] = b.parts(b.op(id, []));
  const counts = b.parts(b.op("groupCount", []));
  const [width, height] = counts.map((count, at) => b.mul(count, size[at]!));
  return b.add(x!, b.mul(width!, b.add(y!, b.mul(height!, z!))));
}

const INPUTS: ReadonlyMap<string, Input> = new Map<string, Input>([
  ["local_invocation_id", input("localId", XYZ)],
  ["local_invocation_index", input("localIndex", u32)],
  ["global_invocation_id", input("globalId", XYZ)],
  ["global_invocation_index", { type: u32, build: (b, size) => linearIndex(b, "globalId", size) }],
  ["workgroup_id", input("groupId", XYZ)],
  ["workgroup_index", { type: u32, build: (b) => linearIndex(b, "groupId", [1, 1, 1]) }],
  ["num_workgroups", input("groupCount", XYZ)],
  ["subgroup_invocation_id", input("laneId", u32)],
  ["subgroup_size", input("subgroupSize", u32)],
  ["subgroup_id", input("subgroupId", u32)],
  ["num_subgroups", input("subgroupCount", u32)],
]);

/** Undefined for a function that is no compute entry point. */
export function lowerLaunch(context: Context, node: FunctionDeclaration): Launch | undefined {
  const { attributes } = node;
  const [sizes, subgroup] = [attributes.get("workgroup_size"), attributes.get("subgroup_size")];
  if (!attributes.has("compute")) {
    const stray = sizes ?? subgroup;
    if (stray) throw invalid("only a @compute function takes this attribute", stray.location);
    return undefined;
  }
  if (!sizes) throw invalid("a @compute function needs a @workgroup_size");
  if (node.result) throw invalid("a @compute function returns no value", node.result.location);
  // As in naga, the sizes may mix i32 and u32.
  const lengths = sizes.args.map((arg) => lowerSize(context, arg, "a workgroup size").size);
  const [x = 1, y = 1, z = 1] = lengths;
  const subgroupSize = subgroup && lowerSize(context, subgroup.args[0]!, "a subgroup size").size;
  return { workgroupSize: [x, y, z], subgroupSize };
}

export function lowerFunction(
  context: Context,
  node: FunctionDeclaration,
  launch: Launch | undefined,
): Callable {
  const { b } = context;
  const { name, location } = node;
  const parameters = node.parameters.map((field) => lowerType(context, field.type));
  const result = node.result && lowerType(context, node.result);
  if (result && !result.constructible) throw invalid(`a function cannot return ${result.name}`);
  if (!result && node.attributes.has("must_use")) throw invalid("@must_use needs a result");
  const passed = launch ? [] : parameters.map((type) => type.ir);
  const func = newFunction(name, passed, result ? [result.ir] : [], location);
  const taken = new Set<string>();

  const declareParameter = (field: Field, index: number): void => {
    const type = parameters[index]!;
    if (!type.constructible && type.kind !== "pointer") {
      throw invalid(`a function cannot take ${type.name}`);
    }
    if (!launch && field.attributes.size > 0) {
      throw invalid("only the parameters of an entry point take attributes");
    }
    const value = launch
      ? lowerInput(context, field, type, launch.workgroupSize, taken)
      : func.region.parameters[index]!;
    if (value.kind === "local") value.name = field.name;
    context.declare(field.name, typed(type, value));
  };

  b.fill(func.region, () => {
    context.scopes.within(() => {
      for (const [index, field] of node.parameters.entries()) {
        context.at(field.location, () => declareParameter(field, index));
      }
      const goesOn = lowerStatements(context, node.body, { result }) & NEXT;
      if (goesOn && result) throw invalid(`"${name}" can end without returning ${result.name}`);
      if (b.terminated) return;
      if (result) b.unreachable();
      else b.return();
    });
  });
  return { kind: "function", declaration: node, func, parameters, result };
}

function lowerInput(
  context: Context,
  { name, attributes, location }: Field,
  type: Type,
  size: WorkgroupSize,
  taken: Set<string>,
): Value {
  const { b } = context;
  const builtin = attributes.get("builtin")?.args[0] as Name | undefined;
  if (!builtin && type.kind === "struct") {
    const fields = context.fields.get(type)!;
    return b.generate(type.ir, (index) => {
      return lowerInput(context, fields[index]!, type.members[index]!.type, size, taken);
    });
  }
  if (!builtin || attributes.has("location")) {
    throw invalid(`"${name}" is an input of a compute shader, so it must be a @builtin`, location);
  }
  const known = INPUTS.get(builtin.name);
  if (!known) {
    const hint = `they are ${[...INPUTS.keys()].join(", ")}`;
    throw invalid(`"${builtin.name}" is no input of a compute shader`, builtin.location, hint);
  }
  if (type !== known.type) throw invalid(`${builtin.name} is a ${known.type.name}`, location);
  if (taken.has(builtin.name)) throw invalid(`${builtin.name} is taken twice`, builtin.location);
  taken.add(builtin.name);
  return known.build(b, size);
}
