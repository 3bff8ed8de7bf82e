// Python source for the values that an argument should have, read from what the C checks it for and does with it.
import { apiFacts, type ConcreteType } from "../../runtime/api";
import { type Call, type CType, descendants, type Expression, withoutCasts } from "../../runtime/c";
import type { Model, TypeDefinition } from "../model";
import { boundsOf, outputPlace, type Place, resultPlace, spread, type Use, usesOf } from "./places";
import { isPlainName, quote } from "./python-text";

/** Stands for an argument of which nothing is known. The scenario tries each of its samples there. */
export const ANYTHING = "value";

export interface Values {
  /** The likeliest first. Empty if nothing is known. */
  readonly right: readonly string[];
  /** Those that pass the first check and fail a later one, such as a list with a bad item. */
  readonly wrong: readonly string[];
}

export const UNKNOWN: Values = { right: [], wrong: [] };

const MAX_VALUES = 6;
/** A bound beyond this may be a size, and would only use up the run's steps. */
const MAX_BOUND = 5000;
const NESTING = 2;

const BY_TYPE: Readonly<Partial<Record<ConcreteType, string>>> = {
  str: '"text"',
  bytes: 'b"bytes"',
  bytearray: 'bytearray(b"bytes")',
  memoryview: 'memoryview(b"bytes")',
  int: "2",
  bool: "True",
  float: "1.5",
  complex: "1.5j",
  slice: "slice(0, 2)",
  type: "Thing",
  module: "module",
  set: "{2, Thing()}",
  "any-set": "{2, Thing()}",
  frozenset: "frozenset([2, Thing()])",
  function: "callback",
  exception: 'ValueError("text")',
};

const BY_CALL: readonly (readonly [name: RegExp, source: string])[] = [
  [/^H?Py(Long_As(?!Double)|Number_(AsSsize_t|Index)|Index_Check|Object_AsFileDescriptor)|^HPy_(Index|Long)$/, "2"],
  [/^H?Py(Float_As|Number_(Float|Check))|^HPy_Float$/, "1.5"],
  [/^H?PyUnicode_(As|Compare|Read|Get|Check)/, '"text"'],
  [/^H?PyBytes_(As|AS|Size|GET|Check)|^PyObject_(GetBuffer|CheckBuffer)$/, 'b"bytes"'],
  [/^H?PyCallable_Check$|^PyObject_(Call(?!Method)|Vectorcall$)|^HPy_Call(TupleDict)?$/, "Thing()"],
];

const CHECKS_TYPE = /^(PyObject_(TypeCheck|IsInstance)|Py_IS_TYPE|HPy_TypeCheck)$/;
const ITERATES =
  /^(PyObject_(GetIter|Length|Size)|PySequence_(Fast|Tuple|List|Size|Length|Check|GetItem)|HPy_(Length|GetItem_i))$/;
const CONVERTS = /^(PyObject_GetIter|PySequence_(Fast|Tuple|List))$/;
const GIVES_ITEM = /^(Py(List|Tuple|Sequence|Sequence_Fast)_(GetItem(Ref)?|GET_ITEM|ITEM)|PyIter_Next|HPy_GetItem_i)$/;
const GIVES_KEYED = /^(Py(Dict|Mapping)_GetItemString(Ref)?|HPy_GetItem_s)$/;
const GIVES_ATTRIBUTE = /^(PyObject_GetAttrString|HPy_GetAttr_s|PyObject_CallMethod)$/;
const GIVES_NUMBER = /^H?Py(Long_As|Number_AsSsize_t)/;
const GIVES_TEXT = /^H?PyUnicode_AsUTF8/;
const COMPARES_TEXT = /^(strn?(case)?cmp|PyUnicode_(CompareWithASCIIString|EqualToUTF8))$/;

export class ValueReader {
  /** A parser may write over the variable that it reads. */
  readonly #unpacking = new Set<Call>();

  constructor(
    private readonly model: Model,
    /** Python for a new instance, if one may be used here. */
    private readonly instanceOf: (type: TypeDefinition) => string | undefined,
    /** What suits an argument that is itself taken apart by a format, as the state of `__setstate__` is. */
    private readonly unpacked: (use: Use) => readonly string[],
  ) {}

