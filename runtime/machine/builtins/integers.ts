// Bit counting, byte swapping and checked arithmetic.
import { pointee, wrapTo } from "../../c";
import type { HostCall } from "../contract";
import { Fault, Unsupported } from "../stop";
import type { Builtin } from "./index";

function integerAt(call: HostCall, index: number): bigint {
  return BigInt(call.arguments[index] as number | bigint);
}

/** Each works on the binary digits of its argument, most significant first. A negative result means undefined. */
const BIT_COUNTS: Readonly<Record<string, (digits: string) => number>> = {
  clz: (digits) => digits.indexOf("1"),
  ctz: (digits) => (digits.includes("1") ? digits.length - 1 - digits.lastIndexOf("1") : -1),
  ffs: (digits) => (digits.includes("1") ? digits.length - digits.lastIndexOf("1") : 0),
  popcount: (digits) => digits.replaceAll("0", "").length,
  parity: (digits) => digits.replaceAll("0", "").length % 2,
  clrsb: (digits) => (/^(0+|1+)/.exec(digits)?.[0].length ?? 1) - 1,
};

const WIDTHS = { "": 32, l: 64, ll: 64 };

const bitCounts = Object.entries(BIT_COUNTS).flatMap(([name, count]) =>
  Object.entries(WIDTHS).map(([suffix, bits]): [string, Builtin] => [
    `__builtin_${name}${suffix}`,
    (_, call) => {
      const result = count(BigInt.asUintN(bits, integerAt(call, 0)).toString(2).padStart(bits, "0"));
      if (result < 0) throw new Fault("undefined-behaviour", `\`${call.name}\` has no result for zero.`);
      return result;
    },
  ]),
);

const CHECKED: Readonly<Record<string, (left: bigint, right: bigint) => bigint>> = {
  add: (left, right) => left + right,
  sub: (left, right) => left - right,
  mul: (left, right) => left * right,
};

const overflowChecks = Object.entries(CHECKED).flatMap(([name, operation]) => {
  const builtin: Builtin = ({ memory }, call) => {
    const type = call.types[2] && pointee(call.types[2]);
    if (type?.kind !== "integer" || type.size === 16) {
      throw new Unsupported(`\`${call.name}\` is modelled only for integers of up to 64 bits.`);
    }
    const exact = operation(integerAt(call, 0), integerAt(call, 1));
    memory.writeInt(Number(call.arguments[2]), type.size, exact);
    return Number(wrapTo(type, exact) !== exact);
  };
  const typed = Object.keys(WIDTHS).flatMap((suffix) => [`s${name}${suffix}`, `u${name}${suffix}`]);
  return [name, ...typed].map((spelling): [string, Builtin] => [`__builtin_${spelling}_overflow`, builtin]);
});

export const INTEGER_BUILTINS: Readonly<Record<string, Builtin>> = Object.fromEntries([
  ...bitCounts,

  ...overflowChecks,
]);
