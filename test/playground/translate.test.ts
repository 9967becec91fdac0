import { describe, expect, test } from "vitest";
import { BLANK, type Sketch } from "../../playground/common/sketch.js";
import { translate } from "../../playground/worker/translate.js";

describe("the form has what it takes to mend a kernel that does not load", () => {
  const SIZED = "override n: u32; @compute @workgroup_size(n) fn main() {}";
  const translated = (sketch: Partial<Sketch>) => translate({ ...BLANK, ...sketch }, "wgsl");

  test("a guess for a constant that has no default", async () => {
    const { signature, code } = await translated({ source: SIZED });
    expect(signature?.spec).toEqual([{ name: "n", type: "const u32", guess: "1" }]);
    expect(code).toContain("@workgroup_size(1)");
    expect((await translated({ source: SIZED, spec: { n: "8" } })).code).toContain("size(8)");
  });

  test("the constant whose value is wrong", async () => {
    const { signature, problem } = await translated({ source: SIZED, spec: { n: "many" } });
    expect(signature?.spec).toHaveLength(1);
    expect(problem).toMatchObject({
      message: expect.stringContaining("not many"),
      hint: "the spec constants are n (u32)",
    });
  });

  test("an entry point other than the first", async () => {
    const source = `@group(0) @binding(0) var picture: texture_2d<f32>;
      @compute @workgroup_size(1) fn first() { _ = textureDimensions(picture); }
      @compute @workgroup_size(1) fn second() {}`;
    expect((await translated({ source, entry: "second" })).signature?.entry).toBe("second");
    expect((await translated({ source, entry: "gone" })).problem?.message).toMatch(/texture/);
  });
});
