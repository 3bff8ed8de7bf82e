// The lines that use one type, or the functions of a module, as they are meant to be used.
import { ancestorsOf, inheritedSlot, type TypeDefinition } from "../model";
import type { ArgumentList } from "./arguments";
import type { Attribute, Signature } from "./interfaces";
import { attribute, callTo, indented, quote, tupleOf, unique, withoutText } from "./python-text";
import type { ModuleSubject, TypeSubject } from "./subjects";
import { ANYTHING } from "./values";

/** The slots whose results cannot be printed as they are. */
const SLOT_USES: Readonly<Record<string, string>> = {
  tp_hash: 'attempt("  hash", lambda obj: type(hash(obj)), obj)',
  tp_iter: 'attempt("  iterate", first_items, obj)',
  bf_getbuffer: 'attempt("  buffer", lambda obj: memoryview(obj).nbytes, obj)',
};
const MAX_SOURCES = 6;

const SAMPLE = new RegExp(`\\b${ANYTHING}\\b(?!=)`);

function usesSample(source: string): boolean {
  return SAMPLE.test(withoutText(source));
}

/** Gives the arguments of which nothing is known a value. */
export function filled(list: ArgumentList, value: string = "Thing()"): ArgumentList {
  return list.map((each) => (usesSample(each) ? each.replace(new RegExp(SAMPLE, "g"), value) : each));
}

/** Repeats each step that has a place for a sample, once for each. */
function sampled(steps: readonly string[], others: string): string[] {
  return unique(steps).flatMap((step) =>
    usesSample(step) ? [`for ${ANYTHING} in samples(${others}):`, ...indented([step])] : [step],
  );
}

function callsTo(owner: string, signatures: readonly Signature[]): string[] {
  return signatures.flatMap(({ name, lists, variants }) =>
    [...lists, ...variants.map((list) => filled(list))].map((list) => callTo("call", owner, quote(name), ...list)),
  );
}

/** For a script that prints nothing of the call. */
export function poke(owner: string, name: string, list: ArgumentList, value?: string): string {
  return callTo("poke", owner, quote(name), ...filled(list, value));
}

/** Calls those that are out of focus but may fill what the chosen ones work on. */
export function preparation(owner: string, all: readonly Signature[], chosen: readonly Signature[]): string[] {
  return all.flatMap((signature) => {
    const fullest = signature.lists.at(-1) ?? [];
    return chosen.includes(signature) || fullest.length === 0 || signature.name.startsWith("__del")
      ? []
      : [poke(owner, signature.name, fullest)];
  });
}

export function functionSteps({ types, chosen }: ModuleSubject, name: string): string[] {
  if (chosen.length === 0) return [];
  const steps = sampled(callsTo("module", chosen), types.length > 0 ? "*instances" : "");
  const made = types.map(({ suffix }) => `make_${suffix}()`).join(", ");
  const instances = steps.some((step) => step.includes("*instances"))
    ? [`instances = [each for each in [${made}] if each is not None]`]
    : [];
  return [...instances, `print(${quote(name)})`, ...steps];
}

/** A type that the model did not see exported may still be there, under its own name. */
export function classOf(type: TypeDefinition): string {
  return type.exportedAs ? attribute("module", type.exportedAs) : `getattr(module, ${quote(type.label)}, None)`;
}

/** The body of the function that gives a new instance, or `None`. */
export function makeSteps(subject: TypeSubject, module: ModuleSubject): string[] {
  const { type, creation } = subject;
  const positional = creation.variants.filter((list) => !list.some((each) => /^\w+=/.test(each)));
  const choices = [
    ...creation.lists.slice(0, -1),
    ...positional.map((list) => filled(list)),
    ...creation.lists.slice(-1),
  ].map((list) => {
    const tuple = tupleOf(list);
    return usesSample(tuple) ? `*[${tuple} for ${ANYTHING} in samples()]` : tuple;
  });
  const sources = sourcesOf(subject, module);
  const created = callTo("create", classOf(type), ...unique(choices));
  return [
    `return ${sources.length > 0 ? callTo("obtain", quote(type.label), ...sources, `lambda: ${created}`) : created}`,
  ];
}

