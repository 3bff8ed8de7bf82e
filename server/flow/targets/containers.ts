// Which lists and dicts only one thread can change.
import { apiConstant, apiFacts } from "../../../runtime/api";
import {
  type Call,
  type Expression,
  type Initializer,
  isNullConstant,
  type Node,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Model } from "../../model";
import { apiCalled, Bindings, isMember, type Place, type Site, variableOf } from "../bindings";
import { phasesOf } from "./phases";

/** They give a container that nobody else has. */
const MAKERS =
  /^(?:Py(?:List|Dict|Cell)_New|_PyDict_NewPresized|PySequence_List|PyList_GetSlice|PyDict_Copy|Py(?:Dict|Mapping)_(?:Keys|Values|Items)|PyObject_Dir|PyUnicode_R?Split(?:lines)?|Py_BuildValue)$/;
const GROWS = /^PyList_(?:Append|Insert|Extend|Sort|Reverse|SET_ITEM)$/;
const TAKES_ARGUMENTS = /^tp_(?:new|init|call)$/;

export class Containers {
  readonly #bindings: Bindings;
  readonly #open = new Set<unknown>();
  /** The tuples and keyword dicts that Python makes for one call. */
  readonly #callArguments = new Set<Variable | undefined>();

  constructor(readonly model: Model) {
    this.#bindings = Bindings.of(model);
    const varargs = apiConstant("3.13", "METH_VARARGS") ?? 0;
    for (const { methods, slots } of [...model.types, ...model.modules]) {
      const taking = [
        ...methods.filter(({ convention }) => (convention?.value ?? 0) & varargs),
        ...slots.filter(({ name }) => TAKES_ARGUMENTS.test(name)),
      ];
      for (const { definition } of taking)
        for (const each of definition?.parameters.slice(1, 3) ?? []) this.#callArguments.add(each);
    }
  }

