// What the interpreter leaves its fast path for.
import { addressText, historyOf } from "../block";
import { Fault } from "../stop";
import type { Frame } from "./frame";

export function divisionFault(frame: Frame, byZero: boolean): Fault {
  const problem = byZero ? "divides by zero" : "overflows: the least value of its type is divided by -1";
  return new Fault("undefined-behaviour", `${frame.quote()} ${problem}.`);
}

export function shiftFault(frame: Frame, count: number, shadow: number, bits: number): Fault {
  if (shadow !== 0) return frame.uninitialised();
  return new Fault("undefined-behaviour", `${frame.quote()} shifts a ${bits}-bit value by ${count}.`);
}

/** The whole check of an access through a register, giving its position in the arena. */
export function locateAccess(
  frame: Frame,
  register: number,
  offset: number,
  size: number,
  alignment: number,
  write: boolean,
): number {
  const memory = frame.processor.memory;
  const address = frame.address(register) + offset;
  const at = memory.locate(address, size, write);
  if (address % alignment === 0) return at;
  const block = memory.allocationAt(address);
  const place = block ? `offset ${address - block.base} of ${block.label}` : addressText(address);
  const message = `${frame.quote()} is misaligned: its type needs a multiple of ${alignment}, but it is at ${place}.`;
  // The processor does not mind, so the run goes on.
  frame.processor.report({ rule: "invalid-memory-access", message, related: block && historyOf(block) });
  return at;
}
