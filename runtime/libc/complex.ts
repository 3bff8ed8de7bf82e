// `complex.h`. Each result is computed to many bits and rounded once, so its last bit may differ from glibc's.
import {
  absolute,
  add,
  divide,
  type Exact,
  exact,
  type FloatSize,
  hasSignBit,
  multiply,
  negate,
  shift,
  squareRoot,
  subtract,
} from "../c/exact";
import { type Parts, packParts, unpackParts } from "../c/software-floats";
import { Unsupported } from "../machine";
import { ELEMENTARY } from "../objects/builtins/pure/elementary";
import { EXACT_FUNCTIONS, isFiniteValue, withSign } from "./floats";
import type { FunctionTable, LibcFunction } from "./library";
import { FLOAT_SIZES, floatResult, SUFFIXES } from "./math";

const { atan2, cos, cosh, exp, log, sin, sinh } = ELEMENTARY;
const COST = 2000;

const cabs = ([x, y]: Parts): Exact => EXACT_FUNCTIONS.hypot(x, y);
const carg = ([x, y]: Parts): Exact => atan2(y, x);
const timesI = ([x, y]: Parts): Parts => [negate(y), x];
const overI = ([x, y]: Parts): Parts => [y, negate(x)];
const offset = ([x, y]: Parts, real: number): Parts => [add(x, exact(real)), y];
const opposite = (z: Parts): Parts => timesI(timesI(z));

function product([a, b]: Parts, [c, d]: Parts): Parts {
  return [subtract(multiply(a, c), multiply(b, d)), add(multiply(a, d), multiply(b, c))];
}

function csqrt(z: Parts): Parts {
  const [x, y] = z;
  if (x === 0 && y === 0) return [0, y];
  const larger = squareRoot(shift(add(cabs(z), absolute(x)), -1));
  const smaller = shift(divide(absolute(y), larger), -1);
  return hasSignBit(x) ? [smaller, withSign(larger, y)] : [larger, withSign(smaller, y)];
}

const cexp = ([x, y]: Parts): Parts => [multiply(exp(x), cos(y)), multiply(exp(x), sin(y))];
const clog = (z: Parts): Parts => [log(cabs(z)), carg(z)];
const csinh = ([x, y]: Parts): Parts => [multiply(sinh(x), cos(y)), multiply(cosh(x), sin(y))];
const ccosh = ([x, y]: Parts): Parts => [multiply(cosh(x), cos(y)), multiply(sinh(x), sin(y))];

function ctanh([x, y]: Parts): Parts {
  const divisor = add(cosh(shift(x, 1)), cos(shift(y, 1)));
  return [divide(sinh(shift(x, 1)), divisor), divide(sin(shift(y, 1)), divisor)];
}

// The inverse functions are in Kahan's forms, which put each side of a branch cut where the sign of its zero says.
function casin(z: Parts): Parts {
  const [[a, b], above] = [csqrt(offset(opposite(z), 1)), csqrt(offset(z, 1))];
  return [atan2(z[0], product([a, b], above)[0]), ELEMENTARY.asinh(product([a, negate(b)], above)[1])];
}

function cacos(z: Parts): Parts {
  const [below, [c, d]] = [csqrt(offset(opposite(z), 1)), csqrt(offset(z, 1))];
  return [shift(atan2(below[0], c), 1), ELEMENTARY.asinh(product([c, negate(d)], below)[1])];
}

function cacosh(z: Parts): Parts {
  const [angle, height] = cacos(z);
  return [absolute(height), withSign(angle, z[1])];
}

function catanh(z: Parts): Parts {
  const [[a, b], [c, d]] = [clog(offset(z, 1)), clog(offset(opposite(z), 1))];
  return [withSign(shift(subtract(a, c), -1), z[0]), withSign(shift(subtract(b, d), -1), z[1])];
}

const TO_REAL: Readonly<Record<string, (z: Parts) => Exact>> = { creal: ([x]) => x, cimag: ([, y]) => y, cabs, carg };

const TO_COMPLEX: Readonly<Record<string, (z: Parts, w: Parts) => Parts>> = {
  csqrt,
  cexp,
  clog,
  cpow: (z, w) => (z.every((part) => part === 0) ? [0, 0] : cexp(product(w, clog(z)))),
  csinh,
  ccosh,
  ctanh,
  csin: (z) => overI(csinh(timesI(z))),
  ccos: (z) => ccosh(timesI(z)),
  ctan: (z) => overI(ctanh(timesI(z))),
  casin,
  cacos,
  catan: (z) => overI(catanh(timesI(z))),
  casinh: (z) => timesI(casin(overI(z))),
  cacosh,
  catanh,
};

function functionsOfSize(size: FloatSize): [string, LibcFunction][] {
  const format = { kind: "float", size, complex: true } as const;
  const taking =
    (body: (z: Parts, w: Parts, name: string) => ReturnType<LibcFunction>): LibcFunction =>
    (_, { name, arguments: [z = 0, w = 0] }) =>
      body(unpackParts(BigInt(z as bigint), format), unpackParts(BigInt(w as bigint), format), name);
  const table: Record<string, LibcFunction> = {
    conj: taking(([x, y]) => packParts([x, negate(y)], format)),
    cproj: taking((z) => packParts(cabs(z) === Infinity ? [Infinity, withSign(0, z[1])] : z, format)),
  };
  for (const [name, compute] of Object.entries(TO_REAL)) table[name] = taking((z) => floatResult(compute(z), size));
  for (const [name, compute] of Object.entries(TO_COMPLEX)) {
    const run = taking((z, w, called) => {
      if ([...z, ...w].every(isFiniteValue)) return packParts(compute(z, w), format);
      throw new Unsupported(`\`${called}\` of an infinity or NaN is not modelled.`);
    });
    table[name] = (libc, call) => {
      libc.machine.charge(COST);
      return run(libc, call);
    };
  }
  return Object.entries(table).map(([name, body]) => [name + SUFFIXES[size], body]);
}

export const COMPLEX_FUNCTIONS: FunctionTable = Object.fromEntries(FLOAT_SIZES.flatMap(functionsOfSize));
