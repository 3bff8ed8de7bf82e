// Every `HPy`: who opened it, who may close it, and what became of it.

import { type Address, Fault, type StackEntry, storyNotes } from "../../machine";
import type { Bound, PyAny } from "../../objects";
import type { Note } from "../../report";
import type { Call } from "../calls";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";
import { type Holding, hold, letGo } from "./hold";
import { kindOf, Table } from "./table";

interface Common {
  /** A read-only copy of the object's text or bytes, which dies with the handle. */
  buffer?: Address;
}

interface Owned extends Common {
  readonly role: "owned";
  readonly object: PyAny;
  readonly by: string;
  /** The argument of `by` through which it was written, if it was not the result. */
  readonly output: number | undefined;
  readonly openedAt: StackEntry | undefined;
  readonly call: Call | undefined;
  closedAt?: StackEntry;
  /** What happened there: "`HPy_Close` closed". */
  ending?: string;
  /** It has a finding already. */
  reported?: boolean;
}

interface Argument extends Common {
  readonly role: "argument";
  readonly object: PyAny;
  readonly call: Call;
  /** The position of the C parameter, and the index in it if it is an array. */
  readonly parameter: number;
  readonly item: number | undefined;
}

interface Constant extends Common {
  readonly role: "constant";
  readonly object: PyAny;
  readonly name: string;
}

type Handle = Owned | Argument | Constant;

export class Handles {
  readonly #table = new Table<Handle>("HPy");

  constructor(private readonly hpy: HpyRuntime) {}

