// Says who holds an object, or points to a block, by looking through the whole heap. It changes nothing in the run.
import { an, type HpyRuntime } from "../../hpy";
import type { Address, Allocation, Machine } from "../../machine";
import {
  existingDict,
  type PyAny,
  PyBuiltinFunction,
  PyDescriptor,
  PyDict,
  PyModule,
  PySequence,
  PyStr,
  PyType,
  type Python,
  visitKnownReferences,
  visitPointersInC,
} from "../../objects";
import type { Holder } from "../../report";
import { ScriptFrame } from "../../scenario";
import type { DeclaredStructs } from "../declared-structs";

/** More than this are summed up in a last entry. */
const MAX_HOLDERS = 12;
const MAX_KEY_LENGTH = 30;

const INTERPRETER: Holder = { kind: "interpreter", label: "the interpreter" };

/** One look at the heap. */
class Survey {
  readonly found = new Map<Address, Holder[]>();
  /** The objects whose attributes a dictionary keeps, and the frames' variables that a cell stands for. */
  readonly dictOwners = new Map<PyAny, PyAny>();
  readonly cells = new Map<PyAny, Holder>();

  constructor(
    readonly objects: readonly PyAny[],
    wanted: Iterable<Address>,
  ) {
    for (const address of wanted) this.found.set(address, []);
  }

  readonly wants = (object: PyAny): boolean => this.found.has(object.address);

  add(object: PyAny | undefined, holder: (held: PyAny) => Holder): void {
    if (object) this.found.get(object.address)?.push(holder(object));
  }
}

export class Census {
  readonly #py: Python;
  /** The live allocations that can hold anything of interest, of those up to `#examined`. */
  #blocks: Allocation[] = [];
  #examined = 0;

  constructor(
    private readonly machine: Machine,
    private readonly hpy: HpyRuntime,
    private readonly structs: DeclaredStructs,
  ) {
    this.#py = hpy.py;
  }

  /** For any live object, at any statement. */
  holdersOf(object: PyAny): Holder[] {
    return this.take([object.address]).get(object.address) ?? [];
  }

  /** For objects, the holders add up to the count. For other blocks, they are the pointers in C's memory. */
  take(addresses: Iterable<Address>): Map<Address, Holder[]> {
    const { memory } = this.machine;
    const { observer } = memory;
    memory.observer = undefined;
    try {
      const survey = new Survey(this.#objects(), addresses);
      this.#inFrames(survey);
      this.#inHandles(survey);
      if (this.#isUnexplained(survey)) this.#inObjects(survey);
      if (this.#isUnexplained(survey)) this.#inC(survey);
      return new Map([...survey.found].map(([address, holders]) => [address, summarise(holders)]));
    } finally {
      memory.observer = observer;
    }
  }

  /** How many allocations a look goes through. */
  get size(): number {
    return this.#blocks.length;
  }

  /** Most of the heap is the interpreter's own furniture, which is sorted out once. */
  #objects(): PyAny[] {
    const { heap } = this.#py;
    const { blocks } = this.machine.memory;
    this.#blocks = this.#blocks.filter(({ live }) => live);
    for (const block of blocks.slice(this.#examined)) {
      if (!block.live || block.home || block.readOnly || block.kind === "function") continue;
      const object = heap.find(block.base);
      if (object ? !isFurniture(object) : block.kind !== "runtime") this.#blocks.push(block);
    }
    this.#examined = blocks.length;
    return this.#blocks.map(({ base }) => heap.find(base)).filter((object) => object !== undefined);
  }

  /** How much of an object's count has no holder yet. A block may have any number of pointers to it. */
  #left(address: Address, holders: readonly Holder[]): number {
    const object = this.#py.heap.find(address);
    return !object ? Number.POSITIVE_INFINITY : object.immortal ? 0 : object.refcount - holders.length;
  }

  #isUnexplained({ found }: Survey): boolean {
    return [...found].some(([address, holders]) => this.#left(address, holders) > 0);
  }

  #inFrames(survey: Survey): void {
    for (const frame of this.machine.scheduler.threads.flatMap(({ frames }) => frames)) {
      if (!(frame instanceof ScriptFrame)) continue;
      for (const { name, index, storage } of frame.code.variables) {
        const value = frame.variables[index];
        const holder = (): Holder => ({
          kind: "variable",
          label: `the variable \`${name}\` of \`${frame.code.name}\``,
        });
        if (value && storage !== "local") survey.cells.set(value, holder());
        else survey.add(value, holder);
      }
      for (const value of frame.stack) survey.add(value, () => INTERPRETER);
    }
    for (const { pending, temporaries, queuedReleases, thread } of this.#py.threads.all()) {
      survey.add(pending, () => ({ kind: "interpreter", label: "the error indicator" }));
      for (const value of queuedReleases)
        survey.add(value, () => ({ kind: "interpreter", label: `a release that is queued for thread ${thread.id}` }));
      for (const value of temporaries) survey.add(value, () => INTERPRETER);
    }
  }

  #inHandles(survey: Survey): void {
    const { handles, fields, globals } = this.hpy;
    for (const { object, owner, kind, label, at } of [handles, fields, globals].flatMap((table) =>
      table.holdings(survey.wants),
    ))
      survey.add(object, () => ({ kind, label, ...inside(owner), ...(at && { at }) }));
  }