  /** Whether no other thread can change it while `at` runs. */
  isSafe({ node, fn }: Site<Initializer>, at: Node): boolean {
    if (node.kind === "list" || this.#open.has(node)) return true;
    this.#open.add(node);
    try {
      const value = withoutCasts(node);
      if (isNullConstant(value)) return true;
      if (value.kind === "assignment") return this.isSafe({ node: value.value, fn }, at);
      if (value.kind === "conditional")
        return [value.whenTrue ?? value.condition, value.whenFalse].every((arm) => this.isSafe({ node: arm, fn }, at));
      if (value.kind === "call") return this.#givesSafe({ node: value, fn });
      const variable = variableOf(value);
      if (variable && variable.storage !== "static") return this.#holdsSafe(variable, { node: at, fn });
      const place = this.internalPlace(value);
      return place !== undefined && !this.#changesInUse(place);
    } finally {
      this.#open.delete(node);
    }
  }

  /** The global or member that holds the container, if the extension made it and never shows it to Python. */
  internalPlace(node: Expression): Place | undefined {
    const bindings = this.#bindings;
    const variable = variableOf(node);
    const [only, another] = variable?.storage === "automatic" ? bindings.valuesOf(variable) : [];
    const value = withoutCasts(only && !another && only.node.kind !== "list" ? only.node : node);
    const place = value.kind === "name" || value.kind === "member" ? bindings.placeOf(value) : undefined;
    if (!place || (isMember(place) ? place.owner.builtin : place.storage !== "static")) return undefined;
    const isExported = this.model.types.some(({ members }) =>
      members.some(({ field }) => field?.path.at(-1) === place),
    );
    const values = bindings.valuesOf(place);
    const isMade = values.length > 0 && values.every((each) => this.#isMadeHere(each));
    return isMade && !isExported && !bindings.usesOf(place).some((use) => this.#shows(use)) ? place : undefined;
  }

  #isMadeHere({ node, fn }: Site<Initializer>): boolean {
    const value = node.kind === "list" ? undefined : withoutCasts(node);
    const local = variableOf(value);
    if (local?.storage === "automatic")
      return this.#bindings
        .valuesOf(local)
        .every((each) => variableOf(each.node) === undefined && this.#isMadeHere(each));
    return (
      value !== undefined && (isNullConstant(value) || (value.kind === "call" && this.#givesSafe({ node: value, fn })))
    );
  }

  #givesSafe(site: Site<Call>): boolean {
    const name = apiCalled(site.node);
    const [first] = site.node.arguments;
    if (MAKERS.test(name) || apiFacts(name)?.resultType === "tuple") return true;
    // These give their argument back.
    if (first && /^PySequence_Fast$|^Py_X?NewRef$/.test(name))
      return this.isSafe({ node: first, fn: site.fn }, site.node);
    const helper = this.#bindings.definitionCalled(site);
    return helper !== undefined && this.#bindings.resultsOf(helper).every((result) => this.isSafe(result, result.node));
  }

  #holdsSafe(variable: Variable, at: Site<Node>): boolean {
    if (this.#callArguments.has(variable)) return true;
    const bindings = this.#bindings;
    const uses = bindings.usesOf(variable);
    if (
      uses.some((use) => this.#isTestedAsTuple(use)) &&
      !uses.some((use) => /^PyList_Check/.test(apiCalled(bindings.userOf(use))))
    )
      return true;
    const given = bindings.argumentsOf(variable);
    const values = bindings.valuesOf(variable);
    const isFromPython =
      variable.storage === "parameter" && (given.length === 0 || phasesOf(this.model).afterImport.entries.has(at.fn));
    const isReplaced = values.some(({ node }) => bindings.precedes(at.fn, node, at.node));
    const isFilledIn = uses.some(
      (use) =>
        bindings.userOf(use)?.kind === "address" &&
        !/^Py_(?:CLEAR|X?SETREF)$/.test(apiCalled(bindings.ancestorsOf(use).find(({ kind }) => kind === "call"))),
    );
    if ((isFromPython || isFilledIn) && !isReplaced) return false;
    const loops = bindings.ancestorsOf(at).filter(({ kind }) => kind === "for" || kind === "while" || kind === "do");
    const comesFirst = (use: Site): boolean =>
      bindings.precedes(at.fn, use.node, at.node) ||
      bindings
        .ancestorsOf(use)
        .some((outer) => loops.includes(outer) && !values.some((value) => bindings.ancestorsOf(value).includes(outer)));
    return (
      values.every((value) => this.isSafe(value, value.node)) &&
      (isReplaced || given.every((argument) => this.isSafe(argument, argument.call))) &&
      !uses.some((use) => comesFirst(use) && this.#publishes(use))
    );
  }

  /** `PyTuple_Check(x)`, or `O!` with the tuple type. */
  #isTestedAsTuple(use: Site): boolean {
    const [user, call] = this.#bindings.ancestorsOf(use).filter(({ kind }) => kind !== "cast");
    if (user?.kind !== "address" || call?.kind !== "call") return apiFacts(apiCalled(user))?.tests === "tuple";
    const before = call.arguments[call.arguments.indexOf(user) - 1];
    return before !== undefined && textOf(before) === "&PyTuple_Type";
  }

  /** Whether a use hands the container to something that other threads can reach. */
  #publishes(use: Site): boolean {
    const user = this.#bindings.userOf(use);
    if (user?.kind === "assignment")
      return withoutCasts(user.value) === use.node && variableOf(user.target)?.storage !== "automatic";
    if (user?.kind !== "call") return false;
    const index = user.arguments.findIndex((argument) => withoutCasts(argument) === use.node);
    const facts = apiFacts(apiCalled(user));
    if (!facts || index < 1) return false;
    if (/^PyObject_Call/.test(facts.name)) return true;
    const [keeper] = user.arguments;
    const isKept = [...facts.retains, ...facts.steals, ...facts.stealsOnSuccess].includes(index);
    return (
      isKept &&
      !(keeper && /^Py(?:List|Dict|Tuple)_/.test(facts.name) && this.isSafe({ node: keeper, fn: use.fn }, user))
    );
  }

  /** Whether a use of a global or member lets Python have its container. */
  #shows(use: Site): boolean {
    const user = this.#bindings.userOf(use);
    return (
      user?.kind === "return" ||
      /^Py_X?(?:INCREF|NewRef)$|^Py_BuildValue$|^PyTuple_Pack$/.test(apiCalled(user)) ||
      this.#publishes(use)
    );
  }

  #changesInUse(place: Place): boolean {
    const { afterImport, inUse } = phasesOf(this.model);
    const live = isMember(place) ? inUse : afterImport;
    return this.#bindings.usesOf(place).some((use) => {
      const user = live.functions.has(use.fn) ? this.#bindings.userOf(use) : undefined;
      if (user?.kind !== "call") return user !== undefined && /^(?:address|assignment|declaration)$/.test(user.kind);
      const facts = apiFacts(apiCalled(user));
      return !facts || facts.changes.length > 0 || GROWS.test(facts.name) || facts.name.startsWith("PyObject_Call");
    });
  }
}
