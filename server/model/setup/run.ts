// Set-up code is read by running it abstractly, along the path on which every API call succeeds. Helpers are entered,
// loops over tables are unrolled, and where a condition is unknown both branches run and what they disagree on becomes
// unknown. So each type is seen with the spec, slots and bases that it has at the call that creates it.
import {
  type Call,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  isArithmetic,
  isNamed,
  type Member,
  pointee,
  type TranslationUnit,
  type Variable,
} from "../../../runtime/c";
import { builtinType } from "../builtin-types";
import type {
  Api,
  Creation,
  ModuleDefinition,
  TypeDefinition,
  TypeReference,
  TypeRoute,
  TypeTarget,
} from "../definitions";
import { initialisedModule, type Program } from "../program";
import { API_EFFECTS, type ApiCall } from "./api-effects";
import { Activation } from "./expressions";
import { ContentsReader } from "./read-contents";
import { formOf, readModule, readType } from "./read-definitions";
import { runBlock } from "./statements";
import {
  Cell,
  cellAt,
  isAggregate,
  isHandle,
  isZero,
  Journal,
  join,
  newObject,
  numberOf,
  type PythonObject,
  UNKNOWN_VALUE,
  type Value,
} from "./storage";

/** Expressions evaluated for one entry point. Higher follows longer generated code, and stalls the editor longer. */
const STEP_LIMIT = 1_000_000;
/** Helpers nested deeper than this are taken for unknown functions. */
const DEPTH_LIMIT = 16;

/** The positions of a creating call's arguments. */
interface TypeArguments {
  readonly spec: number;
  readonly bases?: number;
  readonly metaclass?: number;
  readonly parameters?: number;
}

interface StaticUse {
  readonly unit: TranslationUnit;
  creation?: Creation;
  module?: ModuleDefinition;
  exportedAs?: string;
  type?: TypeDefinition;
}

const PARAMETER_ROUTES: readonly TypeRoute[] = ["parameter", "parameter-tuple"];
const METACLASS_PARAMETER = 3;

export class SetupRun {
  readonly journal = new Journal();
  readonly types: TypeDefinition[] = [];
  readonly modules: ModuleDefinition[] = [];
  readonly entered = new Set<FunctionDefinition>();
  /** The specs and module definitions that have been read. */
  readonly read = new Set<Cell>();
  /** The globals and members that a type is stored in. */
  readonly holders: { readonly holder: Variable | Member; readonly value: Value }[] = [];
  /** The modules whose exec slots have not run. */
  readonly unexecuted: PythonObject[] = [];
  readonly #globals = new Map<Variable, Cell>();
  readonly #statics = new Map<Cell, StaticUse>();
  readonly #builtins = new Map<string, Value>();

  #module: PythonObject = newObject();
  #init: FunctionDefinition | undefined;
  #steps = 0;
  #registrations = 0;

  constructor(readonly program: Program) {}

  /** Grows whenever something is learnt about a type. */
  get progress(): number {
    return this.types.length + this.holders.length + this.#statics.size + this.#registrations;
  }

