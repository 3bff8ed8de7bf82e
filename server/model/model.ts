import type { FunctionDefinition, Member, TranslationUnit, Variable } from "../../runtime/c";
import { CallGraph } from "./call-graph";
import type { ModuleDefinition, Slot, StructHelpers, TypeDefinition } from "./definitions";
import { ancestorsOf, ownSlot } from "./hierarchy";
import { append, Program } from "./program";
import { type Discovery, discover, type Failure } from "./setup/discover";
import { helpersIn } from "./setup/read-definitions";

/** A function that fills one slot, with the types that it serves. */
export interface SlotFunction {
  readonly definition: FunctionDefinition;
  /** The first type that registers it, and where. */
  readonly type: TypeDefinition;
  readonly slot: Slot;
  /** The types that register it, and their subtypes: whose instances it may be given. */
  readonly instances: readonly TypeDefinition[];
}

function allHelpers({ program }: Model): readonly StructHelpers[] {
  return program.units.flatMap(helpersIn);
}

function allSubtypes({ types }: Model): ReadonlyMap<TypeDefinition, readonly TypeDefinition[]> {
  const subtypes = new Map<TypeDefinition, TypeDefinition[]>();
  for (const type of types) for (const ancestor of ancestorsOf(type)) append(subtypes, ancestor, type);
  return subtypes;
}

/** What some units define. It holds their nodes, so it is built afresh after an edit. */
export class Model {
  readonly program: Program;
  readonly calls: CallGraph;
  readonly modules: readonly ModuleDefinition[];
  readonly types: readonly TypeDefinition[];
  /** Set-up functions that could not be followed to their end. */
  readonly failures: readonly Failure[];
  readonly #holders: Discovery["holders"];
  readonly #slotFunctions = new Map<string, readonly SlotFunction[]>();
  readonly #memos = new Map<unknown, unknown>();

  constructor(units: readonly TranslationUnit[]) {
    this.program = new Program(units);
    this.calls = new CallGraph(this.program);
    const found = discover(this.program, this.calls);
    this.modules = found.modules;
    this.types = found.types;
    this.failures = found.failures;
    this.#holders = found.holders;
  }

  /** Every use of `HPyType_HELPERS`, whether or not a spec measures its struct. */
  get helpers(): readonly StructHelpers[] {
    return this.shared(allHelpers);
  }

  subtypesOf(type: TypeDefinition): readonly TypeDefinition[] {
    return this.shared(allSubtypes).get(type) ?? [];
  }

  /** The types that a global is (a static type) or that set-up stores in a global or a member. */
  typesIn(holder: Variable | Member): readonly TypeDefinition[] {
    if ("owner" in holder) return this.#holders.get(this.program.member(holder)) ?? [];
    const variable = this.program.variable(holder);
    return (
      this.#holders.get(variable) ?? this.types.filter((type) => type.form === "static" && type.variable === variable)
    );
  }

  /** Each of the user's functions that fills the slot in some type, once. */
  slotFunctions(name: string): readonly SlotFunction[] {
    const functions = this.#slotFunctions.get(name) ?? this.#findSlotFunctions(name);
    this.#slotFunctions.set(name, functions);
    return functions;
  }

  #findSlotFunctions(name: string): readonly SlotFunction[] {
    const found = new Map<FunctionDefinition, SlotFunction>();
    for (const type of this.types) {
      const slot = ownSlot(type, name);
      if (!slot?.definition) continue;
      const earlier = found.get(slot.definition);
      const instances = [...new Set([...(earlier?.instances ?? []), type, ...this.subtypesOf(type)])];
      found.set(slot.definition, { definition: slot.definition, type, slot, ...earlier, instances });
    }
    return [...found.values()];
  }

  /** Runs an analysis once for this model, however many rules ask for it. */
  shared<T>(analysis: (model: Model) => T): T {
    if (!this.#memos.has(analysis)) this.#memos.set(analysis, analysis(this));
    return this.#memos.get(analysis) as T;
  }
}