  #inObjects(survey: Survey): void {
    const hits: [owner: PyAny, held: PyAny][] = [];
    for (const owner of survey.objects) {
      try {
        const dict = existingDict(owner);
        if (dict) survey.dictOwners.set(dict, owner);
        visitKnownReferences(owner, (held) => void (held && survey.wants(held) && hits.push([owner, held])));
      } catch {
        // It is half made, half destroyed or corrupt. Judging that is the run's business, and it may never look.
      }
    }
    for (const [owner, held] of hits) survey.add(held, () => survey.cells.get(owner) ?? holderIn(owner, held, survey));
  }

  /** A pointer in C's memory may be borrowed, so these explain only what is left of a count. */
  #inC(survey: Survey): void {
    const { heap } = this.#py;
    const states = survey.objects.flatMap(
      (each) => (each instanceof PyModule && this.machine.memory.allocationAt(each.state)) || [],
    );
    visitPointersInC(this.#py, survey.objects, new Set([...this.#blocks, ...states]), (pointer, allocation, offset) => {
      const holders = survey.found.get(pointer);
      if (!holders || this.#left(pointer, holders) <= 0 || allocation.base === pointer) return;
      if (allocation.kind !== "stack" || !heap.find(pointer)) holders.push(this.#pointerIn(allocation, offset, survey));
    });
    for (const [address, holders] of survey.found) {
      const object = heap.find(address);
      const unexplained = object ? this.#left(address, holders) - (heap.isPermanent(object) ? object.pins : 0) : 0;
      if (unexplained <= 0) continue;
      const taken = object?.ledger?.taken.filter((site) => site?.language === "c").slice(-unexplained) ?? [];
      for (const site of taken)
        holders.push({ kind: "variable", label: `a reference that \`${site?.function}\` took`, at: site?.at });
      if (unexplained > taken.length) holders.push({ ...INTERPRETER, times: unexplained - taken.length });
    }
  }

  #pointerIn({ base, kind, label }: Allocation, offset: number, { objects }: Survey): Holder {
    const place = offset === 0 ? label : `offset ${offset} of ${label}`;
    if (kind === "static") return { kind: "global", label: offset === 0 ? `the global ${label}` : place };
    if (kind === "stack") return { kind: "variable", label: place };
    const owner = this.#py.heap.find(base);
    const named = owner ?? objects.find((each) => each instanceof PyModule && each.state === base);
    const name = named && this.structs.fieldAt(named, offset);
    if (!name) return { kind: "field", label: place, ...inside(owner) };
    const whose = owner ? an(owner.typeName) : "the module's state";
    return { kind: "field", label: `the field \`${name}\` of ${whose}`, ...inside(owner) };
  }
}

function isFurniture(object: PyAny): boolean {
  if (object instanceof PyType) return !object.fromExtension && !object.fromPython && object.header.permanent;
  if (object instanceof PyDict)
    return object.values().some((value) => value instanceof PyDescriptor && isFurniture(value.owner.get() ?? value));
  if (object instanceof PyBuiltinFunction)
    return !object.self.get() || object.self.get() instanceof PyModule || object.self.get() instanceof PyType;
  return object instanceof PyDescriptor || object.header.type?.isLeaf === true;
}

function inside(owner: PyAny | undefined): Pick<Holder, "object"> {
  return owner?.traced ? { object: owner.serial } : {};
}

function holderIn(owner: PyAny, held: PyAny, { dictOwners }: Survey): Holder {
  if (owner instanceof PyDict) {
    const key = owner.entries().find(([, value]) => value === held)?.[0];
    const name = key instanceof PyStr && key.text.length <= MAX_KEY_LENGTH ? key.text : undefined;
    const parent = dictOwners.get(owner);
    if (parent && name) return attributeOf(parent, name);
    const label = name ? `the key \`${name}\` of` : key ? "a value of" : "a key of";
    return { kind: "container", label: `${label} ${an(owner.typeName)}`, ...inside(owner) };
  }
  if (owner instanceof PySequence)
    return { kind: "container", label: `an item of ${an(owner.typeName)}`, ...inside(owner) };
  return { kind: owner.type.fromPython ? "field" : "container", label: an(owner.typeName), ...inside(owner) };
}

function attributeOf(owner: PyAny, name: string): Holder {
  if (owner instanceof PyModule) {
    const module = owner.name === "__main__" ? "the script" : `\`${owner.name}\``;
    return { kind: "global", label: `the global \`${name}\` of ${module}` };
  }
  const whose = owner instanceof PyType ? `the class \`${owner.name}\`` : an(owner.typeName);
  return { kind: "field", label: `the attribute \`${name}\` of ${whose}`, ...inside(owner) };
}

/** Counts equal holders together. */
function summarise(holders: readonly Holder[]): Holder[] {
  const distinct = new Map<string, Holder>();
  for (const holder of holders) {
    const key = `${holder.label} ${holder.object} ${holder.at?.line}`;
    const known = distinct.get(key);
    distinct.set(key, known ? { ...known, times: (known.times ?? 1) + (holder.times ?? 1) } : holder);
  }
  const all = [...distinct.values()];
  if (all.length <= MAX_HOLDERS) return all;
  const times = all.slice(MAX_HOLDERS - 1).reduce((sum, holder) => sum + (holder.times ?? 1), 0);
  return [...all.slice(0, MAX_HOLDERS - 1), { kind: "container", label: "others", times }];
}
