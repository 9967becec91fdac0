import { expect, test } from "vitest";
import { INLINED } from "../../src/ir/properties.js";
import { verify } from "../../src/ir/verify.js";
import { kernelModule } from "../support/ir.js";

test.each([
  ["%x: u32 = add %i, i32(1)", "", /operand 2 must be of the first operand's type/],
  ["%x: i32 = add %i, %i", "", /expected \(u32\), not \(i32\)/],
  ["block {\n%x: u32 = add %i, %i\n}\nstore %out, %x", "", /operand 2 is not defined here/],
  ["%x: u32 = add %x, %i", "", /operand 1 is not defined here/],
  ["%x: u32 = block {\n}", "", /exit: expected \(u32\), not \(\)/],
  ["block ^b {\n}\nexit ^b", "", /not inside its target/],
  ["block {\ncontinue\n}", "", /its target is no loop/],
  ["return\nstore %out, %i", "", /nothing may follow a terminator/],
  ["if %i {\n}", "", /expected \(bool\), not \(u32\)/],
  ["switch %i {\ncase 1 {}\ncase 1 {}\ndefault {}\n}", "", /two cases for 1/],
  ["barrier [scope device]", "", /needs the attribute "execution"/],
  ["barrier [execution device, scope device, memory all]", "", /cannot wait for other workgroups/],
  ["%x: u32 = add %i, %i [unchecked]", "", /takes no attribute "unchecked"/],
  ["store @r, %i", "global @r: ptr<storage, u32> binding(0, 1) read", /"r" is read-only/],
  ["", "global @b: ptr<storage, bool> binding(0, 1)", /cannot hold bool in storage/],
  ["", "global @b: ptr<storage, u32>", /needs a binding/],
  ["", "global @w: ptr<workgroup, array<u32>>", /no fixed size/],
  ["", "global @w: ptr<workgroup, u32> = u32(1)", /cannot have this initial value/],
  ["", "global @p: ptr<push, u32>\nglobal @q: ptr<push, u32>", /only one block/],
  ["call @f", "func @f() {\ncall @g\n}\nfunc @g() {\ncall @f\n}", /is recursive/],
  ["call @f %i", "func @f() {\n}", /call: expected \(\), not \(u32\)/],
])("refuses %j %j", (body, declarations, message) => {
  expect(() => kernelModule(body, declarations)).toThrow(message);
});

test("checks the properties that it is given", () => {
  const module = kernelModule("call @f", "func @f() {\n}");
  expect(() => verify(module, [INLINED])).toThrow(/call: the module must be inlined/);
});
