// How C values are shown. One that names a Python object is shown as that object.
import {
  type ArrayType,
  type CType,
  type FloatType,
  type IntegerType,
  isNamed,
  type RecordType,
  sizeOf,
  typeText,
} from "../c";
import { scalarOf } from "../c/ir";
import { type Address, addressText, byteCount } from "../machine";
import { reprFloat } from "../objects";
import { asAddress, datumAt, membersOf, roomFor, scalarIn } from "./c-data";
import { showReference } from "./handles";
import type { Inspector } from "./inspector";
import { type CDatum, listed, type Part, PREVIEW, placeText, type Shown } from "./value";

type Body = Omit<Shown, "type">;

const UNINITIALISED: Body = { text: "uninitialised" };
const LONGEST_STRING = 200;

export function showC(inspector: Inspector, datum: CDatum, depth: number): Shown {
  return { ...bodyOf(inspector, datum, depth), type: typeText(datum.type).replace(" [", "[") };
}

function bodyOf(inspector: Inspector, datum: CDatum, depth: number): Body {
  const { type, address, scalar } = datum;
  if (type.kind === "unknown") return { text: "of a type that is not known" };
  if (address === undefined && scalar === undefined) return UNINITIALISED;
  if (type.kind === "array") return showArray(inspector, type, address ?? 0, depth);
  if (type.kind === "function") return showPointer(inspector, type, address ?? 0, depth);
  if (type.kind === "void") return { text: "void" };
  if (type.kind === "record" && !(type.record.builtin && scalarOf(type)))
    return showRecord(inspector, type, datum, depth);
  const value = scalarIn(inspector.memory, datum);
  if (value === undefined) return UNINITIALISED;
  switch (type.kind) {
    case "integer":
      return { text: integerText(type, BigInt(value)) };
    case "float":
      return { text: floatText(type, Number(value)) };
    case "pointer":
      return showPointer(inspector, type.target, asAddress(value), depth);
    case "record":
      return showReference(inspector, type, asAddress(value), depth) ?? showRecord(inspector, type, datum, depth);
  }
}

function integerText({ rank, plainChar }: IntegerType, value: bigint): string {
  if (rank === "bool") return String(value !== 0n);
  return plainChar ? `${value} '${escaped(Uint8Array.of(Number(value)), "'")}'` : String(value);
}

/** The fewest digits that give the same value back. */
function floatText({ size }: FloatType, value: number): string {
  for (let digits = 1; size === 4 && digits < 9 && Number.isFinite(value) && value !== 0; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return reprFloat(short);
  }
  return reprFloat(value);
}

const ESCAPES: Readonly<Record<string, string>> = { "\0": "\\0", "\t": "\\t", "\n": "\\n", "\r": "\\r", "\\": "\\\\" };

function escaped(bytes: Uint8Array, quote: string): string {
  const decoded = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const isUtf8 = !decoded.includes("\ufffd");
  const text = isUtf8 ? decoded : String.fromCharCode(...bytes);
  return Array.from(text, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (character === quote) return `\\${quote}`;
    const isPlain = isUtf8 ? !/[\p{C}\p{Zl}\p{Zp}]/u.test(character) : code >= 0x20 && code < 0x7f;
    const hex = code < 0x100 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
    return ESCAPES[character] ?? (isPlain ? character : hex);
  }).join("");
}

/** As far as its terminator, or as far as it is set. */
function stringText({ memory }: Inspector, address: Address, room: number, depth: number): string {
  const most = Math.min(room, depth > 0 ? PREVIEW.characters : LONGEST_STRING);
  const bytes = memory.peekBytes(address, most);
  let length = 0;
  while (length < most && memory.isInitialised(address + length, 1) && bytes[length] !== 0) length++;
  const text = `"${escaped(bytes.subarray(0, length), '"')}"`;
  if (length === most) return length < room ? `${text}…` : `${text} with no terminator`;
  if (memory.isInitialised(address + length, 1)) return text;
  return length === 0 ? UNINITIALISED.text : `${text}, then uninitialised`;
}

