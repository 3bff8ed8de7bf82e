// The lines that use a type, or the functions of a module, in ways that Python allows and their author may not expect.
import { apiConstant, type PythonVersion } from "../../runtime/api";
import { inheritedSlot } from "../model";
import type { ArgumentList } from "./arguments";
import { isMetaclass, type Signature } from "./interfaces";
import { callTo, indented, quote, unique } from "./python-text";
import { filled, offering, poke, preparation, takesThing } from "./steps";
import type { Callables, ModuleSubject, TypeSubject } from "./subjects";
import { ANYTHING } from "./values";

/** The bodies of functions, by topic. An empty one is left out. */
export type Misuses = Readonly<Record<string, readonly string[]>>;

/** Enough to outgrow the first allocation of most containers. */
const REPEATS = 20;

const fullest = ({ lists }: Pick<Signature, "lists">): ArgumentList => lists.at(-1) ?? [];
const maker = (list: ArgumentList): string => `lambda ${ANYTHING}: [${list.join(", ")}]`;

export function pokes(owner: string, signatures: readonly Signature[]): string[] {
  return signatures.map((signature) => poke(owner, signature.name, fullest(signature)));
}

function varied(owner: string, signatures: readonly Signature[]): string[] {
  const taking = signatures.filter((signature) => fullest(signature).length > 0);
  return [
    ...taking.flatMap((signature) => [
      callTo("vary", owner, quote(signature.name), maker(fullest(signature))),
      ...signature.wrong.map((list) => poke(owner, signature.name, list)),
    ]),
    ...loop(
      REPEATS,
      pokes(
        owner,
        taking.filter(({ name, ends }) => !ends && !name.startsWith("__")),
      ),
    ),
  ];
}

export function loop(times: number, body: readonly string[]): string[] {
  return body.length > 0 ? [`for _ in range(${times}):`, ...indented(body)] : [];
}

function offers(owner: string, signatures: readonly Signature[], value: string): string[] {
  return signatures.flatMap(({ name, lists }) => {
    const list = lists.find(takesThing);
    return list ? [poke(owner, name, offering(list, value))] : [];
  });
}

/** The names of the calls that take nothing and end nothing, and so may only read. */
function readers({ all }: Callables): string[] {
  return all.filter(({ lists, ends }) => !ends && lists[0]?.length === 0).map(({ name }) => quote(name));
}

/** Replaces a value whose `__del__` looks for it. The list is dead by the time that its item's `__del__` runs. */
function watcher(owner: string, attributes: readonly string[], calls: readonly string[]): string {
  return `[Meddler(lambda: look_at(${owner}, [${attributes.join(", ")}], [${calls.join(", ")}]))]`;
}

function replacements(owner: string, { chosen }: Callables, value: string): string[] {
  return chosen.flatMap((signature) => [value, "Thing()"].flatMap((each) => offers(owner, [signature], each)));
}

export function functionMisuses(module: ModuleSubject): Misuses {
  const { all, chosen } = module;
  const calls = readers(module);
  const steps = [
    ...pokes(
      "module",
      chosen.toReversed().filter(({ ends }) => !ends),
    ),
    ...preparation("module", all, chosen),
    ...varied("module", chosen),
    ...(calls.length > 0 ? replacements("module", module, watcher("module", [], calls)) : []),
    ...pokes(
      "module",
      chosen.filter((signature) => fullest(signature).length === 0),
    ),
  ];
  return { functions: chosen.length > 0 ? steps : [] };
}

export function instanceFor({ suffix }: TypeSubject): string[] {
  return [`obj = make_${suffix}()`, "if obj is None:", "    return"];
}

