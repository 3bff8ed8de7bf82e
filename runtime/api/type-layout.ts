import { minorVersion, type PythonVersion } from "./configuration";
import { structSize } from "./struct-layout";

/** `HPyType_BuiltinShape_*`, in order from -1. */
export const HPY_SHAPES = ["Legacy", "Object", "Type", "Long", "Float", "Unicode", "Tuple", "List"] as const;
export type HpyShape = (typeof HPY_SHAPES)[number];

/** The struct that a pure type's payload follows. */
const SHAPE_STRUCTS: Readonly<Record<Exclude<HpyShape, "Legacy">, string>> = {
  Object: "PyObject",
  Type: "PyHeapTypeObject",
  Long: "PyLongObject",
  Float: "PyFloatObject",
  Unicode: "PyUnicodeObject",
  Tuple: "PyTupleObject",
  List: "PyListObject",
};

export interface LayoutSpec {
  /** As written in the spec or the static type. */
  readonly basicsize: number;
  readonly itemsize?: number;
  /** Undefined for a C API type. */
  readonly shape?: HpyShape;
  /** `Py_TPFLAGS_ITEMS_AT_END`. */
  readonly itemsAtEnd?: boolean;
  /** It has `HPy_tp_call`, for which HPy appends a function pointer. */
  readonly hasCallSlot?: boolean;
}

/** What a subclass needs to know of its base. `layOutType` gives one too. */
export interface BaseLayout {
  readonly basicsize: number;
  readonly itemsize: number;
  /** Items follow the most derived class's fields, as in `type`, and so leave room for more. */
  readonly itemsAtEnd: boolean;
  readonly origin: "builtin" | "capi" | "hpy-legacy" | "hpy-pure";
  /** The shape that a pure subclass with storage needs; undefined if HPy has none for this built-in. */
  readonly shape: HpyShape | undefined;
  /** The `basicsize` of the nearest built-in ancestor. */
  readonly builtinSize: number;
  /** Its `tp_alloc` is not the generic one, so CPython does not check that a subclass is big enough. */
  readonly customAlloc?: boolean;
  /** A pure type that adds nothing to a legacy or C API type with storage. */
  readonly inheritsLegacyStorage?: boolean;
}

export type LayoutProblemKind =
  | "smaller-than-base"
  | "relative-size-unsupported"
  | "relative-size-over-items"
  | "overlaps-items"
  | "wrong-shape"
  | "no-shape-for-base"
  | "pure-inherits-legacy"
  | "legacy-inherits-pure"
  | "call-slot-without-size"
  | "call-slot-with-items";

export interface LayoutProblem {
  readonly kind: LayoutProblemKind;
  /** What creating the type raises. Undefined if the interpreter accepts it, and memory is corrupted later. */
  readonly raises: "TypeError" | "SystemError" | undefined;
}

export interface TypeLayout extends BaseLayout {
  /** From the start of the object to the user's struct: what `_AsStruct` and `PyObject_GetTypeData` add. */
  readonly payloadOffset: number;
  /** 0 if the type adds no storage. */
  readonly payloadSize: number;
  /** Where the pointer for `HPy_tp_call` is. */
  readonly vectorcallOffset: number | undefined;
  /** The most specific first. */
  readonly problems: readonly LayoutProblem[];
}

const MAX_ALIGNMENT = 16;
const POINTER_SIZE = 8;

function alignUp(size: number): number {
  return Math.ceil(size / MAX_ALIGNMENT) * MAX_ALIGNMENT;
}

/** Where HPy puts the user's struct, whatever the base really is. */
export function shapeOffset(python: PythonVersion, shape: HpyShape): number {
  return shape === "Legacy" ? 0 : alignUp(structSize(python, SHAPE_STRUCTS[shape]));
}

type Placement = Pick<TypeLayout, "basicsize" | "payloadOffset" | "payloadSize" | "vectorcallOffset"> & {
  readonly problems: LayoutProblem[];
};

function placeAbsolute(basicsize: number, base: BaseLayout): Placement {
  const size = basicsize || base.basicsize;
  return { basicsize: size, payloadOffset: 0, payloadSize: basicsize, vectorcallOffset: undefined, problems: [] };
}

