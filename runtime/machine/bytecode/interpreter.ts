import type { OFFSET_BITS } from "../value";
import type { Step } from "./code";
import { divisionFault, locateAccess, shiftFault } from "./faults";
import type { Frame } from "./frame";
import type { INSTRUCTION_WORDS, Op } from "./opcodes";

/**
 * Runs a frame through its next `Step`, or until the fuel is gone.
 *
 * It is one switch, with literal labels, because only that becomes a jump table. Each operation also computes
 * its result's shadow, so that an uninitialised bit is a fault only where it decides something.
 * `d` may be the same register as `a` or `b`, so every operation reads before it writes.
 */
export function execute(frame: Frame): void {
  // Restated, since a bundler turns a module's constants into variables, which cost a load at each use.
  const WIDTH: typeof INSTRUCTION_WORDS = 6;
  const ID_SHIFT: typeof OFFSET_BITS = 28;
  const FIRST_STORE: Op.Store8 = 41;
  const SIGN = 1 << 31;

  const { thread, processor } = frame;
  const base = frame.base | 0;
  const { registers, floats } = thread;
  const { scheduler, memory } = processor;
  const words = frame.code.words;
  const { view, shadowView } = memory.arena;
  const blocks = memory.blocks;
  const observed = memory.observer ? 1 : 0;
  let fuel = scheduler.fuel | 0;
  let pc = frame.next | 0;

  for (; fuel > 0; fuel--) {
    const op = words[pc] as number;
    const d = (base + (words[pc + 1] as number)) | 0;
    const a = (base + (words[pc + 2] as number)) | 0;
    const b = (base + (words[pc + 3] as number)) | 0;
    const m = words[pc + 4] as number;
    const n = words[pc + 5] as number;
    const x = registers[a] as number;
    const y = registers[b] as number;
    const xShadow = registers[a + 2] as number;
    const yShadow = registers[b + 2] as number;
    frame.pc = pc;
    pc += WIDTH;

    switch (op) {
      case 0 satisfies Op.Step:
        frame.next = pc;
        scheduler.fuel = fuel - 3;
        (frame.code.steps[m] as Step)(frame);
        return;
      case 1 satisfies Op.Jump:
        pc = m;
        break;
      case 2 satisfies Op.Branch32:
        if (xShadow !== 0 && (x & ~xShadow) === 0) throw frame.uninitialised();
        pc = x !== 0 ? m : n;
        break;
      case 3 satisfies Op.Branch64: {
        const high = registers[a + 1] as number;
        const highShadow = registers[a + 3] as number;
        if ((xShadow | highShadow) !== 0 && ((x & ~xShadow) | (high & ~highShadow)) === 0) throw frame.uninitialised();
        pc = (x | high) !== 0 ? m : n;
        break;
      }
      case 47 satisfies Op.BranchEqual32: {
        const shadow = xShadow | yShadow;
        if (shadow !== 0 && ((x ^ y) & ~shadow) === 0) throw frame.uninitialised();
        pc = x === y ? m : n;
        break;
      }
      case 48 satisfies Op.BranchEqual64: {
        const high = (registers[a + 1] as number) ^ (registers[b + 1] as number);
        const shadow = xShadow | yShadow;
        const highShadow = (registers[a + 3] as number) | (registers[b + 3] as number);
        if ((shadow | highShadow) !== 0 && (((x ^ y) & ~shadow) | (high & ~highShadow)) === 0)
          throw frame.uninitialised();
        pc = ((x ^ y) | high) === 0 ? m : n;
        break;
      }
      case 49 satisfies Op.BranchLess32:
      case 51 satisfies Op.BranchBelow32: {
        if ((xShadow | yShadow) !== 0) throw frame.uninitialised();
        const flip = op === (51 satisfies Op.BranchBelow32) ? SIGN : 0;
        pc = (x ^ flip) < (y ^ flip) ? m : n;
        break;
      }
      case 50 satisfies Op.BranchLess64:
      case 52 satisfies Op.BranchBelow64: {
        if ((xShadow | yShadow | (registers[a + 3] as number) | (registers[b + 3] as number)) !== 0)
          throw frame.uninitialised();
        const flip = op === (52 satisfies Op.BranchBelow64) ? SIGN : 0;
        const xHigh = (registers[a + 1] as number) ^ flip;
        const yHigh = (registers[b + 1] as number) ^ flip;
        pc = (xHigh === yHigh ? (x ^ SIGN) < (y ^ SIGN) : xHigh < yHigh) ? m : n;
        break;
      }
      case 4 satisfies Op.Move:
        registers[d] = x;
        registers[d + 1] = registers[a + 1] as number;
        registers[d + 2] = xShadow;
        registers[d + 3] = registers[a + 3] as number;
        break;
      case 5 satisfies Op.Constant:
        registers[d] = m;
        registers[d + 1] = n;
        registers[d + 2] = 0;
        registers[d + 3] = 0;
        break;
      case 6 satisfies Op.NarrowSigned:
        registers[d] = (x << m) >> m;
        registers[d + 2] = (xShadow << m) >> m;
        break;
      case 7 satisfies Op.NarrowUnsigned:
        registers[d] = (x << m) >>> m;
        registers[d + 2] = (xShadow << m) >>> m;
        break;
      case 8 satisfies Op.Widen:
        registers[d] = x;
        registers[d + 1] = (x >> 31) & m;
        registers[d + 2] = xShadow;
        registers[d + 3] = (xShadow >> 31) & m;
        break;
      case 46 satisfies Op.WidenIndex:
        registers[d] = x;
        registers[d + 1] = 0;
        registers[d + 2] = xShadow === 0xff ? xShadow : 0;
        registers[d + 3] = 0;
        break;

      case 9 satisfies Op.Add32:
      case 10 satisfies Op.Subtract32:
      case 11 satisfies Op.Multiply32: {
        const shadow = xShadow | yShadow;
        if (op === (9 satisfies Op.Add32)) registers[d] = (x + y) | 0;
        else registers[d] = op === (10 satisfies Op.Subtract32) ? (x - y) | 0 : Math.imul(x, y);
        // A carry can spread an unknown bit upwards only.
        registers[d + 2] = shadow | (0 - shadow);
        break;
      }
      case 12 satisfies Op.Add64:
      case 13 satisfies Op.Subtract64:
      case 14 satisfies Op.Multiply64: {
        const xHigh = registers[a + 1] as number;
        const yHigh = registers[b + 1] as number;
        const shadow = xShadow | yShadow;
        const highShadow = shadow | (registers[a + 3] as number) | (registers[b + 3] as number);
        if (op === (12 satisfies Op.Add64)) {
          const low = (x + y) | 0;
          registers[d] = low;
          registers[d + 1] = (xHigh + yHigh + (((x & y) | ((x | y) & ~low)) >>> 31)) | 0;
        } else if (op === (13 satisfies Op.Subtract64)) {
          const low = (x - y) | 0;
          registers[d] = low;
          registers[d + 1] = (xHigh - yHigh - (((~x & y) | ((~x | y) & low)) >>> 31)) | 0;
        } else {
          registers[d] = Math.imul(x, y);
          registers[d + 1] = (productHigh(x, y) + Math.imul(xHigh, y) + Math.imul(x, yHigh)) | 0;
        }
        registers[d + 2] = shadow | (0 - shadow);
        registers[d + 3] = highShadow === 0 ? 0 : -1;
        break;
      }
      case 15 satisfies Op.And:
      case 16 satisfies Op.Or: {
        // A known 0 decides an `and`, and a known 1 an `or`, whatever the other bit is.
        const flip = op === (16 satisfies Op.Or) ? -1 : 0;
        const xHigh = (registers[a + 1] as number) ^ flip;
        const yHigh = (registers[b + 1] as number) ^ flip;
        const xHighShadow = registers[a + 3] as number;
        const yHighShadow = registers[b + 3] as number;
        registers[d] = ((x ^ flip) & (y ^ flip)) ^ flip;
        registers[d + 1] = (xHigh & yHigh) ^ flip;
        registers[d + 2] = (xShadow & (yShadow | (y ^ flip))) | (yShadow & (x ^ flip));
        registers[d + 3] = (xHighShadow & (yHighShadow | yHigh)) | (yHighShadow & xHigh);
        break;
      }
      case 17 satisfies Op.Xor:
        registers[d] = x ^ y;
        registers[d + 1] = (registers[a + 1] as number) ^ (registers[b + 1] as number);
        registers[d + 2] = xShadow | yShadow;
        registers[d + 3] = (registers[a + 3] as number) | (registers[b + 3] as number);
        break;
      case 18 satisfies Op.Divide32: {
        if (yShadow !== 0) throw frame.uninitialised();
        if (y === 0 || (n === 1 && y === -1 && x === SIGN)) throw divisionFault(frame, y === 0);
        if (n === 1) registers[d] = m === 1 ? (x % y) | 0 : (x / y) | 0;
        else registers[d] = m === 1 ? ((x >>> 0) % (y >>> 0)) | 0 : ((x >>> 0) / (y >>> 0)) | 0;
        registers[d + 2] = xShadow === 0 ? 0 : -1;
        break;
      }
      case 19 satisfies Op.ShiftLeft32:
        if (((y & ~31) | yShadow) !== 0) throw shiftFault(frame, y, yShadow, 32);
        registers[d] = x << y;
        registers[d + 2] = xShadow << y;
        break;
      case 20 satisfies Op.ShiftRight32:
        if (((y & ~31) | yShadow) !== 0) throw shiftFault(frame, y, yShadow, 32);
        registers[d] = m === 0 ? (x >>> y) | 0 : x >> y;
        registers[d + 2] = m === 0 ? (xShadow >>> y) | 0 : xShadow >> y;
        break;
      case 21 satisfies Op.ShiftLeft64:
        if (((y & ~63) | yShadow) !== 0) throw shiftFault(frame, y, yShadow, 64);
        for (let half = 0; half < 4; half += 2) {
          const low = registers[a + half] as number;
          const high = registers[a + half + 1] as number;
          registers[d + half] = y < 32 ? low << y : 0;
          registers[d + half + 1] = y < 32 ? (high << y) | ((low >>> 1) >>> (31 - y)) : low << y;
        }
        break;
      case 22 satisfies Op.ShiftRight64:
        if (((y & ~63) | yShadow) !== 0) throw shiftFault(frame, y, yShadow, 64);
        for (let half = 0; half < 4; half += 2) {
          const low = registers[a + half] as number;
          const high = registers[a + half + 1] as number;
          const shifted = m === 0 ? (high >>> y) | 0 : high >> y;
          registers[d + half] = y < 32 ? (low >>> y) | ((high << 1) << (31 - y)) : shifted;
          registers[d + half + 1] = y < 32 ? shifted : (high >> 31) & m;
        }
        break;

      case 23 satisfies Op.Equal32: {
        const shadow = xShadow | yShadow;
        registers[d] = (x === y ? 1 : 0) ^ m;
        registers[d + 2] = shadow !== 0 && ((x ^ y) & ~shadow) === 0 ? 1 : 0;
        break;
      }
      case 24 satisfies Op.Equal64: {
        const high = (registers[a + 1] as number) ^ (registers[b + 1] as number);
        const shadow = xShadow | yShadow;
        const highShadow = (registers[a + 3] as number) | (registers[b + 3] as number);
        registers[d] = (((x ^ y) | high) === 0 ? 1 : 0) ^ m;
        registers[d + 2] = (shadow | highShadow) !== 0 && (((x ^ y) & ~shadow) | (high & ~highShadow)) === 0 ? 1 : 0;
        break;
      }
      case 25 satisfies Op.Less32:
        registers[d] = ((x ^ n) < (y ^ n) ? 1 : 0) ^ m;
        registers[d + 2] = (xShadow | yShadow) === 0 ? 0 : 1;
        break;
      case 26 satisfies Op.Less64: {
        const xHigh = (registers[a + 1] as number) ^ n;
        const yHigh = (registers[b + 1] as number) ^ n;
        const shadow = xShadow | yShadow | (registers[a + 3] as number) | (registers[b + 3] as number);
        registers[d] = ((xHigh === yHigh ? (x ^ SIGN) < (y ^ SIGN) : xHigh < yHigh) ? 1 : 0) ^ m;
        registers[d + 2] = shadow === 0 ? 0 : 1;
        break;
      }

      case 27 satisfies Op.AddFloat:
      case 28 satisfies Op.SubtractFloat:
      case 29 satisfies Op.MultiplyFloat:
      case 30 satisfies Op.DivideFloat: {
        const left = floats[a >> 1] as number;
        const right = floats[b >> 1] as number;
        const shadow = xShadow | yShadow | (registers[a + 3] as number) | (registers[b + 3] as number);
        let result: number;
        if (op === (27 satisfies Op.AddFloat)) result = left + right;
        else if (op === (28 satisfies Op.SubtractFloat)) result = left - right;
        else result = op === (29 satisfies Op.MultiplyFloat) ? left * right : left / right;
        floats[d >> 1] = m === 1 ? Math.fround(result) : result;
        registers[d + 2] = shadow === 0 ? 0 : -1;
        registers[d + 3] = shadow === 0 ? 0 : -1;
        break;
      }
      case 31 satisfies Op.EqualFloat:
      case 32 satisfies Op.LessFloat:
      case 33 satisfies Op.LessOrEqualFloat: {
        const left = floats[a >> 1] as number;
        const right = floats[b >> 1] as number;
        const shadow = xShadow | yShadow | (registers[a + 3] as number) | (registers[b + 3] as number);
        const holds =
          op === (31 satisfies Op.EqualFloat)
            ? left === right
            : op === (32 satisfies Op.LessFloat)
              ? left < right
              : left <= right;
        registers[d] = (holds ? 1 : 0) ^ m;
        registers[d + 2] = shadow === 0 ? 0 : 1;
        break;
      }

      default: {
        const high = registers[a + 1] as number;
        const size = n & 0xff;
        const offset = (x & ((1 << ID_SHIFT) - 1)) + m;
        const block = blocks[(high << (32 - ID_SHIFT)) | (x >>> ID_SHIFT)];
        const unusual = xShadow | (registers[a + 3] as number) | (high >>> 21) | (offset & (n >> 8)) | observed;
        const write = op >= FIRST_STORE;
        const at =
          unusual === 0 &&
          block !== undefined &&
          offset + size <= block.limit &&
          !(write && (block.readOnly || block.watched))
            ? block.start + offset
            : locateAccess(frame, a - base, m, size, (n >> 8) + 1, write);

        switch (op) {
          case 34 satisfies Op.LoadSigned8:
            registers[d] = view.getInt8(at);
            registers[d + 2] = shadowView.getInt8(at);
            break;
          case 35 satisfies Op.LoadUnsigned8:
            registers[d] = view.getUint8(at);
            registers[d + 2] = shadowView.getUint8(at);
            break;
          case 36 satisfies Op.LoadSigned16:
            registers[d] = view.getInt16(at, true);
            registers[d + 2] = shadowView.getInt16(at, true);
            break;
          case 37 satisfies Op.LoadUnsigned16:
            registers[d] = view.getUint16(at, true);
            registers[d + 2] = shadowView.getUint16(at, true);
            break;
          case 38 satisfies Op.Load32:
            registers[d] = view.getInt32(at, true);
            registers[d + 2] = shadowView.getInt32(at, true);
            break;
          case 39 satisfies Op.Load64:
            registers[d] = view.getInt32(at, true);
            registers[d + 1] = view.getInt32(at + 4, true);
            registers[d + 2] = shadowView.getInt32(at, true);
            registers[d + 3] = shadowView.getInt32(at + 4, true);
            break;
          case 40 satisfies Op.LoadFloat:
            floats[d >> 1] = view.getFloat32(at, true);
            registers[d + 2] = shadowView.getInt32(at, true);
            registers[d + 3] = 0;
            break;
          case 41 satisfies Op.Store8:
            view.setInt8(at, y);
            shadowView.setInt8(at, yShadow);
            break;
          case 42 satisfies Op.Store16:
            view.setInt16(at, y, true);
            shadowView.setInt16(at, yShadow, true);
            break;
          case 43 satisfies Op.Store32:
            view.setInt32(at, y, true);
            shadowView.setInt32(at, yShadow, true);
            break;
          case 44 satisfies Op.Store64:
            view.setInt32(at, y, true);
            view.setInt32(at + 4, registers[b + 1] as number, true);
            shadowView.setInt32(at, yShadow, true);
            shadowView.setInt32(at + 4, registers[b + 3] as number, true);
            break;
          case 45 satisfies Op.StoreFloat:
            view.setFloat32(at, floats[b >> 1] as number, true);
            shadowView.setInt32(at, yShadow, true);
            break;
        }
      }
    }
  }
  frame.next = pc;
  scheduler.fuel = fuel;
}

/** The upper 32 bits of the product of two unsigned words. */
function productHigh(x: number, y: number): number {
  const middle = (Math.imul(x >>> 16, y & 0xffff) + (Math.imul(x & 0xffff, y & 0xffff) >>> 16)) | 0;
  const other = (Math.imul(x & 0xffff, y >>> 16) + (middle & 0xffff)) | 0;
  return (Math.imul(x >>> 16, y >>> 16) + (middle >>> 16) + (other >>> 16)) | 0;
}
