import { apiFacts } from "../api";
import type { TranslationUnit } from "../c";
import { type Address, Fault, type Host, type HostFunction, type StackEntry, type Task } from "../machine";
import { type ExceptionName, type PyAny, type PyError, type PySequence, type Python, siteOf } from "../objects";
import type { RuleId } from "../report";
import type { CStruct } from "./c-struct";
import { type Call, Calls } from "./calls";
import { Contexts } from "./context";
import { loadModule } from "./module";
import { Containers } from "./references/containers";
import { Fields } from "./references/fields";
import { Globals } from "./references/globals";
import { Handles } from "./references/handles";
import { kindOf } from "./references/table";
import { SHIMS } from "./shims";
import { bind } from "./shims/shim";
import { Source } from "./source";
import { Types } from "./types/registry";
import { an, notes } from "./wording";

/** HPy 0.9 for one run. It behaves as HPy's debug mode does on CPython, and checks more. */
export class HpyRuntime {
  readonly source: Source;
  readonly calls: Calls = new Calls(this);
  readonly contexts: Contexts = new Contexts(this);
  readonly handles: Handles = new Handles(this);
  readonly fields: Fields = new Fields(this);
  readonly globals: Globals = new Globals(this);
  readonly trackers: Containers<number[]> = new Containers(this, "HPyTracker", "closed");
  readonly listBuilders: Containers<PySequence> = new Containers(this, "HPyListBuilder", "built or cancelled");
  readonly tupleBuilders: Containers<PySequence> = new Containers(this, "HPyTupleBuilder", "built or cancelled");
  readonly types: Types = new Types();
  readonly host: Host = {
    function: (name) => this.#shim(name),
    variable: (name) => this.#variable(name),
  };
  readonly #bound = new Map<string, HostFunction>();
  #isHeld: (value: number) => boolean = () => false;

  /** `units` supplies the user's names and structs, for findings alone. */
  constructor(
    readonly py: Python,
    units: readonly TranslationUnit[] = [],
  ) {
    this.source = new Source(units);
    py.hooks.openHandles = () => this.handles.unclosed();
  }

  /** The `ctx` of a snippet's top-level statements. */
  get context(): Address {
    return this.contexts.root;
  }

  /** `init` is the address of `HPyInit_<name>`. */
  *loadModule(name: string, init: Address, spec: PyAny): Task<PyAny> {
    const { py } = this;
    // HPy 0.9 has no way to say that a module needs no GIL.
    if (py.hooks.importedWithGil) yield* py.hooks.importedWithGil(name, siteOf(py, init));
    return yield* py.scope(() => loadModule(this, name, init, spec));
  }

  /** The C API's host, with the checks that only HPy's rules call for. */
  watch(capi: Host): Host {
    return {
      variable: (name) => capi.variable(name),
      function: (name) => {
        const implementation = capi.function(name);
        const facts = implementation && apiFacts(name);
        if (!implementation || !facts) return implementation;
        const reachesInterpreter = facts.needsThread || facts.attachment !== undefined;
        return (call) => {
          if (this.contexts.inUse) this.#checkLegacyCall(call, reachesInterpreter);
          return implementation(call);
        };
      },
    };
  }

  /** What `isHeld` accepts is not reported as leaked. */
  excuseHandles(isHeld: (value: number) => boolean): void {
    this.#isHeld = isHeld;
  }

  /** Call it once nothing more will run but the interpreter's exit. */
  reportLeaks(): void {
    for (const handle of this.trackers.contents().flat()) this.handles.excuse(handle);
    for (const table of [this.handles, this.trackers, this.listBuilders, this.tupleBuilders])
      table.reportLeaks(this.#isHeld);
    this.fields.reportSkipped();
  }

  /** A leak that can happen only once, at import, is information. */
  reportLeak(
    what: string,
    at: StackEntry | undefined,
    lost: readonly { readonly call: Call | undefined }[],
    object?: PyAny,
  ): void {
    const call = lost[0]?.call;
    this.py.machine.report({
      rule: "leak",
      severity: lost.every((each) => each.call?.duringImport) ? "info" : "warning",
      message: lost.length > 1 ? `${what} (${lost.length} times in this run)` : what,
      at,
      related: [
        ...(object ? this.py.heap.story(object.address) : []),
        ...notes([call?.returnedAt, `it is still open when \`${call?.name}\` returns`]),
      ],
    });
  }

  /** The exception with which HPy refuses a definition. */
  refuse(rule: RuleId, type: ExceptionName, message: string, definition?: CStruct): PyError {
    this.reportAtImport(rule, `HPy raises \`${type}\`: ${message}`, definition?.site);
    return this.py.error(type, message);
  }

  /** Later than the import, the bases and the metaclass may be the caller's choice, and refusing them is then correct. */
  reportAtImport(rule: RuleId, message: string, at?: StackEntry): void {
    if (this.calls.current?.duringImport !== false) this.py.machine.report({ rule, message, at });
  }

  nullHandle(): Fault {
    const failure = this.py.thread.pending && this.calls.current?.failure;
    const story = notes([
      failure?.at,
      `\`${failure?.name}\` failed here, with ${an(this.py.thread.pending?.typeName)}`,
    ]);
    return new Fault("unchecked-null", "`HPy_NULL` is used as an object", story);
  }

  #checkLegacyCall({ name, arguments: values, types }: Parameters<HostFunction>[0], reachesInterpreter: boolean): void {
    const { current } = this.calls;
    if (reachesInterpreter && current?.kind === "destroy") {
      const message = `\`${name}\` is called from \`${current.name}\`, but a destroy function must not reach the interpreter`;
      this.py.machine.report({ rule: "destroy-runtime-call", message });
    }
    for (const [index, value] of values.entries()) {
      const kind = typeof value === "number" && types[index]?.kind === "pointer" ? kindOf(value) : undefined;
      if (kind !== "HPyField") continue;
      throw new Fault(
        "field-misuse",
        `\`${name}\` is given an \`HPyField\`, which is not a pointer: use \`HPyField_Load\``,
      );
    }
  }

  #shim(name: string): HostFunction | undefined {
    const shim = SHIMS.get(name);
    if (shim && !this.#bound.has(name)) this.#bound.set(name, bind(this, name, shim));
    return this.#bound.get(name);
  }

  #variable(name: string): Address | undefined {
    const { py } = this;
    if (name !== "_ctx_for_trampolines" && name !== "HPyStructSequence_UnnamedField") return undefined;
    const address = py.memory.allocate(8, "runtime", `\`${name}\``, true);
    py.memory.writePointer(address, name === "_ctx_for_trampolines" ? this.context : py.cString("_"));
    return address;
  }
}
