// The lines that exercise one type, or the functions of a module.
import { apiConstant, type PythonVersion } from "../../runtime/api";
import { ancestorsOf, type Contents, inheritedSlot, type Model, type TypeDefinition } from "../model";
import { ANYTHING, type ArgumentList, argumentsOf, argumentsOfMethod } from "./arguments";
import type { Scope } from "./focus";
import { quote } from "./python-text";

export interface Subject {
  readonly model: Model;
  readonly python: PythonVersion;
  readonly scope: Scope;
}

const BINARY_SLOTS = { add: "add", subtract: "sub", multiply: "mul", true_divide: "truediv", and: "and", or: "or" };

/** A use of `obj` that reaches each slot. */
const SLOT_USES: Readonly<Record<string, readonly string[]>> = {
  tp_str: ['attempt("  str", str, obj)'],
  tp_hash: ['attempt("  hash", lambda obj: type(hash(obj)), obj)'],
  tp_iter: ['attempt("  iterate", first_items, obj)'],
  tp_richcompare: [`call(obj, "__eq__", ${ANYTHING})`, 'call(obj, "__lt__", obj)'],
  nb_bool: ['attempt("  bool", bool, obj)'],
  nb_negative: ['call(obj, "__neg__")'],
  sq_length: ['attempt("  len", len, obj)'],
  mp_length: ['attempt("  len", len, obj)'],
  sq_ass_item: ['call(obj, "__setitem__", 0, Thing())', 'call(obj, "__setitem__", 0, 2)'],
  sq_item: ['call(obj, "__getitem__", 0)'],
  sq_contains: [`call(obj, "__contains__", ${ANYTHING})`],
  mp_ass_subscript: [`call(obj, "__setitem__", ${ANYTHING}, Thing())`],
  mp_subscript: [`call(obj, "__getitem__", ${ANYTHING})`],
  bf_getbuffer: ['attempt("  buffer", lambda obj: memoryview(obj).nbytes, obj)'],
  ...Object.fromEntries(
    Object.entries(BINARY_SLOTS).map(([slot, name]) => [`nb_${slot}`, [`call(obj, "__${name}__", ${ANYTHING})`]]),
  ),
};

function taking(list: ArgumentList, ...names: readonly string[]): Signature[] {
  return names.map((name) => ({ name: `__${name}__`, lists: [list] }));
}

const SLOT_METHODS: Readonly<Record<string, readonly Signature[]>> = {
  tp_richcompare: taking([ANYTHING], "eq"),
  sq_item: taking(["0"], "getitem"),
  sq_ass_item: [...taking(["0", ANYTHING], "setitem"), ...taking(["0"], "delitem")],
  mp_subscript: taking([ANYTHING], "getitem"),
  mp_ass_subscript: [...taking([ANYTHING, ANYTHING], "setitem"), ...taking([ANYTHING], "delitem")],
  sq_length: taking([], "len"),
  mp_length: taking([], "len"),
  ...Object.fromEntries(
    Object.entries(BINARY_SLOTS).map(([slot, name]) => [`nb_${slot}`, taking([ANYTHING], name, `r${name}`)]),
  ),
};

function usesSample(source: string): boolean {
  return new RegExp(`\\b${ANYTHING}\\b`).test(source.replace(/"(?:\\.|[^"\\])*"/g, ""));
}

/** Repeats a step for each sample, if it has a place for one. */
function sampled(step: string, others: string): string[] {
  return usesSample(step) ? [`for ${ANYTHING} in samples(${others}):`, `    ${step}`] : [step];
}

function callsTo(owner: string, name: string, lists: readonly ArgumentList[]): string[] {
  return lists.map((list) => `call(${[owner, quote(name), ...list].join(", ")})`);
}

export interface Signature {
  readonly name: string;
  /** The shortest first. */
  readonly lists: readonly ArgumentList[];
}

export function signaturesOf({ model, python, scope }: Subject, contents: readonly Contents[]): Signature[] {
  return contents
    .flatMap((each) => each.methods)
    .filter((method) => scope.leadsThere(method.definition))
    .flatMap((method) => (method.name ? [{ name: method.name, lists: argumentsOfMethod(model, method, python) }] : []));
}

/** Those of an instance, with the slots that take an argument from Python. */
export function methodsOf(subject: Subject, type: TypeDefinition): Signature[] {
  const callable = inheritedSlot(type, "tp_call")?.definition;
  return [
    ...signaturesOf(subject, [type, ...ancestorsOf(type)]),
    ...(callable ? [{ name: "__call__", lists: argumentsOf(subject.model, callable) }] : []),
    ...Object.entries(SLOT_METHODS).flatMap(([slot, methods]) => (inheritedSlot(type, slot) ? methods : [])),
  ];
}

