/** The words to which WGSL gives a meaning. */

function words(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/));
}

export const KEYWORDS = words(`alias break case const const_assert continue continuing default
  diagnostic discard else enable false fn for if let loop override requires return struct switch
  true var while`);

export const RESERVED = words(`NULL Self abstract active alignas alignof as asm asm_fragment async
  attribute auto await become cast catch class co_await co_return co_yield coherent column_major
  common compile compile_fragment concept const_cast consteval constexpr constinit crate debugger
  decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern
  external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
  implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod
  module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent
  noncoherent noperspective null nullptr of operator package packoffset partition pass patch
  pixelfragment precise precision premerge priv protected pub public readonly ref regardless register
  reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert
  static_cast std subroutine super target template this thread_local throw trait try type typedef
  typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl
  where with writeonly yield`);

export const EXTENSIONS = words(`f16 subgroups subgroup_size_control clip_distances
  dual_source_blending primitive_index`);

export const LANGUAGE_FEATURES = words(`readonly_and_readwrite_storage_textures
  packed_4x8_integer_dot_product unrestricted_pointer_parameters pointer_composite_access
  uniform_buffer_standard_layout subgroup_id subgroup_uniformity texture_and_sampler_let
  texture_formats_tier1 linear_indexing immediate_address_space swizzle_assignment`);

export const SEVERITIES = words("error warning info off");

/** Predeclared types and functions that no compute kernel here can use. */
export const GRAPHICS_ONLY =
  /^(?:texture_\w+|sampler(?:_comparison)?|binding_array|texture(?:Dimensions|Gather\w*|Load|Num\w+|Sample\w*|Store|Atomic\w+)|(?:dpd[xy]|fwidth)(?:Coarse|Fine)?)$/;

export type Site = "fn" | "var" | "override" | "member" | "parameter" | "result" | "other";

interface AttributeRule {
  readonly sites: readonly Site[];
  readonly least: number;
  readonly most: number;
  /** Its arguments are fixed words, not expressions. */
  readonly takesWords?: boolean;
}

const INTERFACE: readonly Site[] = ["member", "parameter", "result"];

/** All but `@diagnostic`, which has a syntax of its own. */
export const ATTRIBUTES: ReadonlyMap<string, AttributeRule> = new Map<string, AttributeRule>([
  ["align", { sites: ["member"], least: 1, most: 1 }],
  ["size", { sites: ["member"], least: 1, most: 1 }],
  ["group", { sites: ["var"], least: 1, most: 1 }],
  ["binding", { sites: ["var"], least: 1, most: 1 }],
  ["id", { sites: ["override"], least: 1, most: 1 }],
  ["compute", { sites: ["fn"], least: 0, most: 0 }],
  ["vertex", { sites: ["fn"], least: 0, most: 0 }],
  ["fragment", { sites: ["fn"], least: 0, most: 0 }],
  ["must_use", { sites: ["fn"], least: 0, most: 0 }],
  ["workgroup_size", { sites: ["fn"], least: 1, most: 3 }],
  ["subgroup_size", { sites: ["fn"], least: 1, most: 1 }],
  ["builtin", { sites: INTERFACE, least: 1, most: 1, takesWords: true }],
  ["interpolate", { sites: INTERFACE, least: 1, most: 2, takesWords: true }],
  ["location", { sites: INTERFACE, least: 1, most: 1 }],
  ["blend_src", { sites: ["member"], least: 1, most: 1 }],
  ["invariant", { sites: INTERFACE, least: 0, most: 0 }],
]);
