// The shared state that a destroy function touches while another thread may touch it too.
import { type FunctionDefinition, functionNamedBy } from "../../runtime/c";
import { functionsOf, initialisedModule, type Model, type SlotFunction } from "../model";
import { Bindings } from "./bindings";
import { type Access, type LockEvent, MemoryEvents } from "./memory-events";
import { type Run, type SharedState, Sharing } from "./sharing";

/** An access to shared state. */
export interface Use {
  readonly access: Access;
  readonly state: SharedState;
  readonly run: Run;
}

export interface Conflict {
  readonly inDestroy: Use;
  /** The same use, if it is another thread's destroy that it races with. */
  readonly other: Use;
}

/** All that one destroy function races on. */
export interface Race {
  readonly destroy: SlotFunction;
  readonly conflicts: readonly Conflict[];
  /** Every use, after import, of the state in the conflicts. */
  readonly uses: readonly Use[];
  /** The accesses to what that state points to, such as the nodes of a list. */
  readonly dependents: readonly Access[];
  readonly lockEvents: readonly LockEvent[];
}

const THREAD_STARTERS = /^(pthread_create|thrd_create|PyThread_start_new_thread|H?PyCapsule_New)$/;
const RUNS_ONCE = /^(pthread_once|call_once|atexit|Py_AtExit)$/;

/** State that two destroy functions race on is listed for the first. */
export function racesIn(model: Model): readonly Race[] {
  const destroys = model.slotFunctions("tp_destroy");
  if (destroys.length === 0) return [];
  const memory = new MemoryEvents(model);
  const lockEvents: LockEvent[] = [];
  const runs = [...entryPoints(model, destroys)].map(([entry, role]): Run => {
    const events = memory.from(entry);
    lockEvents.push(...events.filter((event) => event.kind !== "access"));
    return { entry, role, accesses: events.filter((event) => event.kind === "access") };
  });
  const sharing = new Sharing(runs, memory.numbers);
  const usesIn = (run: Run, loosely: boolean): readonly Use[] =>
    run.accesses
      .filter((access) => access.effect === "read" || !sharing.isInitialisation(access))
      .flatMap((access) => sharing.statesAt(access.location, loosely).map((state) => ({ access, state, run })))
      .filter(({ access, state }) => state.kind === "global" || !access.afterLastOwner);
  const later = runs.filter(({ role }) => role !== "import");
  const all = later.flatMap((run) => usesIn(run, true));

  const reported: SharedState[] = [];
  return destroys.flatMap((destroy) => {
    const own = later.filter(({ entry }) => entry === destroy.definition).flatMap((run) => usesIn(run, false));
    const conflicts = own
      .filter(({ state }) => !reported.some((other) => overlap(state, other)))
      .flatMap((inDestroy) => {
        const rivals = all.filter((use) => overlap(use.state, inDestroy.state) && conflict(sharing, inDestroy, use));
        const elsewhere = rivals.filter(({ run }) => run.role !== "destroy");
        const other = elsewhere.find(({ access }) => access.effect !== "read") ?? elsewhere[0] ?? rivals[0];
        return other ? [{ inDestroy, other }] : [];
      });
    if (conflicts.length === 0) return [];
    const states = conflicts.map(({ inDestroy }) => inDestroy.state);
    reported.push(...states);
    const uses = all.filter(({ state }) => states.some((other) => overlap(state, other)));
    const dependents = later
      .flatMap(({ accesses }) => accesses)
      .filter(({ location }) => states.some(({ key }) => location.key.startsWith(`${key}*`)));
    return [{ destroy, conflicts, uses, dependents, lockEvents }];
  });
}

/** The functions that Python or a new thread calls, by when they run. */
export function entryPoints(
  model: Model,
  destroys: readonly SlotFunction[],
): ReadonlyMap<FunctionDefinition, Run["role"]> {
  const { program, calls } = model;
  const bindings = Bindings.of(model);
  const passedTo = (names: RegExp): readonly FunctionDefinition[] =>
    bindings.callsTo(names).flatMap(({ node, fn }) =>
      node.arguments.flatMap((argument) => {
        const symbol = functionNamedBy(argument);
        return (symbol && program.definitionOf(symbol, program.unitOf(fn))) ?? [];
      }),
    );
  const fragments = bindings.functions.filter((fn) => program.unitOf(fn).snippet && calls.callsOf(fn).length === 0);
  const others = [...[...model.types, ...model.modules].flatMap(functionsOf), ...passedTo(THREAD_STARTERS)];
  const atImport = [
    ...model.modules.flatMap(({ slots }) =>
      slots.filter(({ name }) => name.startsWith("mod_")).flatMap((slot) => slot.definition ?? []),
    ),
    ...bindings.functions.filter(initialisedModule),
    ...fragments.filter(
      (fn) => !others.includes(fn) && (fn === program.unitOf(fn).script || /exec|init|setup/i.test(fn.symbol.name)),
    ),
    ...passedTo(RUNS_ONCE),
  ];
  return new Map<FunctionDefinition, Run["role"]>([
    ...[...others, ...fragments].map((fn) => [fn, "other"] as const),
    ...atImport.map((fn) => [fn, "import"] as const),
    ...destroys.map(({ definition }) => [definition, "destroy"] as const),
  ]);
}

/** Whether one is the other, or a member of it. */
function overlap(left: SharedState, right: SharedState): boolean {
  const [short, long] = left.key.length <= right.key.length ? [left.key, right.key] : [right.key, left.key];
  return long.startsWith(short) && !long.includes("*", short.length);
}

function conflict(sharing: Sharing, { access: mine, state }: Use, { access: theirs, state: other }: Use): boolean {
  if (mine.effect === "read" && (theirs.effect === "read" || state.kind === "heap")) return false;
  // A plain read of a word that is only ever changed atomically sees some value that it had.
  if ((mine.atomic || mine.effect === "read") && (theirs.atomic || theirs.effect === "read")) return false;
  // A block's members are set before it is shared.
  if (state.kind === "heap" && theirs.effect === "write" && theirs.chain.at(-1)?.node !== mine.chain.at(-1)?.node)
    return false;
  if (state.location.index === "own" && (mine.effect === "read" || mine.effect === "write")) {
    // An object's own slot in a table is only raced on by code that goes through the whole table.
    if (other.location.index === "own" || theirs.effect === "write") return false;
  }
  return !mine.locks.some((lock) => theirs.locks.some((rival) => sharing.excludes(lock, rival)));
}
