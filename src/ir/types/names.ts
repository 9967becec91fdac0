import { naturalStride, type StructType, type Type } from "./kinds.js";

function ownName(struct: StructType): string {
  return struct.name === "" ? "struct" : struct.name;
}

/** The type as the IR text spells it. */
export function typeName(type: Type, structName: (type: StructType) => string = ownName): string {
  if (type.kind === "scalar") return type.name;
  if (type.kind === "struct") return structName(type);
  if (type.kind === "pointer") return `ptr<${type.space}, ${typeName(type.pointee, structName)}>`;
  if (type.kind === "vector") return `vec${type.length}<${type.element.name}>`;
  if (type.kind === "cooperative") {
    return `cooperative<${type.component.name}, ${type.rows}, ${type.columns}, ${type.role}>`;
  }
  const natural = type.kind === "buffers" || type.stride === naturalStride(type.element);
  const stride = natural ? "" : `, stride ${type.stride}`;
  if (type.kind === "matrix") {
    return `mat${type.length}x${type.element.length}<${type.element.element.name}${stride}>`;
  }
  const length = type.length === undefined ? "" : `, ${type.length}`;
  return `${type.kind}<${typeName(type.element, structName)}${length}${stride}>`;
}
