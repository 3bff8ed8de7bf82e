// Bytecode for calls, and for the built-ins that need the caller's frame.
import { type CType, withoutCasts } from "../../c";
import type { CallInstruction } from "../../c/ir";
import { type Assembler, ZERO } from "./assembler";
import { CallSite, type Passed } from "./call-site";
import type { Step } from "./code";
import { longJump, setJump } from "./long-jumps";
import { representationOf, writeAddress } from "./registers";

const alloca =
  (size: number, d: number): Step =>
  (frame) => {
    const block = frame.allocate(frame.address(size), "the block from `alloca`");
    writeAddress(frame.thread, frame.base + d, block.base);
  };

const swapped = (word: number): number =>
  (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >>> 24);

/** The shadow is swapped with the value, since code that swaps a whole word may use only some of its bytes. */
const swapBytes =
  (size: 2 | 4 | 8): FrameBuiltin =>
  (source, d) =>
  ({ thread: { registers }, base }) => {
    for (let half = 0; half < 4; half += 2) {
      const [low = 0, high = 0] = registers.subarray(base + source + half);
      registers[base + d + half] = size === 8 ? swapped(high) : swapped(low) >>> (32 - 8 * size);
      registers[base + d + half + 1] = swapped(low);
    }
  };

type FrameBuiltin = (first: number, d: number, second: number) => Step;
const jump: FrameBuiltin = (buffer, _, value) => longJump(buffer, value);

/** Given the registers of the first argument, the result and the second argument. */
const FRAME_BUILTINS = new Map<string, FrameBuiltin>([
  ...["setjmp", "_setjmp", "__sigsetjmp"].map((name) => [name, setJump] as const),
  ...["longjmp", "_longjmp", "siglongjmp"].map((name) => [name, jump] as const),
  ["__builtin_va_start", (list) => (frame) => frame.processor.variadicLists.start(frame, frame.address(list))],
  ...([2, 4, 8] as const).map((size) => [`__builtin_bswap${8 * size}`, swapBytes(size)] as const),
  ["__builtin_alloca", alloca],
  ["alloca", alloca],
]);

/** The functions that the compiler supplies in place of a host. */
export const FRAME_BUILTIN_NAMES: readonly string[] = [...FRAME_BUILTINS.keys()];

/** A format writes to the variable itself, so a cast of its address, as in `(PyObject *)&x`, says nothing. */
function trueAddressType({ node, type, argumentTypes }: CallInstruction, index: number): CType | undefined {
  const passed = argumentTypes[index];
  if (!type?.variadic || passed?.kind !== "pointer" || passed.target.kind !== "record") return undefined;
  const argument = "kind" in node && node.kind === "call" ? node.arguments[index] : undefined;
  const inner = argument && withoutCasts(argument);
  return inner?.kind === "address" && inner.operand.type.kind === "pointer" ? inner.type : undefined;
}

export function emitCall(assembler: Assembler, call: CallInstruction, d: number): void {
  const passed = call.arguments.map((operand, index): Passed => {
    const type = trueAddressType(call, index) ?? call.argumentTypes[index] ?? operand.type;
    return { register: assembler.operand(operand), held: representationOf(type), type };
  });
  const symbol = call.callee.kind === "global" ? call.callee.symbol : undefined;
  const builtin = symbol?.kind === "function" && !symbol.definition && FRAME_BUILTINS.get(symbol.name);
  if (builtin) {
    assembler.step(builtin(passed[0]?.register ?? ZERO, d, passed[1]?.register ?? ZERO));
    return;
  }
  const type = call.resultType;
  const register = call.resultAddress ? assembler.operand(call.resultAddress) : d;
  // An undeclared function's result has no type; the call says that the function is missing, or its use does.
  const result =
    type.kind === "void" || type.kind === "unknown" ? undefined : { register, held: representationOf(type), type };
  emitCallSite(assembler, assembler.operand(call.callee), passed, result);
}

export function emitCallSite(
  assembler: Assembler,
  callee: number,
  passed: readonly Passed[],
  result: Passed | undefined,
): void {
  assembler.linkedStep(() => {
    const site = new CallSite(callee, passed, result);
    return (frame) => site.call(frame);
  });
}
