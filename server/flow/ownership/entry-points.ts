// What the interpreter promises to, and expects of, the functions that it calls.
import {
  calleeOf,
  constantNumber,
  type Expression,
  type FunctionDefinition,
  functionNamedBy,
  type Initializer,
  isNamed,
  type TranslationUnit,
} from "../../../runtime/c";
import {
  type FunctionReference,
  initialisedModule,
  type Model,
  nodesOfKind,
  perDefinition,
  type TypeDefinition,
} from "../../model";
import { unitsIn } from "./calls/formats";

/** Positions do not count a context. */
export interface EntryPoint {
  /** A slot's name, or `method`, `getter`, `setter`, `init`, `converter` or `thread`. */
  readonly role: string;
  /** What it returns when it fails; undefined if it cannot, or need not set an exception. */
  readonly error: "null" | "negative" | "zero" | undefined;
  readonly returnsReference: boolean;
  /** The instance or the module. A binary number slot has none: it is `isReflected`. */
  readonly self?: number;
  readonly isReflected?: boolean;
  /** The parameter that is null on `del`. */
  readonly deletable?: number;
  readonly tuple?: number;
  readonly keywords?: number;
  /** The objects that the caller chose. */
  readonly chosen: readonly number[];
  /** It runs while an object is torn down or inspected, perhaps with an exception set; `isFinal` if it is dead. */
  readonly isTeardown?: boolean;
  readonly isFinal?: boolean;
}

const TEARDOWN = /^(tp_(dealloc|finalize|del|clear|traverse|destroy|free|is_gc)|m_\w+|bf_releasebuffer)$/;
const FINAL = /^(tp_(dealloc|destroy|free)|m_free)$/;
const REFLECTED = /^nb_(?!inplace|absolute|negative|positive|invert|int$|float|index|bool)/;
const CHOSEN: readonly (readonly [RegExp, readonly number[]])[] = [
  [REFLECTED, [0, 1]],
  [/^(nb_inplace|tp_richcompare|mp_\w*subscript|sq_(contains|concat|inplace_concat)|tp_descr_set)/, [1]],
];
const THREAD_STARTS: Readonly<Record<string, number>> = {
  pthread_create: 2,
  thrd_create: 1,
  PyThread_start_new_thread: 0,
};
const [VARARGS, KEYWORDS, ONE_ARGUMENT] = [1, 2, 8];
/** The values of `HPyFunc_O`. */
const HPY_ONE_ARGUMENT = 4;

function slotEntry(role: string, { type: { result } }: FunctionDefinition): EntryPoint {
  const isTeardown = TEARDOWN.test(role);
  const isSilent = isTeardown || role === "tp_iternext" || result.kind === "void";
  const takesArguments = /^tp_(new|init|call)$/.test(role);
  return {
    role,
    error: isSilent ? undefined : result.kind === "integer" ? "negative" : "null",
    returnsReference: role !== "init",
    self: REFLECTED.test(role) || role === "tp_new" ? undefined : 0,
    isReflected: REFLECTED.test(role),
    deletable: role === "setter" ? 1 : /_ass_(item|subscript)$|^tp_(setattro?|descr_set)$/.test(role) ? 2 : undefined,
    tuple: takesArguments ? 1 : undefined,
    keywords: takesArguments ? 2 : undefined,
    chosen: CHOSEN.find(([pattern]) => pattern.test(role))?.[1] ?? [],
    isTeardown,
    isFinal: FINAL.test(role),
  };
}

function methodEntry(flags: number, isHpy: boolean): Partial<EntryPoint> {
  if (isHpy) return { chosen: flags === HPY_ONE_ARGUMENT ? [1] : [] };
  return {
    tuple: flags & VARARGS ? 1 : undefined,
    keywords: flags & VARARGS && flags & KEYWORDS ? 2 : undefined,
    chosen: flags & ONE_ARGUMENT ? [1] : [],
  };
}

const callsWithCallbacks = perDefinition((fn) =>
  nodesOfKind(fn, "call").filter((call) => {
    const name = calleeOf(call)?.name ?? "";
    return Object.hasOwn(THREAD_STARTS, name) || name.startsWith("PyArg_");
  }),
);

