// How the instances of each type lie in memory. `At` is how a place in the source is given.

/** A request from the client. */
export const LAYOUT = "portwright/layout";

/** As the code has it, or as it would be with every type pure, or every type legacy. */
export const LAYOUT_FORMS = ["written", "pure", "legacy"] as const;
export type LayoutForm = (typeof LAYOUT_FORMS)[number];

export interface LayoutParams {
  readonly uri: string;
  /** The project's own if left out. */
  readonly python?: string;
  readonly form?: LayoutForm;
}

export interface LayoutResult<At> {
  readonly python: string;
  readonly pythons: readonly string[];
  readonly types: readonly TypePicture<At>[];
}

export type RegionKind = "header" | "builtin" | "padding" | "inherited" | "member" | "runtime";

/** Some bytes of an object, counted from its start. */
export interface Region<At> {
  readonly kind: RegionKind;
  readonly name: string;
  /** The C type. */
  readonly type?: string;
  readonly offset: number;
  readonly size: number;
  /** What else claims these bytes, as a clause: "overlaps `Base.id`". */
  readonly conflict?: string;
  readonly at?: At;
}

/** The object as one type's code sees it. */
export interface Lane<At> {
  readonly viewer: string;
  readonly regions: readonly Region<At>[];
}

export interface TypePicture<At> {
  /** With its module's name. */
  readonly name: string;
  readonly struct: string | null;
  readonly base: string | null;
  readonly metaclass: string | null;
  readonly shape: string | null;
  readonly at?: At;
  /** Null, with no lanes, if it cannot be worked out; `notes` then says why. */
  readonly basicsize: number | null;
  readonly itemsize: number | null;
  readonly payloadOffset: number | null;
  /** How code gets from the object to its struct. */
  readonly access: string | null;
  /** The type's own first; then that of each base which disagrees with it. */
  readonly lanes: readonly Lane<At>[];
  readonly notes: readonly string[];
}