/** A negative `basicsize` (PEP 697). */
function placeRelative(python: PythonVersion, spec: LayoutSpec, base: BaseLayout): Placement {
  const problems: LayoutProblem[] = [];
  if (minorVersion(python) < 12) problems.push({ kind: "relative-size-unsupported", raises: undefined });
  else if (base.itemsize > 0 && !base.itemsAtEnd && !spec.itemsAtEnd) {
    problems.push({ kind: "relative-size-over-items", raises: "SystemError" });
  }
  const payloadOffset = alignUp(base.basicsize);
  const payloadSize = alignUp(-spec.basicsize);
  return { basicsize: payloadOffset + payloadSize, payloadOffset, payloadSize, vectorcallOffset: undefined, problems };
}

function hasLegacyStorage(base: BaseLayout): boolean {
  return base.origin === "hpy-pure" ? base.inheritsLegacyStorage === true : base.basicsize > base.builtinSize;
}

function inheritanceProblem(spec: LayoutSpec, shape: HpyShape, base: BaseLayout): LayoutProblem | undefined {
  if (shape === "Legacy") {
    return base.origin === "hpy-pure" ? { kind: "legacy-inherits-pure", raises: "TypeError" } : undefined;
  }
  if (spec.basicsize === 0) return undefined;
  if (hasLegacyStorage(base)) return { kind: "pure-inherits-legacy", raises: undefined };
  if (base.shape === undefined) return { kind: "no-shape-for-base", raises: undefined };
  return base.shape === shape ? undefined : { kind: "wrong-shape", raises: undefined };
}

function placeHpy(python: PythonVersion, spec: LayoutSpec, shape: HpyShape, base: BaseLayout): Placement {
  const payloadOffset = shapeOffset(python, shape);
  const inheritance = inheritanceProblem(spec, shape, base);
  const problems = inheritance ? [inheritance] : [];
  const end = payloadOffset + spec.basicsize;
  const placed = { payloadOffset, payloadSize: spec.basicsize, problems };
  if (spec.hasCallSlot) {
    if (spec.itemsize) problems.push({ kind: "call-slot-with-items", raises: "TypeError" });
    if (end > 0) return { ...placed, basicsize: alignUp(end) + POINTER_SIZE, vectorcallOffset: alignUp(end) };
    problems.push({ kind: "call-slot-without-size", raises: "TypeError" });
  }
  return { ...placed, basicsize: spec.basicsize === 0 ? base.basicsize : end, vectorcallOffset: undefined };
}

function place(python: PythonVersion, spec: LayoutSpec, base: BaseLayout): Placement {
  if (spec.shape !== undefined) return placeHpy(python, spec, spec.shape, base);
  return spec.basicsize < 0 ? placeRelative(python, spec, base) : placeAbsolute(spec.basicsize, base);
}

/** The size of a new type's instances, where its struct lies in them, and what is wrong with that. */
export function layOutType(python: PythonVersion, spec: LayoutSpec, base: BaseLayout): TypeLayout {
  const placement = place(python, spec, base);
  const { basicsize, problems } = placement;
  const itemsAtEnd = base.itemsAtEnd || spec.itemsAtEnd === true;
  if (basicsize < base.basicsize) {
    const checked = minorVersion(python) >= 12 && !base.customAlloc;
    problems.push({ kind: "smaller-than-base", raises: checked ? "TypeError" : undefined });
  }
  // The struct of `int`, `tuple` or `bytes` holds a first item, so repeating it adds nothing.
  const inlineItems = base.itemsize > 0 && !itemsAtEnd;
  const end = Math.ceil((base.basicsize + base.itemsize) / POINTER_SIZE) * POINTER_SIZE;
  const addsStorage = placement.payloadOffset > 0 ? spec.basicsize > 0 : basicsize > end;
  if (inlineItems && addsStorage) problems.push({ kind: "overlaps-items", raises: undefined });
  const pure = spec.shape !== undefined && spec.shape !== "Legacy";
  return {
    ...placement,
    itemsize: spec.itemsize || base.itemsize,
    itemsAtEnd,
    origin: pure ? "hpy-pure" : spec.shape ? "hpy-legacy" : "capi",
    shape: pure && spec.basicsize > 0 ? spec.shape : base.shape,
    builtinSize: base.builtinSize,
    customAlloc: base.customAlloc,
    inheritsLegacyStorage: pure && spec.basicsize === 0 && hasLegacyStorage(base),
  };
}
