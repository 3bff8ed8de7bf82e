// What an extension defines, as plain data. Every fact keeps the node that states it, for messages and for edits.
import type {
  Call,
  CType,
  Enumerator,
  Expression,
  FunctionDefinition,
  FunctionSymbol,
  Initializer,
  InitializerList,
  Member,
  RecordDefinition,
  TranslationUnit,
  Variable,
} from "../../runtime/c";

export type Api = "capi" | "hpy";

/** A property that the code sets. `value` is undefined if it could not be worked out. */
export interface Stated<T> {
  readonly value: T | undefined;
  /** The initialiser's entry, or the right side of the assignment that set it last. */
  readonly node: Initializer;
}

/** A function that a table names. */
export interface FunctionReference {
  readonly node: Initializer;
  readonly symbol: FunctionSymbol | undefined;
  /** Undefined for an API function, and for one that is defined in no file that was read. */
  readonly definition: FunctionDefinition | undefined;
}

/** A struct or array as it is written. */
export interface Written {
  /** The variable that is or holds it. Undefined for a compound literal. */
  readonly variable: Variable | undefined;
  /** Undefined if it is filled in by assignments alone. */
  readonly list: InitializerList | undefined;
}

/** One row of a table. For HPy, it is the `HPyDef`. */
export interface Row extends Written {
  /** An HPy type's legacy rows are `capi`. */
  readonly api: Api;
  /** For HPy, the `&def` in the `defines` array. */
  readonly listedAt: Initializer | undefined;
}

export interface Slot extends Row, FunctionReference {
  /** Without the `Py_` or `HPy_`: `tp_dealloc`, `nb_add`, `tp_destroy`, `mod_exec`. */
  readonly name: string;
}

export interface Method extends Row, FunctionReference {
  readonly name: string | undefined;
  /** `METH_*` flags, or an `HPyFunc_Signature`. */
  readonly convention: Stated<number> | undefined;
}

export interface MemberDefinition extends Row {
  readonly name: string | undefined;
  /** `T_*` or `HPyMember_*`, which have the same numbers. */
  readonly kind: Stated<number> | undefined;
  readonly offset: Stated<number> | undefined;
  /** The struct and the members that its `offsetof` names, outermost first. */
  readonly field: { readonly struct: CType; readonly path: readonly Member[] } | undefined;
  readonly readonly: boolean;
}

export interface GetSet extends Row {
  readonly name: string | undefined;
  readonly getter: FunctionReference | undefined;
  readonly setter: FunctionReference | undefined;
}

export type TableRole = "slots" | "methods" | "members" | "getsets" | "defines" | "globals" | "parameters";

/** An array that ends with a zero row. */
export interface Table extends Written {
  readonly role: TableRole;
  /** Where its owner names it. */
  readonly node: Initializer;
  /** Undefined if the array, or one of its rows, could not be read. */
  readonly terminated: boolean | undefined;
}

/** What types and modules both have. */
export interface Contents {
  /** In the order written, repeats included. Those that only lead to a table or a base are not here. */
  readonly slots: Slot[];
  readonly methods: Method[];
  readonly members: MemberDefinition[];
  readonly getsets: GetSet[];
  readonly tables: Table[];
  /** False if something could not be read, so that a missing slot or row proves nothing. */
  complete: boolean;
}

export const SHAPES = ["Legacy", "Object", "Type", "Long", "Float", "Unicode", "Tuple", "List"] as const;
export type Shape = (typeof SHAPES)[number];

/** The struct that a `basicsize` measures. */
export interface InstanceStruct {
  /** As the user wrote it in `sizeof`. */
  readonly name: string;
  readonly type: CType;
  /** Undefined if the struct is not declared. */
  readonly record: RecordDefinition | undefined;
  /** The `sizeof` or `offsetof`, which may be an argument of a helper that fills in the spec. */
  readonly node: Expression;
}

/** One use of `HPyType_HELPERS` or `HPyType_LEGACY_HELPERS`. */
export interface StructHelpers {
  readonly struct: CType;
  readonly shape: Shape | undefined;
  /** `T_AsStruct`; its span is the macro's use. */
  readonly asStruct: FunctionDefinition;
  readonly shapeConstant: Enumerator | undefined;
}

export type TypeTarget =
  | { readonly kind: "defined"; readonly type: TypeDefinition }
  /** `name` is Python's (`list`, `ValueError`), as `builtinLayout` takes it. */
  | { readonly kind: "builtin"; readonly name: string }
  /** Fetched from another module. */
  | { readonly kind: "imported"; readonly module: string | undefined; readonly name: string | undefined }
  | { readonly kind: "unknown" };

/** How a base or metaclass is given. */
export type TypeRoute = "slot" | "slot-tuple" | "argument" | "parameter" | "parameter-tuple" | "header";

export type TypeReference = TypeTarget & { readonly node: Initializer; readonly route: TypeRoute };

/** The call that makes or readies a type, or makes a module. */
export interface Creation {
  readonly api: string;
  readonly call: Call;
  readonly function: FunctionDefinition;
  /** The calls of helpers that lead to `function`, outermost first. */
  readonly through: readonly Call[];
}

/** A spec that is created twice with other bases or contents gives two definitions. */
export interface TypeDefinition extends Contents, Written {
  /** `implied`: a snippet's slot functions that nothing registers. */
  readonly form: "static" | "spec" | "hpy-spec" | "implied";
  readonly api: Api;
  readonly unit: TranslationUnit;
  /** What to call it in a message: its name without the module's, else its struct's or its variable's. */
  readonly label: string;
  readonly name: Stated<string> | undefined;
  readonly struct: InstanceStruct | undefined;
  /** As written, so negative under PEP 697. Undefined if it is left out, which means 0. */
  readonly basicsize: Stated<number> | undefined;
  readonly itemsize: Stated<number> | undefined;
  readonly flags: Stated<number> | undefined;
  /** An HPy spec's `.builtin_shape`. See `shapeOf`. */
  readonly shape: Stated<Shape> | undefined;
  readonly helpers: StructHelpers | undefined;
  /** A static type's `tp_weaklistoffset` and `tp_dictoffset`, or the special members that stand for them. */
  readonly weaklistOffset: Stated<number> | undefined;
  readonly dictOffset: Stated<number> | undefined;
  /** Empty if none is given, which means `object`, or if the type is never created. */
  readonly bases: TypeReference[];
  /** More than one is a mistake. */
  readonly metaclasses: TypeReference[];
  /** Undefined if no call that creates it was found. */
  creation: Creation | undefined;
  module: ModuleDefinition | undefined;
  /** The attribute of `module` that it is stored in. */
  exportedAs: string | undefined;
}

export interface ModuleDefinition extends Contents, Written {
  readonly form: "single-phase" | "multi-phase" | "hpy";
  readonly api: Api;
  readonly unit: TranslationUnit;
  /** From `PyInit_` or `HPy_MODINIT`, else from `m_name`. */
  readonly name: string | undefined;
  readonly init: FunctionDefinition | undefined;
  readonly creation: Creation | undefined;
  /** The size of the module's state, and the struct that it measures. */
  readonly size: Stated<number> | undefined;
  readonly state: InstanceStruct | undefined;
  /** The rows of `HPyModuleDef.globals`. */
  readonly globals: { readonly variable: Variable | undefined; readonly node: Initializer }[];
  readonly types: TypeDefinition[];
}

/** The flags of a method's convention that say what it is bound to. */
export const METH_CLASS = 0x10;
export const METH_STATIC = 0x20;
