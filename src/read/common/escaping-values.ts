/**
 * In a graph of blocks a value is visible wherever its definition dominates, which may be outside
 * the region that the definition lands in. This carries such values out through variables.
 */

import { isPathStep } from "../../ir/access.js";
import { Builder } from "../../ir/builder.js";
import { emptyRegion, type Instruction, Local, type Region, type Value } from "../../ir/module.js";
import { SlotMap } from "../../ir/slots.js";

/** `top` is a function's region, in which every definition comes before its uses. */
export function carryEscapingValues(top: Region): void {
  const variables = new Builder(emptyRegion());
  const slots = new Map<Local, Value>();
  const homes = new SlotMap<Local, Region>();
  const open = new Set<Region>();

  function visible(b: Builder, value: Value): Value {
    if (!(value instanceof Local) || !value.definition) return value;
    return open.has(homes.get(value)!) ? value : carried(b, value, value.definition);
  }

  function carried(b: Builder, value: Local, definition: Instruction): Value {
    const { op, args, attributes, location } = definition;
    // A path is followed again, as a pointer kept in a variable would pin its root in memory.
    if (isPathStep(definition)) {
      const operands = args.map((arg) => visible(b, arg));
      return b.op(op, operands, attributes);
    }
    if (!slots.has(value)) {
      variables.location = location;
      slots.set(value, variables.variable(value.type, undefined, value.name));
    }
    return b.load(slots.get(value)!);
  }

  function addLoads(region: Region): void {
    open.add(region);
    const b = new Builder(region);
    for (const instruction of region.body.splice(0)) {
      const start = region.body.length;
      b.location = instruction.location;
      const { args } = instruction;
      for (let index = 0; index < args.length; index++) args[index] = visible(b, args[index]!);
      region.body.push(instruction);
      for (let index = start; index < region.body.length; index++) {
        for (const result of region.body[index]!.results) homes.set(result, region);
      }
      for (const inner of instruction.regions) addLoads(inner);
    }
    open.delete(region);
  }

  function addStores(region: Region): void {
    const b = new Builder(region);
    for (const instruction of region.body.splice(0)) {
      region.body.push(instruction);
      b.location = instruction.location;
      for (const result of instruction.results) {
        if (slots.has(result)) b.store(slots.get(result)!, result);
      }
    }
  }

  addLoads(top);
  for (const region of new Set([...slots.keys()].map((value) => homes.get(value)!))) {
    addStores(region);
  }
  top.body = variables.region.body.concat(top.body);
}