function methodCalls(subject: Subject, owner: string, contents: readonly Contents[]): string[] {
  return signaturesOf(subject, contents).flatMap(({ name, lists }) => callsTo(owner, name, lists));
}

/** `instances` is Python for some objects of the module's own types. */
export function functionSteps(subject: Subject, module: Contents, instances: string): string[] {
  return [...new Set(methodCalls(subject, "module", [module]))].flatMap((step) => sampled(step, instances));
}

function isMetaclass(type: TypeDefinition): boolean {
  return [type, ...ancestorsOf(type)].some(({ bases }) =>
    bases.some((base) => base.kind === "builtin" && base.name === "type"),
  );
}

/** The fullest first. */
export function constructorLists({ model }: Subject, type: TypeDefinition): ArgumentList[] {
  if (isMetaclass(type)) return [['"Made"', "()", "{}"]];
  const constructors = ["tp_init", "tp_new"].flatMap((name) => inheritedSlot(type, name)?.definition ?? []);
  return [...constructors.flatMap((definition) => argumentsOf(model, definition).toReversed()), []];
}

/** Python for the choices of arguments to `create`. */
export function constructorChoices(subject: Subject, type: TypeDefinition): string {
  const choices = constructorLists(subject, type).map((list) => {
    const tuple = `(${list.join(", ")}${list.length === 1 ? "," : ""})`;
    return usesSample(tuple) ? `*[${tuple} for ${ANYTHING} in samples()]` : tuple;
  });
  return [...new Set(choices)].join(", ");
}

/** Names, as Python strings. Fields are the members that hold any object, and properties have a setter. */
export function attributesOf(
  subject: Subject,
  type: TypeDefinition,
): Readonly<Record<"fields" | "properties" | "writable" | "readable", readonly string[]>> {
  const lineage = [type, ...ancestorsOf(type)];
  const objectKinds = ["T_OBJECT", "T_OBJECT_EX"].map((name) => apiConstant(subject.python, name));
  const members = lineage.flatMap((each) => each.members).filter(({ name }) => !name?.startsWith("__"));
  const getsets = lineage.flatMap((each) => each.getsets);
  const names = (rows: readonly { readonly name: string | undefined }[]): string[] =>
    rows.flatMap(({ name }) => (name === undefined ? [] : [quote(name)]));
  const fields = names(members.filter(({ kind, readonly }) => !readonly && objectKinds.includes(kind?.value)));
  const properties = names(getsets.filter(({ setter }) => setter));
  return { fields, properties, writable: [...fields, ...properties], readable: names([...members, ...getsets]) };
}

/** The steps for an instance that the variable `obj` holds. */
export function instanceSteps(subject: Subject, type: TypeDefinition): string[] {
  const lineage = [type, ...ancestorsOf(type)];
  const { fields, properties, readable } = attributesOf(subject, type);
  const callable = inheritedSlot(type, "tp_call")?.definition;
  const calls = [
    ...methodCalls(subject, "obj", lineage),
    ...(callable ? callsTo("obj", "__call__", argumentsOf(subject.model, callable)) : []),
  ];
  const steps = [
    ...fields.map((name) => `assign(obj, ${name}, Thing())`),
    ...properties.map((name) => `assign(obj, ${name}, ${ANYTHING})`),
    ...calls,
    ...Object.entries(SLOT_USES).flatMap(([slot, uses]) => (inheritedSlot(type, slot) ? uses : [])),
    ...readable.map((name) => `read(obj, ${name})`),
  ];
  const weakly = ['weak = attempt("  weakref", weakref.ref, obj)', "del obj", 'attempt("  weakref", weak or callback)'];
  return [
    ...[...new Set(steps)].flatMap((step) => sampled(step, "other")),
    ...(lineage.some((each) => each.weaklistOffset) ? weakly : []),
  ];
}

/** Offers `obj` a value that refers back to it, by every way that it has of taking one. */
export function cycleSteps(steps: readonly string[]): string[] {
  const offers = steps.map((step) => step.trim()).filter((step) => /^(assign|call)\(obj, "(?!__)/.test(step));
  const tied = offers.map((step) => step.replace(/, Thing\(\)\)$/, `, ${ANYTHING})`)).filter(usesSample);
  return tied.length === 0 ? [] : [`${ANYTHING} = Thing()`, `${ANYTHING}.owner = obj`, ...tied];
}