/** The calls that may return an instance of a type that has no constructor, such as an iterator. */
function sourcesOf(subject: TypeSubject, module: ModuleSubject): string[] {
  const from = (owner: string, signatures: readonly Signature[]): string[] =>
    signatures
      .filter(
        ({ definition, lists }) =>
          subject.mayComeFrom(definition) && !lists.at(-1)?.includes(`make_${subject.suffix}()`),
      )
      .map(({ name, lists }) => callTo(attribute(owner, name), ...filled(lists.at(-1) ?? [])));
  const owners = module.types.filter(({ type }) => inheritedSlot(type, "tp_new"));
  const sources = [
    ...from("module", module.all),
    ...owners.flatMap(({ type, suffix, all }) => [
      ...(subject.mayComeFrom(inheritedSlot(type, "tp_iter")?.definition) ? [`iter(make_${suffix}())`] : []),
      ...from(`make_${suffix}()`, all),
    ]),
  ];
  return sources.slice(0, MAX_SOURCES).map((source) => `lambda: ${source}`);
}

function assignments(attributes: readonly Attribute[]): string[] {
  return attributes.flatMap(({ name, values }) =>
    (!values ? [] : values.right.length > 0 ? values.right : [ANYTHING]).map((value) =>
      callTo("assign", "obj", quote(name), value),
    ),
  );
}

/** The steps for an instance that the variable `obj` holds. */
export function instanceSteps(subject: TypeSubject): string[] {
  const { type, suffix, all, chosen, attributes, chosenAttributes, hasLifeCycle, creation } = subject;
  const [early, late] = [chosen.filter(({ ends }) => !ends), chosen.filter(({ ends }) => ends)];
  const steps = sampled(
    [
      ...assignments(attributes),
      ...preparation("obj", all, chosen),
      ...callsTo("obj", early),
      ...Object.entries(SLOT_USES).flatMap(([slot, use]) => (subject.chooses(slot) ? [use] : [])),
      ...chosenAttributes.map(({ name }) => callTo("read", "obj", quote(name))),
      ...callsTo("obj", late),
    ],
    "other",
  );
  const others = hasLifeCycle
    ? creation.variants.map((list) => callTo("attempt", quote(type.label), "type(obj)", ...filled(list)))
    : [];
  const weakly = ['weak = attempt("  weakref", weakref.ref, obj)', "del obj", 'attempt("  weakref", weak or callback)'];
  return [
    ...(steps.some((step) => step.includes("samples(other)")) ? [`other = make_${suffix}()`] : []),
    ...steps,
    ...unique(others),
    ...(hasLifeCycle && [type, ...ancestorsOf(type)].some((each) => each.weaklistOffset) ? weakly : []),
  ];
}

/** Whether an argument may be any object, or any callable, so that the C may keep it. */
export function takesThing(list: ArgumentList): boolean {
  return list.some((each) => each === ANYTHING || each === "Thing()");
}

export function offering(list: ArgumentList, value: string): ArgumentList {
  return filled(
    list.map((each) => (each === "Thing()" ? value : each)),
    value,
  );
}

/** Offers `obj` a value that refers back to it, by every way that it has of taking one. */
export function cycleSteps({ all, attributes, creation }: TypeSubject): string[] {
  const [fullest = []] = creation.lists;
  const offers = [
    ...attributes.flatMap(({ name, values }) =>
      values && takesThing([values.right[0] ?? ANYTHING]) ? [callTo("assign", "obj", quote(name), "friend")] : [],
    ),
    ...all.flatMap(({ name, lists }) => {
      const list = name.startsWith("__") && name !== "__setitem__" ? undefined : lists.findLast(takesThing);
      return list ? [callTo("call", "obj", quote(name), ...offering(list, "friend"))] : [];
    }),
  ];
  const made = callTo("attempt", "type(obj).__name__", "type(obj)", ...offering(fullest, "partner"));
  return [
    ...(offers.length > 0 ? ["friend = Thing(owner=obj)", ...offers] : []),
    ...(takesThing(fullest) ? ["partner = Thing()", `partner.owner = ${made}`] : []),
  ];
}
