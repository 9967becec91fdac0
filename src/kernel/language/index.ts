export { type BufferOptions, type BufferType, read, readWrite } from "./arguments.js";
export type { Builtins } from "./builtins.js";
export type { CooperativeMatrix, CooperativeMatrixType } from "./cooperative.js";
export {
  array,
  bool,
  type DataType,
  f16,
  f32,
  f64,
  i8,
  i16,
  i32,
  i64,
  matrix,
  type ScalarType,
  struct,
  u8,
  u16,
  u32,
  u64,
  type ValueOf,
  vec2,
  vec3,
  vec4,
} from "./data-types.js";
export { deviceFunction, type KernelOptions, kernel } from "./define.js";
export type { DeviceArray, Matrix, ReadonlyDeviceArray, Vector } from "./values.js";
