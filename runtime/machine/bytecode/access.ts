// Bytecode for reading and writing memory, and for the lifetimes of slots.
import { sizeOf, textOf, tokenRange, typeText } from "../../c";
import type { MemoryPlace, SlotAddress } from "../../c/ir";
import { MAX_BLOCK_BYTES } from "../block";
import type { StackEntry } from "../contract";
import { STEP_COST } from "../limits";
import { Fault, Unresolved } from "../stop";
import { type Assembler, ZERO } from "./assembler";
import { locateAccess } from "./faults";
import type { Frame } from "./frame";
import { Op } from "./opcodes";
import {
  INT64,
  REGISTER_WORDS,
  type Representation,
  readAddress,
  readInteger,
  representationOf,
  writeAddress,
  writeScalar,
} from "./registers";

type Access = readonly [signedLoad: Op, unsignedLoad: Op, store: Op];

const FLOAT_ACCESS: Access = [Op.LoadFloat, Op.LoadFloat, Op.StoreFloat];

/** By size in bits. */
const ACCESSES: Readonly<Record<number, Access>> = {
  8: [Op.LoadSigned8, Op.LoadUnsigned8, Op.Store8],
  16: [Op.LoadSigned16, Op.LoadUnsigned16, Op.Store16],
  32: [Op.Load32, Op.Load32, Op.Store32],
  64: [Op.Load64, Op.Load64, Op.Store64],
};

/** Loads into, or stores from, `register`. */
export function emitAccess(assembler: Assembler, place: MemoryPlace, register: number, write: boolean): void {
  const held = representationOf(place.type);
  const address = assembler.operand(place.address);
  if (place.bitField) {
    (write ? emitBitFieldStore : emitBitFieldLoad)(assembler, place, place.bitField, held, address, register);
    return;
  }
  const bits = Math.min(held.bits, 64);
  const [signed, unsigned, store] = held.kind === "float" && bits === 32 ? FLOAT_ACCESS : (ACCESSES[bits] as Access);
  const shape = (bits / 8) | ((Math.min(place.alignment, bits / 8) - 1) << 8);
  for (let half = 0; half * 64 < held.bits; half++) {
    const part = register + half * REGISTER_WORDS;
    const offset = Math.min(place.offset + half * 8, MAX_BLOCK_BYTES);
    if (write) assembler.emit(store, ZERO, address, part, offset, shape);
    else if (held.format?.size === 16 && half % 2 === 1) {
      // The rest of a `long double` is padding.
      assembler.emit(Op.LoadUnsigned16, part, address, ZERO, offset, 2);
      assembler.emit(Op.Widen, part, part);
    } else assembler.emit(held.signed ? signed : unsigned, part, address, ZERO, offset, shape);
  }
}

export type BitField = NonNullable<MemoryPlace["bitField"]>;

export function bitFieldBytes({ shift, width }: BitField): number {
  return Math.ceil((shift + width) / 8);
}

function extractBits(bytes: Uint8Array, at: number, field: BitField, signed: boolean): bigint {
  let bits = 0n;
  for (let index = bitFieldBytes(field) - 1; index >= 0; index--) bits = (bits << 8n) | BigInt(bytes[at + index] ?? 0);
  return (signed ? BigInt.asIntN : BigInt.asUintN)(field.width, bits >> BigInt(field.shift));
}

export function insertBits(bytes: Uint8Array, at: number, field: BitField, value: bigint): void {
  let mask = BigInt.asUintN(field.width, -1n) << BigInt(field.shift);
  let bits = (value << BigInt(field.shift)) & mask;
  for (let index = at; mask > 0n; index++, mask >>= 8n, bits >>= 8n) {
    bytes[index] = ((bytes[index] ?? 0) & ~Number(mask & 0xffn)) | Number(bits & 0xffn);
  }
}

function emitBitFieldLoad(
  assembler: Assembler,
  { offset }: MemoryPlace,
  field: BitField,
  held: Representation,
  address: number,
  d: number,
): void {
  assembler.step((frame) => {
    const at = locateAccess(frame, address, offset, bitFieldBytes(field), 1, false);
    const { bytes, shadowBytes } = frame.processor.memory.arena;
    const { thread, base } = frame;
    writeScalar(thread, base + d, held, extractBits(bytes, at, field, held.signed));
    const shadow = extractBits(shadowBytes, at, field, held.signed);
    thread.registers[base + d + 2] = Number(BigInt.asIntN(32, shadow));
    thread.registers[base + d + 3] = Number(BigInt.asIntN(32, shadow >> 32n));
  });
}

function emitBitFieldStore(
  assembler: Assembler,
  { offset }: MemoryPlace,
  field: BitField,
  held: Representation,
  address: number,
  source: number,
): void {
  assembler.step((frame) => {
    const at = locateAccess(frame, address, offset, bitFieldBytes(field), 1, true);
    const { bytes, shadowBytes } = frame.processor.memory.arena;
    insertBits(bytes, at, field, readInteger(frame.thread, frame.base + source, held));
    insertBits(shadowBytes, at, field, readInteger(frame.thread, frame.base + source + 2, held));
  });
}

export function emitSlotAddress(assembler: Assembler, { slot, size }: SlotAddress, d: number): void {
  const home = assembler.code.slots[slot.id] as number;
  const fixedSize = sizeOf(slot.type);
  const length = size && assembler.operand(size);
  const variable = slot.variable;
  const label = variable ? `\`${variable.name}\`` : `the value of \`${textOf(slot.node).slice(0, 40)}\``;

  // The step runs only while the slot is not alive.
  const test = assembler.pc;
  assembler.emit(Op.Branch64, ZERO, length === undefined ? home : ZERO);
  const create = assembler.pc;
  const allocate = (frame: Frame, maker: StackEntry | undefined): void => {
    let bytes = fixedSize;
    if (length !== undefined) {
      frame.require(length, INT64);
      frame.releaseSlot(home);
      bytes = readAddress(frame.thread, frame.base + length);
      if (bytes < 0) throw new Fault("undefined-behaviour", `The length of ${label} is negative.`);
    }
    if (bytes === undefined) throw new Unresolved(`The size of \`${typeText(slot.type)}\` is not known.`);
    const block = frame.processor.memory.allocateBlock(bytes, "stack", label, false, maker);
    frame.processor.scheduler.fuel -= STEP_COST.allocation + (bytes >> 6);
    writeAddress(frame.thread, frame.base + home, block.base);
  };
  assembler.linkedStep((code) => {
    const maker = code.visible ? code.entryFor(variable ? tokenRange(variable.token) : slot.node) : undefined;
    return (frame) => allocate(frame, maker);
  });
  assembler.patch(test, assembler.pc, create);
  assembler.emit(Op.Move, d, home);
}