  spend(): void {
    if (++this.#steps > STEP_LIMIT) throw new Error("its set-up code is too long to follow");
  }

  /** Runs a function that nothing here calls. */
  enter(fn: FunctionDefinition): void {
    this.#steps = 0;
    this.#init = initialisedModule(fn) ? fn : undefined;
    const unit = this.program.unitOf(fn);
    if (this.#init || this.#module.module?.unit !== unit) this.#module = newObject();
    const takesModule = (parameter: Variable): boolean => /^(m|mod|module)$/.test(parameter.name);
    const values = fn.parameters.map((parameter) => (takesModule(parameter) ? this.#module : UNKNOWN_VALUE));
    const result = this.#invoke(fn, values);
    if (fn.symbol.name.startsWith("HPyInit_")) this.createModule(result, "hpy", undefined, unit);
  }

  /** Runs one of a module's exec slots. */
  execute(slot: FunctionDefinition, api: Api, module: PythonObject): void {
    this.rest();
    this.#module = module;
    this.#invoke(slot, api === "hpy" ? [UNKNOWN_VALUE, module] : [module]);
  }

  /** Starts a fresh step budget for reading what no code uses. */
  rest(): void {
    this.#steps = 0;
    this.#init = undefined;
    this.#module = newObject();
  }

  global(declared: Variable, from: TranslationUnit): Cell {
    const variable = this.program.variable(declared);
    let cell = this.#globals.get(variable);
    if (!cell) {
      cell = new Cell(variable.type, variable.defined && variable.origin === "user", variable);
      this.#globals.set(variable, cell);
      const unit = this.program.unitOfGlobal(variable) ?? from;
      // A snippet's variables are initialised when their statements run, but a spec reads the same at any time.
      const constant = variable.storage === "static" || isAggregate(variable.type);
      if (variable.initializer && constant) new Activation(this, unit).initialise(cell, variable.initializer);
    }
    return cell;
  }

  builtin(spelling: string): Value {
    const target = builtinType(spelling);
    const value = this.#builtins.get(spelling) ?? (target ? newObject({ target }) : UNKNOWN_VALUE);
    this.#builtins.set(spelling, value);
    return value;
  }

  moduleObject(): PythonObject {
    return this.#module;
  }

  call(node: Call, frame: Activation): Value {
    const callee = frame.evaluate(node.callee);
    const values = node.arguments.map((argument) => frame.evaluate(argument));
    const name = callee.kind === "function" ? callee.symbol.name : "";
    const effect = API_EFFECTS.get(name);
    // A project's own version of an API function, as in a compatibility header, does what the API's does.
    if (effect) return effect({ name, node, frame, argument: (index) => values[index] ?? UNKNOWN_VALUE });
    const definition = callee.kind === "function" ? this.program.definitionOf(callee.symbol, callee.unit) : undefined;
    if (definition && canEnter(definition, frame)) return this.#invoke(definition, values, frame, node);

    const known = callee.kind === "function" && callee.symbol.origin === "builtin";
    for (const value of values) {
      if (value.kind !== "address" || value.cell.type?.isConst) continue;
      const scalar = value.cell.type !== undefined && !isAggregate(value.cell.type);
      // Code that cannot be seen may fill in a local spec or table, but a static one is taken as written.
      const local = !known && value.cell.variable?.storage === "automatic";
      if (scalar || local) this.journal.fill(value.cell, UNKNOWN_VALUE);
    }
    const target = pointee(node.type);
    return known && (isHandle(node.type) || (target && isNamed(target, "PyObject"))) ? newObject() : UNKNOWN_VALUE;
  }

  #invoke(fn: FunctionDefinition, values: readonly Value[], caller?: Activation, call?: Call): Value {
    this.entered.add(fn);
    const frame = new Activation(this, this.program.unitOf(fn), fn, caller, call);
    fn.parameters.forEach((parameter, index) => {
      const value = values[index] ?? UNKNOWN_VALUE;
      this.journal.write(frame.cellOf(parameter), value, call?.arguments[index]);
    });
    runBlock(fn.body.statements, frame);
    if (frame.results.length === 0 || fn.errors.length > 0) return UNKNOWN_VALUE;
    return isArithmetic(fn.type.result) && frame.results.length > 1 ? UNKNOWN_VALUE : frame.results.reduce(join);
  }

  createModule(
    definition: Value,
    form: ModuleDefinition["form"],
    call: ApiCall | undefined,
    unit: TranslationUnit | undefined = call?.frame.unit,
  ): Value {
    const cell = cellAt(definition);
    if (!cell || !unit) return newObject();
    if (this.read.has(cell)) return this.#module;
    this.read.add(cell);
    const module = readModule(this.program, unit, cell, form, this.#init, call && creationAt(call));
    this.modules.push(module);
    this.#module = newObject({ module });
    this.unexecuted.push(this.#module);
    return this.#module;
  }

  createType(call: ApiCall, at: TypeArguments): Value {
    const cell = cellAt(call.argument(at.spec));
    if (!cell || (!cell.zeroed && cell.children.size === 0)) return newObject();
    const type = this.readSpec(cell, at.parameters === undefined ? "spec" : "hpy-spec", call.frame.unit);
    const given = (index: number | undefined): Cell => {
      const argument = new Cell(undefined, true);
      if (index !== undefined) argument.stored = { value: call.argument(index), node: call.node.arguments[index] };
      return argument;
    };
    const bases = this.#references(given(at.bases), "argument");
    type.metaclasses.push(...this.#references(given(at.metaclass), "argument"));
    const parameters = given(at.parameters);
    const rows = new ContentsReader(this.program, type, "type").rows(parameters, "parameters", "kind");
    for (const row of rows) {
      const kind = numberOf(row.child("kind").value) ?? 0;
      const references = this.#references(row.child("object"), PARAMETER_ROUTES[kind - 1] ?? "parameter");
      (kind === METACLASS_PARAMETER ? type.metaclasses : bases).push(...references);
    }
    const unread = parameters.value.kind === "unknown" ? parameters.stored?.node : undefined;
    if (unread) bases.push({ kind: "unknown", node: unread, route: "parameter" });
    if (bases.length > 0) type.bases.splice(0, type.bases.length, ...bases);
    type.creation = creationAt(call);
    type.module = this.#module.module;

    const earlier = this.types.find((other) => sameCreation(other, type));
    if (!earlier) this.types.push(type);
    return newObject({ target: { kind: "defined", type: earlier ?? type } });
  }

  readSpec(cell: Cell, form: "spec" | "hpy-spec", from: TranslationUnit): TypeDefinition {
    this.read.add(cell);
    const unit = (cell.variable && this.program.unitOfGlobal(cell.variable)) ?? from;
    const { type, data } = readType(this.program, unit, cell, form);
    type.bases.push(...this.#slotBases(data));
    return type;
  }

  ready(call: ApiCall, type: Value): void {
    const use = this.staticUse(type, call.frame.unit);
    if (!use) return;
    this.#registrations++;
    use.creation ??= creationAt(call);
    use.module ??= this.#module.module;
  }

  noteExport(module: ModuleDefinition, name: string | undefined, value: Value): void {
    const target = value.kind === "object" ? value.target : undefined;
    const type = target?.kind === "defined" ? target.type : this.staticUse(value, module.unit);
    if (!type || type.exportedAs !== undefined) return;
    type.module = module;
    type.exportedAs = name;
    this.#registrations++;
  }

  noteHolder(target: Expression, value: Value): void {
    if (value.kind !== "object" && !(value.kind === "address" && formOf(value.cell) === "static")) return;
    const member = target.kind === "member" ? target.path.at(-1) : undefined;
    if (member && !member.owner.builtin) this.holders.push({ holder: this.program.member(member), value });
    if (target.kind === "name" && target.symbol.kind === "variable" && target.symbol.storage === "static") {
      this.holders.push({ holder: this.program.variable(target.symbol), value });
    }
  }

  /** Registers the user's static type that a value points to, if it points to one. */
  staticUse(value: Value, from: TranslationUnit | undefined): StaticUse | undefined {
    const cell = cellAt(value);
    const variable = cell?.variable;
    if (!cell || formOf(cell) !== "static" || variable?.origin !== "user" || !variable.defined) return undefined;
    const unit = this.program.unitOfGlobal(variable) ?? from;
    if (unit && !this.#statics.has(cell)) this.#statics.set(cell, { unit });
    return this.#statics.get(cell);
  }

  /** Reads the static types that no other type has needed yet. Until set-up ends, their slots may still be assigned. */
  finishStatics(): void {
    for (const [cell, use] of this.#statics) {
      const type = this.#staticType(cell, use);
      type.creation = use.creation;
      type.module = use.module;
      type.exportedAs = use.exportedAs;
    }
  }

  #staticType(cell: Cell, use: StaticUse): TypeDefinition {
    if (use.type) return use.type;
    const { type, data } = readType(this.program, use.unit, cell, "static");
    use.type = type;
    type.bases.push(...this.#slotBases(data));
    const metaclasses = this.#references(cell.child("ob_type"), "header");
    type.metaclasses.push(...metaclasses.filter((meta) => meta.kind !== "builtin" || meta.name !== "type"));
    this.types.push(type);
    return type;
  }

  targetOf(value: Value): TypeTarget {
    if (value.kind === "object") return value.target ?? { kind: "unknown" };
    const cell = cellAt(value);
    const use = this.staticUse(value, undefined);
    if (cell && use) return { kind: "defined", type: this.#staticType(cell, use) };
    return (cell?.variable?.origin === "builtin" && builtinType(cell.variable.name)) || { kind: "unknown" };
  }

  #slotBases(data: ReadonlyMap<string, Cell>): readonly TypeReference[] {
    const [several, one] = [data.get("tp_bases"), data.get("tp_base")];
    const bases = several ? this.#references(several, "slot-tuple") : [];
    return bases.length > 0 || !one ? bases : this.#references(one, "slot");
  }

  /** The types that a cell names: none, one, or a tuple's. */
  #references({ value, stored }: Cell, route: TypeRoute): TypeReference[] {
    const node: Initializer | undefined = stored?.node;
    if (!node || isZero(value)) return [];
    const items = value.kind === "object" && value.items ? [...value.items.children] : [];
    if (items.length === 0) return [{ ...this.targetOf(value), node, route }];
    return items
      .sort(([left], [right]) => Number(left) - Number(right))
      .map(([, item]) => ({ ...this.targetOf(item.value), node: item.stored?.node ?? node, route }));
  }
}

function canEnter(fn: FunctionDefinition, caller: Activation): boolean {
  let depth = 0;
  for (let frame: Activation | undefined = caller; frame; frame = frame.caller) {
    if (frame.fn === fn || ++depth > DEPTH_LIMIT) return false;
  }
  return true;
}

function creationAt({ name, node, frame }: ApiCall): Creation | undefined {
  const through: Call[] = [];
  for (let inner: Activation | undefined = frame; inner?.call; inner = inner.caller) through.unshift(inner.call);
  return frame.fn && { api: name, call: node, function: frame.fn, through };
}

/** Whether a helper or a loop has only made the same type again. */
function sameCreation(left: TypeDefinition, right: TypeDefinition): boolean {
  const identity = (base: TypeReference | undefined): unknown => (base?.kind === "defined" ? base.type : base?.node);
  return (
    left.creation?.call === right.creation?.call &&
    left.list === right.list &&
    left.module === right.module &&
    left.name?.value === right.name?.value &&
    left.struct?.node === right.struct?.node &&
    left.bases.length === right.bases.length &&
    left.bases.every((base, index) => identity(base) === identity(right.bases[index]))
  );
}
