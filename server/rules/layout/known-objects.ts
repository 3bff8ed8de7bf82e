// Follows the objects whose type is certain (`self`, a new instance, a checked argument) to where a struct is laid over them.
import {
  type Call,
  type CType,
  calleeOf,
  childrenOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  isEvaluated,
  isNamed,
  isNullConstant,
  type MemberAccess,
  macrosOf,
  type Node,
  pointee,
  type RecordDefinition,
  type Statement,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import {
  append,
  type Contents,
  evaluatedNodes,
  isGenerated,
  isPureType,
  METH_CLASS,
  METH_STATIC,
  type Model,
  nodesOfKind,
  perDefinition,
  recordOf,
  SHAPES,
  type Shape,
  type StructHelpers,
  type TypeDefinition,
} from "../../model";

/** `exact`: it cannot be of a subtype. */
export type Known =
  | { readonly kind: "instance" | "class"; readonly type: TypeDefinition; readonly exact: boolean }
  | { readonly kind: "builtin"; readonly name: string; readonly exact: boolean }
  /** A pointer to where the instance's struct starts. */
  | { readonly kind: "struct"; readonly type: TypeDefinition };

interface Place {
  readonly function: FunctionDefinition;
  /** The calls of helpers that lead to `function`, outermost first. */
  readonly through: readonly Call[];
  /** It runs only under some condition. */
  readonly conditional: boolean;
}

export interface Conversion extends Place {
  readonly call: Call;
  readonly object: Known;
  readonly shape: Shape;
  /** Undefined for a bare `_HPy_AsStruct_Object` and its like. */
  readonly helpers: StructHelpers | undefined;
  /** What is known of the function's other variables at that point. */
  readonly nearby: Bindings;
}

/** A struct that a type's own code takes its instances to be. */
export interface StructUse extends Place {
  readonly type: TypeDefinition;
  readonly record: RecordDefinition;
  readonly node: Call | MemberAccess;
  readonly how: "conversion" | "access" | "allocation";
}

export interface ObjectUses {
  readonly conversions: readonly Conversion[];
  readonly structs: ReadonlyMap<TypeDefinition, readonly StructUse[]>;
}

type Bindings = ReadonlyMap<Variable, Known>;

/** Helpers nested deeper than this are not followed. */
const DEPTH_LIMIT = 4;
/** Slots whose first parameter need not be an instance. Either operand of a number slot may be the one. */
const WITHOUT_SELF =
  /^(tp_(new|alloc|vectorcall|free)|nb_(?!inplace_|absolute|bool|float|index|int$|invert|negative|positive))/;
const SHAPE_CONVERSIONS = new Map(SHAPES.map((shape) => [`_HPy_AsStruct_${shape}`, shape]));
const TYPE_TEST = /Check(Exact)?$|^Py_IS_TYPE$|IsInstance$|IsSubtype$/;
const BUILTIN_RESULTS: readonly (readonly [RegExp, string])[] = [
  [/^HPyLong_From/, "int"],
  [/^HPyFloat_From/, "float"],
  [/^HPyBool_From/, "bool"],
  [/^HPyUnicode_(From|Decode)/, "str"],
  [/^HPyBytes_From/, "bytes"],
  [/^HPyList(_New|Builder_Build)$/, "list"],
  [/^HPyTuple(_Pack|_FromArray|Builder_Build)$/, "tuple"],
  [/^HPyDict_New$/, "dict"],
];
const BUILTIN_TESTS: ReadonlyMap<string, string> = new Map([
  ["HPyUnicode_Check", "str"],
  ["HPyList_Check", "list"],
  ["HPyTuple_Check", "tuple"],
]);

export function objectUses(model: Model): ObjectUses {
  const walker = new Walker(model);
  for (const type of model.types.filter(({ form }) => form !== "implied")) walker.enterType(type);
  for (const module of model.modules.filter(({ api }) => api === "hpy")) {
    for (const { definition, api } of [...module.methods, ...module.slots.filter(({ name }) => name === "mod_exec")]) {
      if (definition && api === "hpy") walker.enter(definition, 1, { kind: "builtin", name: "module", exact: true });
    }
  }
  for (const fn of model.program.functions.filter(converts)) walker.enter(fn, 0, undefined);
  return walker;
}

const converts = perDefinition(
  (fn) => !isGenerated(fn) && nodesOfKind(fn, "call").some((call) => /_AsStruct/.test(calleeOf(call)?.name ?? "")),
);

const unstableVariables = perDefinition((fn) => unstableIn(fn, evaluatedNodes(fn)));
const testedParameters = perDefinition(
  (fn) => new Set(fn.parameters.filter((parameter) => isTested(parameter, evaluatedNodes(fn)))),
);

function variableOf(expression: Expression | undefined): Variable | undefined {
  const inner = expression && withoutCasts(expression);
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

function isEmpty(value: Initializer): boolean {
  return value.kind === "list" || isNullConstant(value) || macrosOf(value.first)[0]?.macro.name === "HPy_NULL";
}

function leaves(statement: Statement | undefined): boolean {
  if (statement?.kind === "block") return leaves(statement.statements.at(-1));
  return statement?.kind === "return" || statement?.kind === "goto";
}

function readsOwnData(node: Node): boolean {
  if (node.kind === "member" && node.arrow && !node.path[0]?.owner.builtin) return true;
  return childrenOf(node).some(readsOwnData);
}

/** The variables that get a second value, or whose address is taken: nothing is known of those. */
function unstableIn(fn: FunctionDefinition, nodes: readonly Node[]): ReadonlySet<Variable> {
  const [given, unstable] = [new Set<unknown>(fn.parameters), new Set<Variable>()];
  for (const node of nodes) {
    for (const { symbol, initializer } of node.kind === "declaration" ? node.declarators : []) {
      if (initializer && !isEmpty(initializer)) given.add(symbol);
    }
    const changed = node.kind === "address" || node.kind === "increment" ? variableOf(node.operand) : undefined;
    if (changed) unstable.add(changed);
    const target = node.kind === "assignment" && !isEmpty(node.value) ? variableOf(node.target) : undefined;
    if (target && given.has(target)) unstable.add(target);
    if (target) given.add(target);
  }
  return unstable;
}

interface Frame {
  readonly fn: FunctionDefinition;
  readonly through: readonly Call[];
  readonly unstable: ReadonlySet<Variable>;
  readonly values: Map<Variable, Known>;
  /** The variables that hold the result of a type check. */
  readonly tests: Map<Variable, Call>;
}

class Walker implements ObjectUses {
  readonly conversions: Conversion[] = [];
  readonly structs = new Map<TypeDefinition, StructUse[]>();
  readonly #helpers: ReadonlyMap<unknown, StructHelpers>;
  readonly #visited = new Map<FunctionDefinition, Set<string>>();

  constructor(readonly model: Model) {
    this.#helpers = new Map(model.helpers.map((helpers) => [helpers.asStruct.symbol, helpers]));
  }

  enterType(type: TypeDefinition): void {
    const enter = (definition: FunctionDefinition | undefined, api: string, kind: "instance" | "class"): void => {
      if (definition) this.enter(definition, api === "hpy" ? 1 : 0, { kind, type, exact: false });
    };
    const { slots, methods, getsets }: Contents = type;
    for (const { name, api, definition } of slots) {
      if (api === "hpy" && (name === "tp_traverse" || name === "tp_destroy")) {
        if (definition) this.enter(definition, 0, { kind: "struct", type });
      } else if (name === "tp_new") enter(definition, api, "class");
      else if (!WITHOUT_SELF.test(name)) enter(definition, api, "instance");
    }
    for (const { api, convention, definition } of methods) {
      const flags = api === "capi" ? (convention?.value ?? METH_STATIC) : 0;
      if (!(flags & METH_STATIC)) enter(definition, api, flags & METH_CLASS ? "class" : "instance");
    }
    for (const { api, getter, setter } of getsets) {
      for (const accessor of [getter, setter]) enter(accessor?.definition, api, "instance");
    }
  }

  enter(fn: FunctionDefinition, position: number, known: Known | undefined): void {
    const values = fn.parameters.map((_, index) => (index === position ? known : undefined));
    this.#call(fn, values, [], false);
  }

  #call(
    fn: FunctionDefinition,
    values: readonly (Known | undefined)[],
    through: readonly Call[],
    conditional: boolean,
  ): void {
    const identity = (known: Known | undefined): string =>
      known ? `${known.kind}:${known.kind === "builtin" ? known.name : this.model.types.indexOf(known.type)}` : "";
    const key = `${conditional} ${values.map(identity)}`;
    const seen = this.#visited.get(fn) ?? new Set();
    if (seen.has(key) || fn.errors.length > 0) return;
    this.#visited.set(fn, seen.add(key));
    const frame: Frame = { fn, through, unstable: unstableVariables(fn), values: new Map(), tests: new Map() };
    fn.parameters.forEach((parameter, index) => {
      const known = values[index];
      // Code that asks what an object is may go on to treat it as something more specific.
      if (known && !testedParameters(fn).has(parameter)) this.#bind(frame, parameter, known);
    });
    this.#walk(fn.body, frame, new Map(), conditional);
  }

  #bind(frame: Frame, variable: Variable, known: Known | undefined): void {
    if (known && !frame.unstable.has(variable) && variable.storage !== "static") frame.values.set(variable, known);
  }

  #assign(frame: Frame, variable: Variable, value: Expression, checked: Bindings): void {
    this.#bind(frame, variable, this.#known(value, frame, checked));
    if (value.kind === "call" && !frame.unstable.has(variable)) frame.tests.set(variable, value);
  }

  #walk(node: Node, frame: Frame, checked: Bindings, conditional: boolean): void {
    if (node.kind === "name" || node.kind === "integer" || !isEvaluated(node)) return;
    if (node.kind === "block") {
      let facts = checked;
      let guarded = conditional;
      for (const statement of node.statements) {
        if (statement.kind === "label" || statement.kind === "case") facts = checked;
        this.#walk(statement, frame, facts, guarded);
        if (statement.kind === "if" && leaves(statement.whenTrue)) {
          facts = this.#given(statement.condition, false, frame, facts);
          // A test of the object's own data may tell which subtype it is; a test for a failure cannot.
          guarded ||= readsOwnData(statement.condition);
        }
      }
    } else if (node.kind === "if" || node.kind === "conditional") {
      this.#walk(node.condition, frame, checked, conditional);
      if (node.whenTrue) this.#walk(node.whenTrue, frame, this.#given(node.condition, true, frame, checked), true);
      if (node.whenFalse) this.#walk(node.whenFalse, frame, this.#given(node.condition, false, frame, checked), true);
    } else if (node.kind === "declaration") {
      for (const { symbol, initializer } of node.declarators) {
        if (initializer) this.#walk(initializer, frame, checked, conditional);
        if (symbol.kind === "variable" && initializer && initializer.kind !== "list") {
          this.#assign(frame, symbol, initializer, checked);
        }
      }
    } else {
      for (const child of childrenOf(node)) {
        const optional = node.kind === "switch" || (node.kind === "logical" && child === node.right);
        this.#walk(child, frame, checked, conditional || optional);
      }
      if (node.kind === "call" || node.kind === "member" || node.kind === "assignment")
        this.#note(node, frame, checked, { function: frame.fn, through: frame.through, conditional });
    }
  }

  #note(node: Node, frame: Frame, checked: Bindings, place: Place): void {
    const known = (expression: Expression | undefined) => expression && this.#known(expression, frame, checked);
    const use = (object: Known | undefined, pointer: CType, at: StructUse["node"], how: StructUse["how"]): void => {
      const record = recordOf(pointee(pointer));
      if (!object || object.kind === "builtin" || object.kind === "class" || !record?.members) return;
      if (!record.builtin) this.#noteUse(object.type, record, at, how, place);
    };
    const target = node.kind === "assignment" && !node.operator ? variableOf(node.target) : undefined;
    if (node.kind === "assignment" && target) this.#assign(frame, target, node.value, checked);
    if (node.kind === "member" && node.arrow) {
      const object = known(node.object);
      if (object?.kind === "struct" || (object?.kind === "instance" && !isPureType(object.type))) {
        use(object, node.object.type, node, "access");
      }
    }
    const callee = node.kind === "call" ? calleeOf(node) : undefined;
    if (node.kind !== "call" || !callee) return;

    const helpers = this.#helpers.get(callee);
    const shape = helpers?.shape ?? SHAPE_CONVERSIONS.get(callee.name);
    const object = shape && known(node.arguments[1]);
    if (shape && object && object.kind !== "struct") {
      this.conversions.push({
        ...place,
        call: node,
        object,
        shape,
        helpers,
        nearby: new Map([...frame.values, ...checked]),
      });
      use(object, node.type, node, "conversion");
    }
    const output = callee.name === "HPy_New" && node.arguments[2] ? withoutCasts(node.arguments[2]) : undefined;
    if (output?.kind === "address") use(known(node), output.operand.type, node, "allocation");

    const definition = this.model.program.definitionOf(callee, this.model.program.unitOf(frame.fn));
    if (!definition || isGenerated(definition) || frame.through.length >= DEPTH_LIMIT) return;
    const values = node.arguments.map(known);
    if (values.some(Boolean)) this.#call(definition, values, [...frame.through, node], place.conditional);
  }

  #noteUse(
    type: TypeDefinition,
    record: RecordDefinition,
    node: StructUse["node"],
    how: StructUse["how"],
    place: Place,
  ): void {
    const { function: fn, through, conditional } = place;
    append(this.structs, type, { function: fn, through, conditional, type, record, node, how });
  }

  /** What is known where a condition has come out this way. */
  #given(condition: Expression, truth: boolean, frame: Frame, checked: Bindings): Bindings {
    if (condition.kind === "unary" && condition.operator === "!") {
      return this.#given(condition.operand, !truth, frame, checked);
    }
    if (condition.kind === "logical" && (condition.operator === "&&") === truth) {
      return this.#given(condition.right, truth, frame, this.#given(condition.left, truth, frame, checked));
    }
    const stored = variableOf(condition);
    const earlier = stored && frame.tests.get(stored);
    if (earlier) return this.#given(earlier, truth, frame, checked);
    const subject = condition.kind === "call" && truth ? variableOf(condition.arguments[1]) : undefined;
    if (condition.kind !== "call" || !subject || frame.unstable.has(subject)) return checked;
    const [test, against] = [calleeOf(condition)?.name ?? "", condition.arguments[2]];
    const name = BUILTIN_TESTS.get(test);
    if (!name && test !== "HPy_TypeCheck") return checked;
    const type = against && this.#known(against, frame, checked);
    const facts = new Map(checked);
    // A second test says more than the first, even if it cannot be read.
    facts.delete(subject);
    if (name) facts.set(subject, { kind: "builtin", name, exact: false });
    else if (type?.kind === "class") facts.set(subject, { kind: "instance", type: type.type, exact: false });
    return facts;
  }

  #known(expression: Expression, frame: Frame, checked: Bindings): Known | undefined {
    const node = withoutCasts(expression);
    const variable = variableOf(node);
    if (variable) return checked.get(variable) ?? frame.values.get(variable) ?? this.#classIn(node);
    if (node.kind === "address") return this.#classIn(node.operand);
    if (node.kind !== "call") return undefined;
    const argument = (index: number) => node.arguments[index] && this.#known(node.arguments[index], frame, checked);
    const callee = calleeOf(node);
    const name = node.callee.kind === "member" ? node.callee.name : (callee?.name ?? "");
    if (!/^H?Py|^tp_alloc$/.test(name)) return undefined;
    if (name === "HPy_Dup" || name === "HPy_AsPyObject" || name === "HPy_FromPyObject") return argument(1);
    if (name === "HPyGlobal_Load") return node.arguments[1] && this.#classIn(node.arguments[1]);
    if (name === "HPy_Type" || name === "Py_TYPE") {
      const object = argument(node.arguments.length - 1);
      return object?.kind === "instance" ? { ...object, kind: "class" } : undefined;
    }
    if (/^(H?PyType_Generic(New|Alloc)|HPy_New|PyObject_(GC_)?New(Var)?|tp_alloc)$/.test(name)) {
      const type = argument(name.startsWith("HPy") ? 1 : 0);
      return type?.kind === "class" ? { ...type, kind: "instance" } : undefined;
    }
    if (name === "HPyType_FromSpec") {
      const [type, another] = this.model.types.filter(({ creation }) => creation?.call === node);
      return type && !another ? { kind: "class", type, exact: true } : undefined;
    }
    const builtin = BUILTIN_RESULTS.find(([pattern]) => pattern.test(name))?.[1];
    return builtin ? { kind: "builtin", name: builtin, exact: true } : undefined;
  }

  #classIn(holder: Expression): Known | undefined {
    const variable = variableOf(holder);
    if (variable?.storage !== "static" || variable.origin !== "user") return undefined;
    const [type, another] = this.model.typesIn(variable);
    return type && !another ? { kind: "class", type, exact: true } : undefined;
  }
}

/** Whether a condition looks at the variable's type. */
function isTested(variable: Variable, nodes: readonly Node[]): boolean {
  const names = (call: Call): boolean => call.arguments.some((argument) => variableOf(argument) === variable);
  const takesType = (node: Node): boolean =>
    node.kind === "call" && /^(Py_TYPE|HPy_Type)$/.test(calleeOf(node)?.name ?? "") && names(node);
  const asksType = nodes.some(takesType);
  return nodes.some((node) => {
    if (node.kind === "binary" && (node.operator === "==" || node.operator === "!=")) {
      return !isNullConstant(node.right) && descendants(node).some(takesType);
    }
    if (node.kind !== "call") return false;
    const name = calleeOf(node)?.name ?? "";
    if (asksType && /^HPy_Is$|IsSubtype$/.test(name)) return true;
    const [first, second] = node.arguments;
    const subject = first && isNamed(pointee(first.type) ?? first.type, "HPyContext") ? second : first;
    return (TYPE_TEST.test(name) || /(^|_)is_/i.test(name)) && variableOf(subject) === variable;
  });
}
