// How Python objects are shown. No `__repr__` is called, as that could run the user's code.
import type { RecordDefinition } from "../c";
import { addressText } from "../machine";
import {
  existingDict,
  type PyAny,
  PyBuiltinFunction,
  PyByteArray,
  PyBytes,
  PyComplex,
  PyDict,
  PyException,
  PyFloat,
  PyInt,
  PyList,
  PyMethod,
  PyModule,
  PyRange,
  PySequence,
  PySet,
  PyStr,
  PyType,
  reprFloat,
} from "../objects";
import { reprBytes, reprText } from "../objects/builtins/pure/repr";
import { PyFunction } from "../scenario/types/function";
import { membersText } from "./c-values";
import type { Inspector } from "./inspector";
import { listed, note, objectValue, type Part, PREVIEW, placeText, type Shown } from "./value";

const LONGEST_TEXT = 200;
/** Beyond this, turning an integer into decimal takes noticeable time. */
const LARGEST_INTEGER = 1n << 4096n;

/** The count, or why it says nothing: the object lasts as long as the interpreter. */
export function countOf(object: PyAny): number | "immortal" | "shared" {
  if (object.immortal) return "immortal";
  return object.py.heap.isPermanent(object) ? "shared" : object.refcount;
}

export function showObject(inspector: Inspector, object: PyAny, depth: number, seenAs?: RecordDefinition): Shown {
  if (!object.alive) return { text: "a freed object", type: "", isStale: true };
  const type = object.header.type?.name ?? "";
  if (!type) return { text: "an object whose `ob_type` is null", type };
  const items = itemsOf(inspector, object);
  const fields = (): Part[] => [...inspector.structs.membersOf(object, seenAs), ...attributesOf(object)];
  const builtin = builtinText(inspector, object, items, depth);
  const isSubclass = !(object instanceof PyType || object instanceof PyException) && isUserType(object.type);
  let text = builtin ?? "";
  if (builtin === undefined || isSubclass) {
    const known = fields();
    const parts = [type, builtin, known.length > 0 ? membersText(inspector, known, depth) : undefined];
    text = `<${parts.filter(Boolean).join(" ")}>`;
  }
  return { text, type, object, items, members: () => [...remarksOn(inspector, object), ...fields()] };
}

export function isUserType(type: PyType): boolean {
  return type.fromExtension || type.fromPython;
}

function remarksOn(inspector: Inspector, object: PyAny): Part[] {
  const count = countOf(object);
  const remarks = [
    { name: "[count]", value: note(String(count)) },
    ...(typeof count === "number" ? [{ name: "[owners]", value: ownersOf(inspector, object) }] : []),
    { name: "[type]", value: objectValue(object.type) },
    { name: "[address]", value: note(addressText(object.address)) },
  ];
  return remarks.map((remark) => ({ ...remark, isRemark: true }));
}

function ownersOf(inspector: Inspector, object: PyAny): Part["value"] {
  const owners = inspector.ownersOf(object).map(({ label, at }) => ({ label: label.replaceAll("`", ""), at }));
  const members = (): Part[] =>
    owners.map(({ label, at }, index) => ({
      name: String(index + 1),
      value: note(at ? `${label}, since ${placeText(at)}` : label, { at }),
    }));
  return owners.length === 0 ? note("none") : note(owners.map(({ label }) => label).join("; "), { members });
}

/** A built-in type's dictionary is filled on first use, so it is left alone. */
export function namespaceOf(object: PyAny): PyDict | undefined {
  if (object instanceof PyType) return isUserType(object) && object.mro.length > 0 ? object.dict : undefined;
  return object instanceof PyModule ? object.dict : existingDict(object);
}

function attributesOf(object: PyAny): Part[] {
  const slots = object.type.mro.filter(({ fromPython }) => fromPython).flatMap(({ objectMembers }) => objectMembers);
  const inSlots = slots.flatMap(({ name, offset }) => {
    const held = object.py.load(object.address + offset);
    return held ? [{ name, value: objectValue(held) }] : [];
  });
  return [...inSlots, ...namesIn(namespaceOf(object))];
}

/** Without the special names, which say little about the code at hand. */
export function namesIn(namespace: PyDict | undefined): Part[] {
  return (namespace?.entries() ?? []).flatMap(([key, value]) =>
    key instanceof PyStr && !/^__\w+__$/.test(key.text) ? [{ name: key.text, value: objectValue(value) }] : [],
  );
}

