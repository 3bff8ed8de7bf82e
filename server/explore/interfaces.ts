// What Python can do with a module or an instance: its calls and its attributes, each with the C behind it.
import { apiConstant } from "../../runtime/api";
import type { FunctionDefinition } from "../../runtime/c";
import { ancestorsOf, type Contents, inheritedSlot, type TypeDefinition } from "../model";
import {
  type Arguments,
  argumentsAfterSelf,
  argumentsOf,
  argumentsOfMethod,
  ofObjects,
  type Reader,
} from "./arguments";
import { UNKNOWN, type Values } from "./values";

export interface Signature extends Arguments {
  readonly name: string;
  readonly definition: FunctionDefinition | undefined;
  /** After it there may be nothing left for the others to do. */
  readonly ends?: boolean;
}

export interface Attribute {
  readonly name: string;
  /** Undefined if it cannot be set. */
  readonly values: Values | undefined;
  readonly definitions: readonly FunctionDefinition[];
}

/** `any` is an object that the slot's function is given, `index` and `name` are fixed. */
type Operand = "any" | "index" | "name";
type SlotMethod = readonly [name: string, ...operands: Operand[]];

const BINARY =
  `add subtract:sub multiply:mul true_divide:truediv floor_divide:floordiv remainder:mod power:pow lshift rshift
  and or xor matrix_multiply:matmul`.split(/\s+/);
const UNARY = "negative:neg positive:pos absolute:abs invert bool int float index".split(" ");

function numberSlots(
  rows: readonly string[],
  slots: (slot: string, name: string) => [string, SlotMethod[]][],
): [string, SlotMethod[]][] {
  return rows.map((row) => row.split(":")).flatMap(([slot = "", name = slot]) => slots(slot, name));
}

/** Those that store come before those that read. */
const SLOT_METHODS: readonly (readonly [slot: string, methods: readonly SlotMethod[]])[] = [
  ["sq_inplace_concat", [["iadd", "any"]]],
  ...numberSlots(BINARY, (slot, name) => [[`nb_inplace_${slot}`, [[`i${name}`, "any"]]]]),
  ["sq_ass_item", [["setitem", "index", "any"]]],
  ["mp_ass_subscript", [["setitem", "any", "any"]]],
  ["tp_setattro", [["setattr", "name", "any"]]],
  ["tp_descr_set", [["set", "any", "any"]]],
  ["sq_item", [["getitem", "index"]]],
  ["mp_subscript", [["getitem", "any"]]],
  ["tp_getattro", [["getattribute", "name"]]],
  ["tp_descr_get", [["get", "any"]]],
  ["sq_contains", [["contains", "any"]]],
  ["sq_length", [["len"]]],
  ["mp_length", [["len"]]],
  ["sq_concat", [["add", "any"]]],
  ["sq_repeat", [["mul", "index"]]],
  [
    "tp_richcompare",
    [
      ["eq", "any"],
      ["lt", "any"],
    ],
  ],
  ["tp_str", [["str"]]],
  ["tp_iternext", [["next"]]],
  ["nb_divmod", [["divmod", "any"]]],
  ...numberSlots(UNARY, (slot, name) => [[`nb_${slot}`, [[name]]]]),
  ...numberSlots(BINARY, (slot, name) => [
    [
      `nb_${slot}`,
      [
        [name, "any"],
        [`r${name}`, "any"],
      ],
    ],
  ]),
  ["sq_ass_item", [["delitem", "index"]]],
  ["mp_ass_subscript", [["delitem", "any"]]],
  ["tp_setattro", [["delattr", "name"]]],
];

const FIXED: Readonly<Record<string, Values>> = {
  index: { right: ["0"], wrong: [] },
  name: { right: ['"text"'], wrong: [] },
};

const ENDS =
  /^(__exit__$|__del|(close|clear|reset|release|free|destroy|dispose|stop|shutdown|cancel|finish|detach)(_|$))/;

/** Those that take something come first, since they fill what the others read. */
function inOrder(signatures: readonly Signature[]): Signature[] {
  const rank = ({ ends, lists }: Signature): number => (ends ? 2 : lists.some(({ length }) => length > 0) ? 0 : 1);
  return signatures
    .map((each) => ({ ...each, ends: ENDS.test(each.name) }))
    .sort((one, other) => rank(one) - rank(other));
}

export function functionsIn(reader: Reader, contents: readonly Contents[]): Signature[] {
  const methods = contents.flatMap((each) => each.methods);
  const own = methods.filter(({ name }, at) => methods.findIndex((other) => other.name === name) === at);
  return inOrder(
    own.flatMap((method) =>
      method.name ? [{ name: method.name, definition: method.definition, ...argumentsOfMethod(reader, method) }] : [],
    ),
  );
}

/** Those of an instance, with the slots that Python calls by a name. */
export function methodsOf(reader: Reader, type: TypeDefinition): Signature[] {
  const slots = SLOT_METHODS.flatMap(([slotName, methods]) => {
    const slot = inheritedSlot(type, slotName);
    return (slot ? methods : []).map(([name, ...operands]): Signature => {
      const inferred = argumentsAfterSelf(reader, slot?.definition, slot?.api ?? type.api, operands.length);
      const values = operands.map((operand, at) => FIXED[operand] ?? inferred[at] ?? UNKNOWN);
      return { name: `__${name}__`, definition: slot?.definition, ...ofObjects(values) };
    });
  });
  const definition = inheritedSlot(type, "tp_call")?.definition;
  const called = definition ? [{ name: "__call__", definition, ...argumentsOf(reader, definition) }] : [];
  return inOrder([...functionsIn(reader, [type, ...ancestorsOf(type)]), ...called, ...slots]);
}

export function attributesOf(reader: Reader, type: TypeDefinition): Attribute[] {
  const lineage = [type, ...ancestorsOf(type)];
  const objectKinds = ["T_OBJECT", "T_OBJECT_EX"].map((name) => apiConstant(reader.python, name));
  const members = lineage
    .flatMap((each) => each.members)
    .flatMap(({ name, kind, readonly }): Attribute[] => {
      const values = !readonly && objectKinds.includes(kind?.value) ? { right: ["Thing()"], wrong: [] } : undefined;
      return name === undefined || name.startsWith("__") ? [] : [{ name, values, definitions: [] }];
    });
  const properties = lineage
    .flatMap((each) => each.getsets)
    .flatMap(({ name, api, getter, setter }): Attribute[] => {
      const values = setter && argumentsAfterSelf(reader, setter.definition, api, 1)[0];
      const definitions = [getter, setter].flatMap((each) => each?.definition ?? []);
      return name === undefined ? [] : [{ name, values, definitions }];
    });
  return [...members, ...properties];
}

export function isMetaclass(type: TypeDefinition): boolean {
  return [type, ...ancestorsOf(type)].some(({ bases }) =>
    bases.some((base) => base.kind === "builtin" && base.name === "type"),
  );
}

/** Its `lists` have the fullest first. */
export function constructorOf(reader: Reader, type: TypeDefinition): Arguments {
  if (isMetaclass(type)) return { lists: [['"Made"', "()", "{}"]], variants: [], wrong: [] };
  const all = ["tp_init", "tp_new"]
    .flatMap((name) => inheritedSlot(type, name)?.definition ?? [])
    .map((each) => argumentsOf(reader, each));
  // A `tp_new` that ignores its arguments leaves them to `tp_init`.
  return {
    lists: [...all.flatMap(({ lists }) => lists.toReversed()), []],
    variants: all.flatMap(({ variants }) => variants),
    wrong: all.flatMap(({ wrong }) => wrong),
  };
}
