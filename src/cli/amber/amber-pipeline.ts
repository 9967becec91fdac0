/** The body of AmberScript's PIPELINE. */
import { type Scalar, sizeOf, writeSlot } from "../../values/scalars.js";
import { shapeNamed } from "./amber-buffers.js";
import { type Buffer, type Pipeline, type Shader, Skip } from "./script.js";
import type { Words } from "./words.js";

export interface Declarations {
  shader(): Shader;
  buffer(): Buffer;
}

const BUFFER_KINDS = ["storage", "uniform", "storage_dynamic", "uniform_dynamic", "push_constant"];
const IMAGE_KINDS = /image|texel|^(?:color|depth_stencil|resolve)$/;

/** Of the optimiser's passes, only this one changes what a shader does. */
const CLAMPING_PASS = "graphics-robust-access";

export class PipelineParser {
  constructor(
    private readonly words: Words,
    private readonly declared: Declarations,
    private readonly pipeline: Pipeline,
  ) {}

  parse(): void {
    const commands = {
      ATTACH: () => this.attach(),
      BIND: () => this.bind(),
      SET: () => this.set(),
      SUBGROUP: () => this.subgroup(),
      SHADER_OPTIMIZATION: () => this.optimization(),
      COMPILE_OPTIONS: () => this.compileOptions(),
    };
    this.words.untilEnd(() => {
      this.words.lookUp(commands)();
      this.words.endLine();
    });
    if (!this.pipeline.shader) this.words.fail("this pipeline has no shader: ATTACH one");
  }

  private attach(): void {
    const { words, pipeline } = this;
    pipeline.shader = this.declared.shader();
    pipeline.spec.clear();
    if (words.accept("TYPE")) words.expect("compute");
    pipeline.entry = words.accept("ENTRY_POINT") ? words.take("an entry point") : undefined;
    while (words.accept("SPECIALIZE")) {
      const id = words.count("a spec constant's id");
      words.expect("AS");
      const type = words.parsed("uint32, int32 or float", (text) => {
        const shape = shapeNamed(text);
        return shape?.rows === 1 && sizeOf(shape.scalar) === 4 ? shape.scalar : undefined;
      });
      const bits = new DataView(new ArrayBuffer(4));
      writeSlot(bits, { type, offset: 0 }, words.scalar(type));
      pipeline.spec.set(id, bits.getUint32(0, true));
    }
  }

  private bind(): void {
    const { words, pipeline } = this;
    const what = words.oneOf(["BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY"]);
    if (what.startsWith("SAMPLER")) throw new Skip("samplers");
    const buffers = [this.declared.buffer()];
    while (what === "BUFFER_ARRAY" && words.peek !== "AS") buffers.push(this.declared.buffer());
    if (words.peek !== "KERNEL") {
      words.expect("AS");
      if (IMAGE_KINDS.test(words.peek ?? "")) throw new Skip(`binding a buffer as ${words.peek}`);
      if (words.oneOf(BUFFER_KINDS) === "push_constant") {
        pipeline.push = buffers[0];
        return;
      }
    }
    if (words.peek === "KERNEL") {
      pipeline.args.set(this.argument(), { buffer: buffers[0]!, offset: 0 });
    } else this.bindDescriptor(buffers);
  }

  private bindDescriptor(buffers: readonly Buffer[]): void {
    const { words } = this;
    words.expect("DESCRIPTOR_SET");
    const set = words.count();
    words.expect("BINDING");
    const binding = words.count();
    const views = buffers.map((buffer) => ({
      buffer,
      offset: 0,
      range: undefined as number | undefined,
    }));
    while (words.peek !== undefined) {
      const key = words.oneOf(["OFFSET", "DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE"]);
      for (const view of views) {
        if (key !== "DESCRIPTOR_RANGE") view.offset += words.count("an offset for each buffer");
        else if (!words.accept("-1")) view.range = words.count("a range for each buffer");
        const { name, bytes } = view.buffer;
        if (view.offset + (view.range ?? 0) <= bytes.length) continue;
        words.fail(`this is past the end of ${name}, which has ${bytes.length} bytes`);
      }
    }
    this.pipeline.bindings.set(`${set}.${binding}`, views);
  }

  private argument(): string | number {
    const { words } = this;
    words.expect("KERNEL");
    const isNamed = words.oneOf(["ARG_NAME", "ARG_NUMBER"]) === "ARG_NAME";
    return isNamed ? words.take("an argument's name") : words.count();
  }

  private set(): void {
    const { words } = this;
    const argument = this.argument();
    words.expect("AS");
    const { scalar, rows = 1 } = words.parsed("a data type", shapeNamed);
    const values: Scalar[] = Array.from({ length: rows }, () => words.scalar(scalar));
    this.pipeline.args.set(argument, values);
  }

  private subgroup(): void {
    const { words, pipeline } = this;
    this.declared.shader();
    words.untilEnd(() => {
      const key = words.oneOf(["FULLY_POPULATED", "VARYING_SIZE", "REQUIRED_SIZE"]);
      // Heddle's subgroups are always as full as the workgroup allows, and of one size.
      if (key !== "REQUIRED_SIZE") words.oneOf(["on", "off"]);
      else if (/^\d/.test(words.peek ?? "")) pipeline.subgroupSize = words.count();
      else pipeline.subgroupSize = words.oneOf(["MIN", "MAX"]);
    });
  }

  private optimization(): void {
    this.declared.shader();
    this.words.untilEnd(() => {
      if (this.words.take("a pass").endsWith(CLAMPING_PASS)) {
        throw new Skip(`the SPIR-V optimiser's pass ${CLAMPING_PASS}`);
      }
    });
  }

  /** The other options tune clspv, or allow arithmetic that is less exact. */
  private compileOptions(): void {
    const { words } = this;
    this.declared.shader();
    words.untilEnd(() => {
      const option = words.take("an option");
      const definition = option === "-D" ? `-D${words.take("a macro")}` : option;
      const [, name, value = "1"] = /^-D([^=]+)(?:=(.*))?$/.exec(definition) ?? [];
      if (name) this.pipeline.defines[name] = value;
    });
  }
}