function itemsOf(inspector: Inspector, object: PyAny): Shown["items"] {
  if (object instanceof PySequence) {
    const at = (index: number): Part => ({
      name: `[${index}]`,
      value: inspector.objectPointerAt(object.itemAddress(index)),
    });
    return { length: object.length, at };
  }
  if (object instanceof PyDict) {
    let entries: [PyAny, PyAny][] | undefined;
    const at = (index: number): Part => {
      entries ??= object.entries();
      const [key, value] = entries[index] as [PyAny, PyAny];
      return { name: inspector.brief(objectValue(key), 1), value: objectValue(value) };
    };
    return { length: object.size, at };
  }
  if (!(object instanceof PySet)) return undefined;
  let keys: PyAny[] | undefined;
  const at = (index: number): Part => {
    keys ??= object.entries().map(({ key }) => key);
    return { name: `[${index}]`, value: objectValue(keys[index] as PyAny) };
  };
  return { length: object.size, at };
}

function builtinText(inspector: Inspector, object: PyAny, items: Shown["items"], depth: number): string | undefined {
  const { py } = object;
  const brief = (inner: PyAny): string => inspector.brief(objectValue(inner), depth + 1);
  const most = depth > 0 ? PREVIEW.characters : LONGEST_TEXT;
  const cut = (length: number): string => (length > most ? "…" : "");
  if (items) return containerText(inspector, object, items, depth);
  const singleton = (["None", "True", "False", "Ellipsis", "NotImplemented"] as const).find(
    (name) => py[name] === object,
  );
  if (singleton) return singleton;
  if (object instanceof PyInt) return integerText(object.value);
  if (object instanceof PyFloat) return reprFloat(object.value);
  if (object instanceof PyComplex) return complexText(object);
  if (object instanceof PyStr) {
    const points = Uint32Array.from({ length: Math.min(object.length, most) }, (_, at) => object.codePointAt(at));
    return reprText(points) + cut(object.length);
  }
  if (object instanceof PyBytes || object instanceof PyByteArray) {
    const text = reprBytes(py.memory.readBytes(object.data, Math.min(object.length, most))) + cut(object.length);
    return object instanceof PyBytes ? text : `bytearray(${text})`;
  }
  if (object instanceof PyRange)
    return `range(${object.start}, ${object.stop}${object.step === 1n ? "" : `, ${object.step}`})`;
  if (object instanceof PyType)
    return `<class '${object.mro.length > 0 && isUserType(object) ? object.fullName : object.name}'>`;
  if (object instanceof PyModule) return `<module '${object.name ?? "?"}'>`;
  if (object instanceof PyFunction) return `<function ${object.qualifiedName}>`;
  if (object instanceof PyBuiltinFunction) return `<built-in function ${object.name}>`;
  if (object instanceof PyMethod)
    return depth < PREVIEW.depth ? `<bound ${brief(object.func.value).replace(/^<|>$/g, "")}>` : "<bound method>";
  if (!(object instanceof PyException)) return undefined;
  const { args } = object;
  return `${object.type.shortName}(${depth < PREVIEW.depth ? listed(args.length, (index) => brief(args.at(index))) : "…"})`;
}

export function integerText(value: bigint): string {
  return value > LARGEST_INTEGER || value < -LARGEST_INTEGER
    ? `<an integer of ${value.toString(16).length * 4} bits>`
    : String(value);
}

function complexText({ value }: PyComplex): string {
  const [real, imaginary] = [value.real, value.imag].map((part) => reprFloat(part).replace(/\.0$/, ""));
  return Object.is(value.real, 0) ? `${imaginary}j` : `(${real}${imaginary?.startsWith("-") ? "" : "+"}${imaginary}j)`;
}

function containerText(inspector: Inspector, object: PyAny, items: NonNullable<Shown["items"]>, depth: number): string {
  const itemText = (index: number): string => {
    const { name, value } = items.at(index);
    return (object instanceof PyDict ? `${name}: ` : "") + inspector.brief(value, depth + 1);
  };
  const inside = depth < PREVIEW.depth || items.length === 0 ? listed(items.length, itemText) : "…";
  if (object instanceof PyList) return `[${inside}]`;
  if (object instanceof PySequence) return `(${inside}${items.length === 1 ? "," : ""})`;
  if (!(object instanceof PySet)) return `{${inside}}`;
  if (items.length === 0) return object.frozen ? "frozenset()" : "set()";
  return object.frozen ? `frozenset({${inside}})` : `{${inside}}`;
}
