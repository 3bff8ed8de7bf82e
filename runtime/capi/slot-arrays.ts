// The `PySlot` arrays that define types and modules from Python 3.15.
import { apiConstants, isFreeThreaded } from "../api";
import type { Address } from "../machine";
import type { Python } from "../objects";
import { Struct } from "./c-memory";

type Owner = "type" | "module";
/** A slot's macro without its `Py_`, and its pointer or integer. */
export type Slot = readonly [name: string, value: number];

const OPTIONAL = 1;
const MAX_NESTING = 5;
/** These had other ids, which the two kinds of definition shared. Both ids are accepted. */
const RENUMBERED: Readonly<Record<Owner, Readonly<Record<number, string>>>> = {
  module: { 84: "mod_create", 85: "mod_exec", 86: "mod_multiple_interpreters", 87: "mod_gil" },
  type: { 88: "bf_getbuffer", 89: "bf_releasebuffer", 90: "mp_ass_subscript", 91: "mp_length" },
};
const PREFIXES = { type: ["tp", "nb", "sq", "mp", "am", "bf", "slot"], module: ["mod", "slot"] };

function slotNames(py: Python, owner: Owner): Map<number, string> {
  const names = new Map(Object.entries(RENUMBERED[owner]).map(([id, name]) => [Number(id), name]));
  for (const prefix of PREFIXES[owner]) {
    for (const [macro, id] of apiConstants(py.version, `Py_${prefix}_`)) {
      if (macro !== "Py_slot_invalid") names.set(id, macro.slice("Py_".length));
    }
  }
  return names;
}

/** The slots in order, with those of nested arrays in place. */
export function readSlotArray(py: Python, owner: Owner, array: Address): Slot[] {
  const names = slotNames(py, owner);
  const slots: Slot[] = [];
  const read = (start: Address, isLegacy: boolean, depth: number): void => {
    for (let entry = start; entry !== 0; entry += py.layout.sizeOf("PySlot")) {
      const id = py.memory.readInt(entry, isLegacy ? 4 : 2, false);
      if (id === 0) return;
      const name = names.get(id);
      if (!name && !isLegacy && py.memory.readInt(entry + 2, 2, false) & OPTIONAL) continue;
      if (!name) throw py.error("SystemError", `unknown ${owner} slot ID ${id}`);
      const value = new Struct(py, "PySlot", entry).word("sl_ptr");
      if (!name.endsWith("slots")) slots.push([name, value]);
      else if (depth + 1 < MAX_NESTING) read(value, name !== "slot_subslots", depth + 1);
      else throw py.error("SystemError", `Py_${name} (slot ${id}): too many levels of nested slots`);
    }
  };
  read(array, false, 0);
  return slots;
}

const AbiFlag = { STABLE: 1, GIL: 2, FREETHREADED: 4, INTERNAL: 8 } as const;

/** `PyABIInfo_Check`. */
export function checkAbi(py: Python, info: Address, module: string | undefined): void {
  const refuse = (problem: string): never => {
    throw py.error("ImportError", module === undefined ? problem : `${module}: ${problem}`);
  };
  if (info === 0) refuse("NULL PyABIInfo");
  const struct = new Struct(py, "PyABIInfo", info);
  const major = py.memory.readInt(struct.at("abiinfo_major_version"), 1, false);
  if (major === 0) return;
  if (major > 1) refuse("PyABIInfo version too high");
  const flags = py.memory.readInt(struct.at("flags"), 2, false);
  const version = struct.int("abi_version");
  const [built, running] = [version >>> 16, (3 << 8) | py.minor];
  const spelled = `${built >> 8}.${built & 255}`;
  if (version !== 0 && flags & AbiFlag.STABLE) {
    if (built > running) refuse(`incompatible future stable ABI version (${spelled})`);
    if (built < 0x302) refuse(`invalid stable ABI version (${spelled})`);
  } else if (version !== 0 && built !== running) refuse(`incompatible ABI version (${spelled})`);
  const threading = flags & (AbiFlag.GIL | AbiFlag.FREETHREADED);
  if (isFreeThreaded(py.version) && threading === AbiFlag.GIL) refuse("incompatible with free-threaded CPython");
  if (!isFreeThreaded(py.version) && threading === AbiFlag.FREETHREADED)
    refuse("only compatible with free-threaded CPython");
}