  /** A handle that C must close. `by` is the function that gives it. */
  open(object: PyAny, by: string, output?: number): number {
    const { py, calls } = this.hpy;
    const openedAt = py.machine.here();
    hold(object);
    const count = object.refcount - py.timesHeld(object);
    const isNew = count === 1 && !object.traced;
    if (isNew) py.trace.follow(object);
    // An instance's first handle follows its creation, which has an event of its own.
    if (object.traced && (isNew || count > 1)) {
      const message = `\`${by}\` opens a handle to ${isNew ? `a new \`${object.typeName}\`` : "it"}`;
      py.trace.record(isNew ? "created" : "retained", object, message, count);
    }
    return this.#table.add({ role: "owned", object, by, output, openedAt, call: calls.current });
  }

  /** A handle that lasts for one call, and has no count of its own. */
  lend(object: PyAny, call: Call, parameter: number, item?: number): number {
    return this.#table.add({ role: "argument", object, call, parameter, item });
  }

  expire(value: number): void {
    this.#forget(value, this.#table.get(value));
  }

  /** The object is found on first use, so that a run builds only the built-in types that it touches. */
  constant(name: string, find: () => PyAny): number {
    return this.#table.add({
      role: "constant",
      name,
      get object() {
        return find();
      },
    });
  }

  object(value: number): PyAny {
    return this.#use(value, "used").object;
  }

  optional(value: number): PyAny | undefined {
    return value === 0 ? undefined : this.object(value);
  }

  /** What a value stands for, or stood for until it was closed. It checks and changes nothing. */
  peek(value: number): { readonly handle: Readonly<Handle> | undefined; readonly isOpen: boolean } | undefined {
    if (!this.#table.wasIssued(value)) return undefined;
    const handle = this.#table.get(value);
    return { handle: handle ?? this.#table.history(value), isOpen: handle !== undefined };
  }

  /** The objects that C has a handle to, but for the context's. */
  openObjects(): Set<PyAny> {
    const objects = new Set<PyAny>();
    for (const [, handle] of this.#table.entries()) if (handle.role !== "constant") objects.add(handle.object);
    return objects;
  }

  holdings(isWanted: (object: PyAny) => boolean): Holding[] {
    return this.#table.entries().flatMap(([, handle]): Holding[] => {
      if (handle.role !== "owned" || !isWanted(handle.object)) return [];
      const { object, openedAt } = handle;
      const label = `${this.#describe(handle)}${openedAt ? ` in \`${openedAt.function}\`` : ""}`;
      return [{ kind: "handle", label, object, at: openedAt?.at }];
    });
  }

  /** Whether the caller of the extension chose the object. */
  isCallersChoice(value: number): boolean {
    const handle = this.#table.get(value);
    return handle?.role === "argument" && handle.parameter > 1;
  }

  /** The reference goes to the current scope. */
  close(value: number, by: string): void {
    if (value === 0) return;
    const handle = this.#use(value, "closed");
    if (handle.role !== "owned") {
      const message = `\`${by}\` closes ${this.#describe(handle)}, which ${OWNERS[handle.role]}`;
      throw new Fault("borrowed-release", message, this.#story(handle));
    }
    const { object } = handle;
    if (object.traced) this.hpy.py.trace.record("released", object, `\`${by}\` closes a handle`, object.refcount - 1);
    this.#release(value, handle, `\`${by}\` closed`);
  }

  /** Takes over a handle that C gives back to the interpreter. */
  take(value: number, from: string): Bound {
    const handle = this.#use(value, "returned");
    if (handle.role === "owned") {
      if (handle.object.traced)
        this.hpy.py.trace.record("retained", handle.object, `\`${from}\` hands it to its caller`);
      return this.#release(value, handle, `\`${from}\` returned`);
    }
    const what = `\`${from}\` returns ${this.#describe(handle)}, which ${OWNERS[handle.role]}`;
    throw new Fault("borrowed-return", `${what}: return \`HPy_Dup\` of it`, this.#story(handle));
  }

  /** A terminated copy of `content` that C may read for as long as the handle is open. */
  buffer(value: number, content: () => Uint8Array, label: string): Address {
    const { memory } = this.hpy.py;
    const handle = this.#use(value, "used");
    if (handle.buffer !== undefined) return handle.buffer;
    const bytes = content();
    handle.buffer = memory.allocate(bytes.length + 1, "runtime", label, true);
    memory.writeBytes(handle.buffer, bytes);
    Object.assign(memory.allocationAt(handle.buffer) ?? {}, { readOnly: true, staleRule: "use-after-release" });
    return handle.buffer;
  }

  /** Keeps a handle that is still open out of the leak report. */
  excuse(value: number): void {
    const handle = this.#table.get(value);
    if (handle?.role === "owned") handle.reported = true;
  }

  /** Those that C must still close. */
  *unclosed(): Iterable<readonly [handle: number, object: PyAny]> {
    for (const [value, handle] of this.#table.entries()) if (handle.role === "owned") yield [value, handle.object];
  }

  reportLeaks(isHeld: (value: number) => boolean): void {
    const leaks = new Map<StackEntry | undefined, Owned[]>();
    for (const [value, handle] of this.#table.entries()) {
      if (handle.role !== "owned" || handle.reported || handle.call?.ended === false || isHeld(value)) continue;
      const sameSite = leaks.get(handle.openedAt);
      if (sameSite) sameSite.push(handle);
      else leaks.set(handle.openedAt, [handle]);
    }
    for (const handles of leaks.values()) {
      const first = handles[0] as Owned;
      const what = `${this.#describe(first)}, ${an(first.object.typeName)} object,`;
      this.hpy.reportLeak(`${what} is opened here and never closed`, first.openedAt, handles, first.object);
    }
  }

  #use(value: number, action: Action): Handle {
    const handle = this.#table.get(value);
    if (!handle) throw this.#misuse(value, action);
    if (handle.role === "owned" && handle.call?.ended && !handle.reported) this.#reportEscape(handle);
    return handle;
  }

  #release(value: number, handle: Owned, ending: string): Bound {
    handle.closedAt = this.hpy.py.machine.here();
    handle.ending = ending;
    this.#forget(value, handle);
    return letGo(handle.object) as Bound;
  }

  #forget(value: number, handle: Handle | undefined): void {
    const { memory } = this.hpy.py;
    this.#table.close(value);
    if (handle?.buffer === undefined) return;
    Object.assign(memory.allocationAt(handle.buffer) ?? {}, { readOnly: false });
    memory.free(handle.buffer);
  }

  #reportEscape(handle: Owned): void {
    const { machine } = this.hpy.py;
    handle.reported = true;
    machine.report({
      rule: "handle-escape",
      severity: "warning",
      message: `${this.#describe(handle)} is kept after \`${handle.call?.name}\` returns: store it in an \`HPyField\` or an \`HPyGlobal\``,
      at: handle.openedAt,
      related: storyNotes(handle.object.address, ["used", machine.here()?.at, "a later call uses it here"]),
    });
  }

  #misuse(value: number, action: Action): Fault {
    if (value === 0) return this.hpy.nullHandle();
    if (!this.#table.wasIssued(value)) {
      return new Fault(
        kindOf(value) === "HPyField" ? "field-misuse" : "invalid-memory-access",
        this.#table.stranger(value),
      );
    }
    const handle = this.#table.history(value);
    const what = handle ? this.#describe(handle) : "a handle";
    const story = handle ? this.#story(handle) : [];
    if (handle?.role === "argument") {
      const advice = "store it in an `HPyField` or an `HPyGlobal`";
      return new Fault(
        "handle-escape",
        `${what} is ${action} after \`${handle.call.name}\` returned: ${advice}`,
        story,
      );
    }
    if (action === "closed") return new Fault("double-release", `${what} is closed twice`, story);
    return new Fault("use-after-release", `${what} is ${action} after it was closed`, story);
  }

  #describe(handle: Handle): string {
    if (handle.role === "constant") return `\`ctx->${handle.name}\``;
    if (handle.role === "owned") {
      const { source } = this.hpy;
      const { openedAt, output } = handle;
      const variable = output === undefined ? source.receiverAt(openedAt) : source.argumentAt(openedAt, output);
      return variable ? `the handle \`${variable}\`` : `the handle from \`${handle.by}\``;
    }
    const name = handle.call.parameterName(handle.parameter);
    if (!name) return "an argument";
    return `the argument \`${name}${handle.item === undefined ? "" : `[${handle.item}]`}\``;
  }

  #story(handle: Handle): Note[] {
    if (handle.role === "constant") return [];
    const { address } = handle.object;
    if (handle.role === "argument")
      return storyNotes(address, ["used", handle.call.definition?.at, `it was lent to \`${handle.call.name}\``]);
    return storyNotes(
      address,
      ["used", handle.openedAt?.at, `\`${handle.by}\` opened it here`],
      ["died", handle.closedAt?.at, `${handle.ending} it here`],
    );
  }
}

type Action = "used" | "closed" | "returned";

const OWNERS = { argument: "belongs to the caller", constant: "belongs to the context" } as const;