export class EntryPoints {
  readonly #entries = new Map<FunctionDefinition, EntryPoint>();
  readonly #types = new Map<FunctionDefinition, TypeDefinition>();

  constructor(private readonly model: Model) {
    for (const owner of [...model.types, ...model.modules]) {
      const add = (reference: FunctionReference | undefined, role: string, details?: Partial<EntryPoint>): void => {
        const fn = reference?.definition;
        if (fn && "bases" in owner && !this.#types.has(fn)) this.#types.set(fn, owner);
        this.#add(fn, role, details);
      };
      for (const slot of owner.slots) if (!/^tp_(alloc|vectorcall)$|^am_send$/.test(slot.name)) add(slot, slot.name);
      for (const method of owner.methods)
        add(method, "method", methodEntry(method.convention?.value ?? 0, method.api === "hpy"));
      for (const { getter, setter } of owner.getsets) {
        add(getter, "getter");
        add(setter, "setter");
      }
    }
    for (const unit of model.program.units) this.#readLooseTables(unit);
    for (const fn of model.program.functions) {
      if (initialisedModule(fn) && fn.symbol.name.startsWith("PyInit")) this.#add(fn, "init", { self: undefined });
      this.#readCallbacks(fn);
    }
  }

  of(fn: FunctionDefinition): EntryPoint | undefined {
    return this.#entries.get(fn);
  }

  /** The first type that registers the function. */
  typeOf(fn: FunctionDefinition): TypeDefinition | undefined {
    return this.#types.get(fn);
  }

  #add(fn: FunctionDefinition | undefined, role: string, details?: Partial<EntryPoint>): void {
    if (fn && !this.#entries.has(fn)) this.#entries.set(fn, { ...slotEntry(role, fn), ...details });
  }

  #named(value: Initializer | undefined, unit: TranslationUnit): FunctionDefinition | undefined {
    const symbol = value && value.kind !== "list" ? functionNamedBy(value) : undefined;
    return symbol && this.model.program.definitionOf(symbol, unit);
  }

  /** Tables whose module or type is in a file that was not read. */
  #readLooseTables(unit: TranslationUnit): void {
    for (const { type, initializer } of unit.globals) {
      if (initializer?.kind !== "list") continue;
      const rowType = type.kind === "array" ? type.element : type;
      const [isMethod, isGetSet] = [isNamed(rowType, "PyMethodDef"), isNamed(rowType, "PyGetSetDef")];
      if (!isMethod && !isGetSet) continue;
      for (const row of type.kind === "array" ? initializer.entries.map(({ value }) => value) : [initializer]) {
        const cell = (name: string): Initializer | undefined =>
          row.kind === "list" ? row.entries.find(({ member }) => member?.name === name)?.value : undefined;
        const flags = cell("ml_flags");
        const convention = flags && flags.kind !== "list" ? constantNumber(flags) : undefined;
        this.#add(this.#named(cell("ml_meth"), unit), "method", methodEntry(convention ?? 0, false));
        this.#add(this.#named(cell("get"), unit), "getter");
        this.#add(this.#named(cell("set"), unit), "setter");
      }
    }
  }

  #readCallbacks(fn: FunctionDefinition): void {
    const unit = this.model.program.unitOf(fn);
    const register = (argument: Expression | undefined, role: string, details: Partial<EntryPoint>): void =>
      this.#add(this.#named(argument, unit), role, { self: undefined, returnsReference: false, ...details });
    for (const call of callsWithCallbacks(fn)) {
      const name = calleeOf(call)?.name ?? "";
      if (Object.hasOwn(THREAD_STARTS, name))
        register(call.arguments[THREAD_STARTS[name] ?? 0], "thread", { error: undefined });
      const taken = name.startsWith("PyArg_") ? unitsIn(call, name)?.flatMap((unit) => unit.arguments) : undefined;
      for (const { role, index } of taken ?? [])
        if (role === "converter") register(call.arguments[index], "converter", { error: "zero", chosen: [0] });
    }
  }
}