  /** Values for a C integer, beyond the usual 2. */
  numbers(place: Place): string[] {
    const bounds = boundsOf(this.model, spread(this.model, place));
    return bounds
      .filter((bound) => Number.isInteger(bound) && Math.abs(bound) <= MAX_BOUND)
      .map(String)
      .slice(0, MAX_VALUES);
  }

  /** The words that a C string is compared with. */
  words(place: Place): string[] {
    return wordsIn(usesOf(this.model, spread(this.model, place)));
  }

  object(place: Place, nesting: number = NESTING): Values {
    const places = spread(this.model, place);
    const uses = usesOf(this.model, places);
    const containers =
      nesting > 0 ? [this.#sequence(uses, nesting), this.#mapping(uses, nesting), this.#record(uses, nesting)] : [];
    const right = [
      ...uses.flatMap((use) => this.#unpack(use)),
      ...this.#instances(places, uses),
      ...wordsIn(uses),
      ...containers.flatMap((values) => values.right),
      ...uses.flatMap((use) => this.#scalars(use)),
    ];
    return { right: [...new Set(right)].slice(0, MAX_VALUES), wrong: containers.flatMap((values) => values.wrong) };
  }

  /** For the type that `O!` or a check names. */
  ofType(type: Expression | undefined): string | undefined {
    for (const node of type ? descendants(type) : []) {
      const holder = node.kind === "member" ? node.path.at(-1) : node.kind === "name" ? node.symbol : undefined;
      const [own] = holder && ("owner" in holder || holder.kind === "variable") ? this.model.typesIn(holder) : [];
      if (own) return this.instanceOf(own);
      const builtin = /^(?:Py|h_)(\w+?)_?Type$/.exec(holder?.name ?? "")?.[1]?.toLowerCase();
      if (builtin) return BUILTINS[builtin] ?? BY_TYPE[builtin as ConcreteType];
    }
    return undefined;
  }

  #unpack(use: Use): readonly string[] {
    if (use.index !== 0 || this.#unpacking.has(use.call)) return [];
    this.#unpacking.add(use.call);
    const values = this.unpacked(use);
    this.#unpacking.delete(use.call);
    return values;
  }

  #instances(places: readonly Place[], uses: readonly Use[]): string[] {
    const { types, program } = this.model;
    const casts = places.flatMap(({ fn, matches }) =>
      program.nodesOf(fn).flatMap((node) => (node.kind === "cast" && matches(node.operand) ? [node.type] : [])),
    );
    const isCastTo = ({ struct }: TypeDefinition, cast: CType): boolean =>
      cast.kind === "pointer" && cast.target.kind === "record" && cast.target.record === struct?.record;
    const cast = types.filter(
      (type) =>
        casts.some((each) => isCastTo(type, each)) ||
        uses.some(({ name }) => name === type.helpers?.asStruct.symbol.name),
    );
    return [
      ...uses.flatMap(
        ({ name, call, index }) => (CHECKS_TYPE.test(name) && this.ofType(call.arguments[index + 1])) || [],
      ),
      ...cast.flatMap((type) => this.instanceOf(type) ?? []),
    ];
  }

  #scalars(use: Use): string[] {
    const { name, index } = use;
    const type = typeWantedBy(use);
    const isSubject = index === (name.startsWith("HPy") ? 1 : 0);
    const usual =
      (type && BY_TYPE[type]) ?? (isSubject ? BY_CALL.find(([pattern]) => pattern.test(name))?.[1] : undefined);
    if (GIVES_TEXT.test(name)) return [...this.words(resultPlace(use)), '"text"'];
    return [...(usual ? [usual] : []), ...(GIVES_NUMBER.test(name) ? this.numbers(resultPlace(use)) : [])];
  }