function elements(type: CType, address: Address, length: number): NonNullable<Shown["items"]> {
  const size = sizeOf(type) ?? 0;
  return { length, at: (index) => ({ name: `[${index}]`, value: datumAt(type, address + index * size) }) };
}

function showArray(
  inspector: Inspector,
  { element, length }: Pick<ArrayType, "element" | "length">,
  address: Address,
  depth: number,
): Body {
  const room = roomFor(inspector.memory, element, address);
  const items = elements(element, address, Math.min(length ?? room, room));
  if (element.kind === "integer" && element.plainChar && items.length > 0)
    return { text: stringText(inspector, address, items.length, depth), items };
  const itemText = (index: number): string => inspector.brief(items.at(index).value, depth + 1);
  return { text: `{${depth < PREVIEW.depth ? listed(items.length, itemText) : "…"}}`, items };
}

function showRecord(inspector: Inspector, { record }: RecordType, datum: CDatum, depth: number): Body {
  const members = membersOf(datum, record);
  return { text: membersText(inspector, members, depth), members: () => members };
}

export function membersText(inspector: Inspector, members: readonly Part[], depth: number): string {
  if (depth >= PREVIEW.depth) return "{…}";
  const memberText = (index: number): string => {
    const { name, value } = members[index] as Part;
    return `${name} = ${inspector.brief(value, depth + 1)}`;
  };
  return `{${listed(members.length, memberText)}}`;
}

function showPointer(inspector: Inspector, target: CType, address: Address, depth: number): Body {
  const { memory, machine, py } = inspector;
  if (address === 0) return { text: "NULL" };
  const allocation = memory.allocationAt(address);
  if (!allocation) return { text: addressText(address) };
  const { label, kind, size, freedAt } = allocation;
  if (kind === "function") return { text: machine.functionAt(address)?.name ?? label };
  if (!allocation.live) {
    const end = allocation.moved ? "moved" : kind === "stack" ? "out of scope" : "freed";
    const text = depth > 0 ? "dangling" : `dangling: ${label}, ${end}${freedAt ? ` at ${placeText(freedAt)}` : ""}`;
    return { text, isStale: true, at: freedAt };
  }
  if (isNamed(target, "HPyContext")) return { text: "the context" };

  const object = py.heap.find(memory.homeOf(address));
  if (object && (target.kind === "record" || target.kind === "void")) {
    // The pointer's own type says how the code sees the object, which may not be how it is.
    const isOwnStruct = target.kind === "record" && !target.record.builtin && roomFor(memory, target, address) > 0;
    return inspector.showObject(object, depth, isOwnStruct ? target.record : undefined);
  }
  const room = roomFor(memory, target, address);
  if (room === 0) {
    const offset = address - allocation.base;
    return { text: `→ ${offset === 0 ? "" : `offset ${offset} of `}${label} (${byteCount(size)})` };
  }
  const isText = target.kind === "integer" && target.plainChar;
  // Past a member of an object lie other members, not more elements.
  const isArray = room > 1 && !py.heap.find(memory.homeOf(allocation.base));
  if (isText) {
    const shown = showArray(inspector, { element: target, length: room }, address, depth);
    return shown.text === UNINITIALISED.text ? { ...shown, text: `→ ${shown.text}` } : shown;
  }
  const pointed = datumAt(isArray ? { kind: "array", element: target, length: room } : target, address);
  if (depth >= PREVIEW.depth) return { text: "→ …" };
  // A chain of pointers may be a loop, so each link counts as a level.
  const {
    text,
    members,
    items,
    object: named,
  } = inspector.show(pointed, target.kind === "pointer" ? depth + 1 : depth);
  if (!named && (members || items)) return { text: `→ ${text}`, members, items };
  return { text: `→ ${text}`, members: () => [{ name: "*", value: pointed }] };
}
