// Whether a type's `basicsize` is that of the struct that its code uses.
import { builtinLayout, type PythonVersion } from "../../../runtime/api";
import {
  type Initializer,
  pathOffset,
  type RecordDefinition,
  recordName,
  sameRecord,
  sizeOf,
  type TokenRange,
  textOf,
} from "../../../runtime/c";
import {
  hasStorage,
  isPureType,
  layoutOf,
  lineageOf,
  type Model,
  ownSlot,
  recordOf,
  startsWith,
  type TypeDefinition,
} from "../../model";
import { objectUses } from "./known-objects";

export interface SizeMistake {
  /** `members`: HPy refuses members on a type of size 0. `header`: there is no room for the object header. */
  readonly problem: "small" | "large" | "members" | "header";
  /** The struct that should be measured, and one of its uses. */
  readonly used: RecordDefinition | undefined;
  readonly at: TokenRange | undefined;
  /** The bytes that there are for it. */
  readonly room: number;
}

interface Evidence {
  readonly record: RecordDefinition;
  readonly at: TokenRange;
  /** How far into the struct it reaches. */
  readonly reach: number;
  /** Anything but an `_AsStruct` call, which may itself be the mistake. */
  readonly firm: boolean;
}

export function sizeMistake(model: Model, python: PythonVersion, type: TypeDefinition): SizeMistake | undefined {
  const stated = type.basicsize ? type.basicsize.value : 0;
  if (stated === undefined || stated < 0) return undefined;
  const evidence = evidenceOf(model, type);
  const largest = evidence.toSorted((left, right) => (right.record.size ?? 0) - (left.record.size ?? 0));
  const [member] = type.members;
  if (type.api === "hpy" && stated === 0 && member && !ownSlot(type, "tp_call")) {
    const at = member.offset?.node ?? member.list;
    const own = largest.find(({ record }) => startsWith(record, recordOf(member.field?.struct) ?? record));
    return isElided(type) ? undefined : { problem: "members", used: own?.record, at, room: 0 };
  }
  const room = roomOf(python, type, stated);
  if (room === undefined || (stated === 0 && isElided(type))) return undefined;

  const measured = type.struct?.record;
  const isMeasured = (record: RecordDefinition): boolean => !!measured && sameRecord(record, measured);
  const othersMeasure = (record: RecordDefinition): boolean =>
    model.types.some(({ struct, list }) => list !== type.list && struct?.record && sameRecord(struct.record, record));
  const measuredIsUsed = evidence.some(({ record }) => isMeasured(record));
  const isOwn = ({ record, firm }: Evidence): boolean => {
    if (isMeasured(record)) return true;
    if (!othersMeasure(record)) return !(measuredIsUsed && isAllocatedByHand(model, record));
    // Another type's struct is this one's too only if nothing speaks for the one that is measured.
    const inSubtype = model.subtypesOf(type).some(({ struct }) => struct?.record && sameRecord(struct.record, record));
    return !inSubtype && !measuredIsUsed && (firm || (!!measured && othersMeasure(measured)));
  };
  // Items may lie past `basicsize`, and so may a last member that stands for the first of them.
  const isItem = ({ record }: Evidence): boolean =>
    !!type.itemsize?.value && isMeasured(record) && room >= (record.members?.at(-1)?.offset ?? 0);
  const short = largest.find((use) => use.reach > room && isOwn(use) && !isItem(use));
  if (short) {
    return { problem: "small", used: short.record, at: short.at, room };
  }
  const header = isPureType(type) ? 0 : (builtinLayout(python, "object")?.basicsize ?? 0);
  if (stated > 0 && stated < header && !measured)
    return { problem: "header", used: largest[0]?.record, at: largest[0]?.at, room };

  // Too large is harmless, so it counts only as a plain slip: the struct of another type, which this one never uses.
  const [used] = largest;
  if (!used || !measured || measuredIsUsed || !othersMeasure(measured) || othersMeasure(used.record)) return undefined;
  const related = startsWith(measured, used.record) || startsWith(used.record, measured);
  const differs = used.record.size !== undefined && used.record.size !== room;
  if (!differs || related) return undefined;
  return { problem: (used.record.size ?? 0) > room ? "small" : "large", used: used.record, at: used.at, room };
}

/** A snippet's spec may leave out what it is not about. */
function isElided({ unit, basicsize, list }: TypeDefinition): boolean {
  return unit.snippet && !basicsize && (!list || /\.\.\.|…/.test(rawText(list)));
}

function rawText({ first, last }: Initializer): string {
  return first.spelling.file.text.slice(first.spelling.start, last.spelling.end);
}

/** The bytes from where the type's code puts its struct to the end of the instance. */
function roomOf(python: PythonVersion, type: TypeDefinition, stated: number): number | undefined {
  if (stated > 0) return stated;
  if (!isPureType(type))
    return lineageOf(python, type).root.kind === "builtin" ? layoutOf(type, python)?.layout.basicsize : undefined;
  const { ancestors, root } = lineageOf(python, type);
  const stored = ancestors.find(hasStorage);
  if (stored) return stored.basicsize?.value;
  return root.kind === "builtin" ? 0 : undefined;
}

/** Where a last member that is an array starts: its items may lie past `basicsize`. */
function itemsOffset(record: RecordDefinition): number {
  const last = record.members?.at(-1);
  return (last?.type.kind === "array" ? last.offset : record.size) ?? 0;
}

function evidenceOf(model: Model, type: TypeDefinition): readonly Evidence[] {
  const inCode = (model.shared(objectUses).structs.get(type) ?? []).flatMap(
    ({ record, node, how, conditional }): Evidence[] => {
      if (conditional && how === "access") return [];
      if (node.kind !== "member") return [{ record, at: node, reach: itemsOffset(record), firm: how === "allocation" }];
      const [offset, member] = [pathOffset(node.path), node.path.at(-1)];
      // The items of a last array are counted from its start, and a bit-field takes less than its type.
      const size = member?.bitField
        ? 1
        : member === record.members?.at(-1) && node.type.kind === "array"
          ? 0
          : sizeOf(node.type);
      return [{ record, at: node, reach: offset === undefined ? 0 : offset + (size ?? 0), firm: true }];
    },
  );
  const inMembers = type.members.flatMap(({ field, offset }): Evidence[] => {
    const [record, member] = [recordOf(field?.struct), field?.path.at(-1)];
    if (!record || record.builtin || !member || offset?.value === undefined) return [];
    const size = member.type.kind === "array" ? 0 : (sizeOf(member.type) ?? 0);
    return [{ record, at: offset.node, reach: offset.value + size, firm: true }];
  });
  const shape = type.shape?.node;
  const named = shape && /^SHAPE\(\s*(\w+)\s*\)$/.exec(textOf(shape))?.[1];
  const inShape = [...inCode, ...inMembers].filter(({ record }) => recordName(record) === named);
  return [...inCode, ...inMembers, ...inShape.map((use) => ({ ...use, firm: true }))];
}

/** Whether some function sizes a block by the struct, or a variable is one: then instances may outgrow `basicsize`. */
function isAllocatedByHand({ program }: Model, record: RecordDefinition): boolean {
  const isIt = (other: RecordDefinition | undefined): boolean => !!other && sameRecord(other, record);
  return (
    program.units.some(({ globals }) => globals.some(({ type }) => isIt(recordOf(type)))) ||
    program.functions.some((fn) =>
      program.nodesOf(fn).some((node) => {
        if (node.kind === "offsetof") return isIt(recordOf(node.typeName.type));
        return node.kind === "sizeof" && isIt(recordOf(node.measured.type));
      }),
    )
  );
}