export function typeMisuses(subject: TypeSubject, module: ModuleSubject, python: PythonVersion): Misuses {
  const { type, suffix, creation, all, chosen, attributes, chosenAttributes, hasLifeCycle } = subject;
  const [made = []] = creation.lists;
  const start = instanceFor(subject);
  const readable = attributes.map(({ name }) => quote(name));
  const writable = chosenAttributes.filter(({ values }) => values);
  const watching = watcher("obj", readable, readers(subject));
  const useAll = [
    `quietly(look_at, obj, [${chosenAttributes.map(({ name }) => quote(name)).join(", ")}], ["__repr__"])`,
    ...pokes("obj", chosen),
  ];
  const isSubclassed =
    type.api === "capi" &&
    !isMetaclass(type) &&
    ((type.flags?.value ?? 0) & (apiConstant(python, "Py_TPFLAGS_BASETYPE") ?? 0)) !== 0;
  const topics: Record<string, readonly string[]> = {
    arguments: [
      ...(hasLifeCycle && made.length > 0
        ? [
            callTo("vary", "type(obj)", "None", maker(made)),
            ...creation.wrong.map((list) => callTo("quietly", "type(obj)", ...filled(list))),
          ]
        : []),
      ...pokes(
        "obj",
        chosen.filter((signature) => !signature.ends && fullest(signature).length === 0),
      ),
      ...preparation("obj", all, chosen),
      ...varied("obj", chosen),
      ...(readable.length + readers(subject).length > 0 ? replacements("obj", subject, watching) : []),
      ...(chosen.length > 0
        ? [
            "quietly(gc.collect)",
            ...pokes("obj", chosen),
            ...pokes(
              "obj",
              chosen.filter(({ ends }) => ends),
            ),
          ]
        : []),
    ],
    attributes: writable.flatMap(({ name, values }) => [
      `for ${ANYTHING} in odd_values():`,
      ...indented([`quietly(setattr, obj, ${quote(name)}, ${ANYTHING})`]),
      ...unique([...(values?.wrong ?? []), watching, "Thing()"]).map(
        (value) => `quietly(setattr, obj, ${quote(name)}, ${value})`,
      ),
      ...loop(2, [`quietly(delattr, obj, ${quote(name)})`]),
    ]),
    init: inheritedSlot(type, "tp_init")?.definition
      ? [
          ...(hasLifeCycle ? [callTo("vary", "obj", '"__init__"', maker(made)), ...useAll] : []),
          "obj = quietly(type(obj).__new__, type(obj))",
          "if obj is FAILED:",
          "    return",
          ...useAll,
        ]
      : [],
    subclass:
      hasLifeCycle && isSubclassed
        ? [
            `obj = quietly(lambda: ${callTo('type("Sub", (type(obj),), {})', ...filled(made))})`,
            "if obj is FAILED:",
            "    return",
            'quietly(setattr, obj, "extra", Thing())',
            ...useAll,
          ]
        : [],
  };
  if (writable.length > 0) topics.attributes = [...(topics.attributes ?? []), ...useAll];
  const bodies = Object.entries(topics).map(([topic, body]) => [
    `${suffix}_${topic}`,
    body.length > 0 ? [...start, ...body] : [],
  ]);
  return { ...Object.fromEntries(bodies), [`${suffix}_deaths`]: hasLifeCycle ? deaths(subject, module) : [] };
}

function deaths({ suffix, all, attributes, creation }: TypeSubject, module: ModuleSubject): string[] {
  const writable = attributes.filter(({ values }) => values).map(({ name }) => quote(name));
  const [made = []] = creation.lists;
  const collecting = "Meddler(gc.collect)";
  const fillings = [
    ...writable.map((name) => `quietly(setattr, obj, ${name}, ${collecting})`),
    ...offers("obj", all, collecting),
    ...(takesThing(made) ? [callTo("quietly", "type(obj)", ...offering(made, collecting))] : []),
  ];
  return [
    "def filled():",
    ...indented([
      `obj = make_${suffix}()`,
      ...writable.map((name) => `quietly(setattr, obj, ${name}, Thing())`),
      ...offers("obj", all, "Thing()"),
      "return obj",
    ]),
    "",
    "# The instance dies while an exception is on its way up.",
    "quietly(lambda: [filled(), 1 // 0])",
    `crowd = [make_${suffix}() for _ in range(4)]`,
    ...(fillings.length > 0 ? ["for obj in crowd:", ...indented(fillings), "del obj"] : []),
    "del crowd",
    "quietly(gc.collect)",
    // They may touch what the instances' deaths touch, such as a cache.
    ...module.all.flatMap(({ name, lists }) => (lists[0]?.length === 0 ? [poke("module", name, [])] : [])),
  ];
}