  #sequence(uses: readonly Use[], nesting: number): Values {
    const kinds = uses.map(typeWantedBy);
    const isTuple = kinds.includes("tuple") && !kinds.includes("list");
    if (
      !isTuple &&
      !kinds.includes("list") &&
      !kinds.includes("fast-sequence") &&
      !uses.some(({ name }) => ITERATES.test(name))
    )
      return UNKNOWN;
    const following = (pattern: RegExp, from: readonly Use[]): Use[] => from.filter(({ name }) => pattern.test(name));
    const derived = following(CONVERTS, uses).flatMap((use) =>
      usesOf(this.model, spread(this.model, resultPlace(use))),
    );
    const item = this.#held(following(GIVES_ITEM, [...uses, ...derived]).map(resultPlace), nesting);
    const written = (...items: readonly string[]): string =>
      isTuple ? `(${items.join(", ")})` : `[${items.join(", ")}]`;
    return { right: [written(item, item, item), written(item, item), written()], wrong: [written(item, "None", item)] };
  }

  #mapping(uses: readonly Use[], nesting: number): Values {
    const entries = this.#named(uses, GIVES_KEYED, nesting);
    if (entries.length === 0 && !uses.map(typeWantedBy).includes("dict")) return UNKNOWN;
    const walk = uses.find(({ name }) => name === "PyDict_Next");
    if (entries.length === 0)
      entries.push(["text", this.#held(walk ? [outputPlace(walk.fn, walk.call.arguments[3])] : [], nesting)]);
    return variantsOf(entries, (all) => `{${all.map(([key, value]) => `${quote(key)}: ${value}`).join(", ")}}`);
  }

  #record(uses: readonly Use[], nesting: number): Values {
    const entries = this.#named(uses, GIVES_ATTRIBUTE, nesting).filter(
      ([name]) => isPlainName(name) && !name.startsWith("__"),
    );
    if (entries.length === 0) return UNKNOWN;
    return variantsOf(entries, (all) => `Thing(${all.map(([name, value]) => `${name}=${value}`).join(", ")})`);
  }

  /** The keys or attributes that the C asks for by name, each with a value that suits it. */
  #named(uses: readonly Use[], gives: RegExp, nesting: number): Entry[] {
    const entries = new Map<string, string>();
    for (const use of uses.filter(({ name }) => gives.test(name))) {
      const key = textOf(use.call.arguments[use.index + 1]);
      const isCalled = use.name === "PyObject_CallMethod";
      if (key !== undefined && !entries.has(key))
        entries.set(key, isCalled ? "Thing()" : this.#held([resultPlace(use)], nesting));
    }
    return [...entries];
  }

  /** What a container should hold. */
  #held(places: readonly Place[], nesting: number): string {
    return places.flatMap((place) => this.object(place, nesting - 1).right)[0] ?? "Thing()";
  }
}

type Entry = readonly [name: string, source: string];

const BUILTINS: Readonly<Record<string, string>> = {
  list: "[Thing(), Thing(), Thing()]",
  tuple: "(Thing(), Thing(), Thing())",
  dict: '{"text": Thing()}',
  unicode: '"text"',
  long: "2",
};

/** Whole; then with each entry `None`, and with each left out. */
function variantsOf(entries: readonly Entry[], written: (entries: readonly Entry[]) => string): Values {
  const wrong = entries
    .slice(0, MAX_VALUES)
    .flatMap(([name], at) => [entries.with(at, [name, "None"]), entries.toSpliced(at, 1)]);
  return { right: [written(entries)], wrong: wrong.map(written) };
}

function typeWantedBy({ name, index }: Use): ConcreteType | undefined {
  const facts = apiFacts(name);
  return facts?.tests ?? facts?.expects.find(({ argument }) => argument === index)?.type;
}

export function textOf(expression: Expression | undefined): string | undefined {
  const inner = expression && withoutCasts(expression);
  return inner?.kind === "string" ? inner.text : undefined;
}

function wordsIn(uses: readonly Use[]): string[] {
  const words = uses.flatMap(({ name, call }) =>
    COMPARES_TEXT.test(name) ? call.arguments.flatMap((each) => textOf(each) ?? []) : [],
  );
  return [...new Set(words)].slice(0, MAX_VALUES).map(quote);
}
