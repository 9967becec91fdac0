/** The package's `main` cannot be imported as a module, and this file of it has no types. */
declare module "wgsl_reflect/wgsl_reflect.module.js" {
  export function detectRaces(
    code: string,
    kernel: string,
    groups: number[],
    bindGroups: Record<number, Record<number, ArrayBufferView>>,
  ): { races: unknown[]; errors: string[] };
}
