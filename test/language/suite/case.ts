import {
  type Builtins,
  type DataType,
  type DeviceArray,
  kernel,
  type ReadonlyDeviceArray,
  read,
  readWrite,
  type ValueOf,
} from "heddle";

export interface Case {
  readonly name: string;
  /** Builds the kernel, so that one mistake fails one case. */
  readonly build: () => unknown;
  /** Typed arrays become buffers. */
  readonly args: Record<string, unknown>;
  readonly expected: Record<string, readonly (number | bigint)[]>;
  /** By device: the error that it gives in place of a result. */
  readonly refusals?: Record<string, RegExp>;
  /** 1 by default. */
  readonly groups?: number;
}

const ARRAYS = {
  u8: Uint8Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array,
};

/** One invocation reads `x` and fills `out`. Operands come from a buffer, so nothing folds. */
export function single<T extends DataType, Uses extends object>(
  name: string,
  setup: { type: T; x: ValueOf<T>[]; out: ValueOf<T>[]; uses?: Uses; threads?: number },
  body: (
    t: Builtins,
    args: { x: ReadonlyDeviceArray<ValueOf<T>>; out: DeviceArray<ValueOf<T>> },
    uses: Uses,
  ) => void,
): Case {
  const { type, uses, threads = 1 } = setup;
  const Elements = ARRAYS[type.name as "f32"];
  const args = { x: read(type), out: readWrite(type) };
  return {
    name,
    build: () => kernel({ workgroupSize: threads, args, uses }, body as never),
    args: { x: new Elements(setup.x as number[]), out: new Elements(setup.out.length) },
    expected: { out: setup.out as number[] },
  };
}
