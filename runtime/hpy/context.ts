// The `HPyContext` structs. Each call gets one of its own, so that a context which was saved can be told from the current one.
import { structLayout } from "../api";
import { type Address, Unsupported } from "../machine";
import { isExceptionName, type PyAny, PyModule, type Python } from "../objects";
import type { HpyRuntime } from "./runtime";

/** A context is used again only after this many others, so a saved one is caught in all but one call of as many. */
const RING = 32;

const CONSTANTS: Readonly<Record<string, (py: Python) => PyAny>> = {
  None: (py) => py.None,
  True: (py) => py.True,
  False: (py) => py.False,
  NotImplemented: (py) => py.NotImplemented,
  Ellipsis: (py) => py.Ellipsis,
  BaseObjectType: (py) => py.types.object,
  TypeType: (py) => py.types.type,
  BoolType: (py) => py.types.bool,
  LongType: (py) => py.types.int,
  FloatType: (py) => py.types.float,
  UnicodeType: (py) => py.types.str,
  TupleType: (py) => py.types.tuple,
  ListType: (py) => py.types.list,
  ComplexType: (py) => py.types.complex,
  BytesType: (py) => py.types.bytes,
  MemoryViewType: (py) => py.types.memoryview,
  CapsuleType: (py) => py.types.capsule,
  SliceType: (py) => py.types.slice,
  Builtins: (py) => py.modules.getString("builtins")?.downcast(PyModule)?.dict ?? missing("Builtins"),
};

function missing(name: string): never {
  throw new Unsupported(`\`ctx->h_${name}\` is not modelled here`);
}

function constantNamed(py: Python, name: string): PyAny {
  return CONSTANTS[name]?.(py) ?? (isExceptionName(name) ? py.exceptionType(name) : missing(name));
}

/** The functions that a member such as `ctx_Long_AsDouble` may stand for. */
function functionsBehind(member: string): string[] {
  return ["HPy", "HPy_", "_HPy", "_HPy_"].map((prefix) => prefix + member.slice("ctx_".length));
}

export class Contexts {
  #root: Address | undefined;
  readonly #idle: Address[] = [];
  readonly #all = new Set<Address>();

  constructor(private readonly hpy: HpyRuntime) {}

  /** The one that a snippet's statements and HPy's own trampolines use. It belongs to no call. */
  get root(): Address {
    this.#root ??= this.#build();
    return this.#root;
  }

  get inUse(): boolean {
    return this.#root !== undefined;
  }

  isContext(address: Address): boolean {
    return this.#all.has(address);
  }

  acquire(): Address {
    const reused = this.#idle.length >= RING ? this.#idle.shift() : undefined;
    if (reused !== undefined) return reused;
    const { root } = this;
    const { memory, layout } = this.hpy.py;
    const context = this.#allocate();
    memory.copy(context, root, layout.sizeOf("HPyContext"));
    return context;
  }

  release(context: Address): void {
    this.#idle.push(context);
  }

  #allocate(): Address {
    const { memory, layout } = this.hpy.py;
    const context = memory.allocate(layout.sizeOf("HPyContext"), "runtime", "the `HPyContext`", true);
    this.#all.add(context);
    return context;
  }

  #build(): Address {
    const context = this.#allocate();
    const { py } = this.hpy;
    for (const [member, { offset }] of structLayout(py.version, "HPyContext")?.fields ?? []) {
      const value = this.#valueOf(member);
      if (value !== 0) py.memory.writePointer(context + offset, value);
    }
    return context;
  }

  #valueOf(member: string): number {
    const { py, handles, host } = this.hpy;
    if (member === "name") return py.cString("HPy Debug Mode ABI");
    if (member.startsWith("h_")) return handles.constant(member, () => constantNamed(py, member.slice(2)));
    if (!member.startsWith("ctx_")) return 0;
    return py.machine.hostFunction(member, (call) => {
      const shim = functionsBehind(member)
        .map((name) => host.function(name))
        .find(Boolean);
      if (!shim) throw new Unsupported(`\`ctx->${member}\` is not modelled`);
      return shim(call);
    });
  }
}
