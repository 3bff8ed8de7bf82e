import { type Address, callPointer, Fault, type Task, Unsupported } from "../machine";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";

/** glibc's additive generator, with lags 3 and 31. */
class RandomNumbers {
  #history: number[] = [];

  constructor() {
    this.seed(1);
  }

  seed(seed: number): void {
    let word = seed | 0 || 1;
    const start = Array.from({ length: 31 }, () => {
      const current = word;
      word = (16807 * word) % 2147483647;
      if (word < 0) word += 2147483647;
      return current;
    });
    this.#history = [...start.slice(3), ...start.slice(0, 3)];
    for (let discarded = 0; discarded < 310; discarded++) this.next();
  }

  next(): number {
    const word = ((this.#history.at(-3) ?? 0) + (this.#history.shift() ?? 0)) | 0;
    this.#history.push(word);
    return word >>> 1;
  }
}

/** POSIX's 48-bit linear congruential generator. */
class Rand48 {
  #state = 0n;

  seed(seed: bigint): void {
    this.#state = (BigInt.asUintN(32, seed) << 16n) | 0x330en;
  }

  next(): bigint {
    this.#state = BigInt.asUintN(48, this.#state * 0x5deece66dn + 11n);
    return this.#state;
  }
}

/** A merge sort, so that equal elements keep their order and are compared in the same order as under glibc. */
function* mergeSort(items: Address[], compare: Address, extra: readonly number[]): Task<Address[]> {
  if (items.length < 2) return items;
  const left = yield* mergeSort(items.slice(0, items.length >> 1), compare, extra);
  const right = yield* mergeSort(items.slice(items.length >> 1), compare, extra);
  const merged: Address[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    const order = Number(yield* callPointer(compare, left[l] as Address, right[r] as Address, ...extra));
    merged.push((order <= 0 ? left[l++] : right[r++]) as Address);
  }
  return merged.concat(left.slice(l), right.slice(r));
}

function* sort(
  libc: Libc,
  base: Address,
  count: number,
  size: number,
  compare: Address,
  ...extra: number[]
): Task<undefined> {
  if (count < 2 || size === 0) return;
  const { memory } = libc;
  const scratch = memory.allocate(count * size, "runtime", "the work space of `qsort`", false);
  const elements = Array.from({ length: count }, (_, index) => base + index * size);
  const sorted = yield* mergeSort(elements, compare, extra);
  for (const [index, element] of sorted.entries()) memory.copy(scratch + index * size, element, size);
  memory.copy(base, scratch, count * size);
  memory.free(scratch);
}

function* search(_: Libc, key: Address, base: Address, count: number, size: number, compare: Address): Task<Address> {
  for (let [low, high] = [0, count]; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    const order = Number(yield* callPointer(compare, key, base + middle * size));
    if (order === 0) return base + middle * size;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}

const absolute: LibcFunction = (_, { arguments: [given] }) => {
  const value = BigInt(given as number | bigint);
  return value < 0n ? -value : value;
};

function divide(size: 4 | 8): LibcFunction {
  return (_, { name, arguments: values }) => {
    const [dividend = 0n, divisor = 0n] = values.map((value) => BigInt(value as number | bigint));
    if (divisor === 0n) throw new Fault("undefined-behaviour", `\`${name}\` divides by zero.`);
    const parts = [dividend / divisor, dividend % divisor];
    return new Uint8Array((size === 4 ? Int32Array.from(parts, Number) : BigInt64Array.from(parts)).buffer);
  };
}

const random: LibcFunction = (libc) => libc.part(RandomNumbers).next();
const seedRandom = plain((libc, seed) => void libc.part(RandomNumbers).seed(seed));
const swap16 = plain((_, x) => ((x & 255) << 8) | (x >> 8));
const swap32 = plain((_, x) => (x << 24) | ((x & 0xff00) << 8) | ((x >> 8) & 0xff00) | (x >>> 24));

export const STDLIB_FUNCTIONS: FunctionTable = {
  abs: absolute,
  labs: absolute,
  llabs: absolute,
  imaxabs: absolute,
  div: divide(4),
  ldiv: divide(8),
  lldiv: divide(8),
  imaxdiv: divide(8),
  ffs: plain((_, x) => 32 - Math.clz32(x & -x)),
  htons: swap16,
  ntohs: swap16,
  htonl: swap32,
  ntohl: swap32,
  qsort: plain(sort),
  qsort_r: plain(sort),
  bsearch: plain(search),
  rand: random,
  random,
  srand: seedRandom,
  srandom: seedRandom,
  rand_r: plain(({ memory }, seed) => {
    let [state, result] = [memory.readInt(seed, 4, true), 0];
    for (const bits of [11, 10, 10]) {
      state = (Math.imul(state, 1103515245) + 12345) | 0;
      result = (result << bits) ^ ((state >>> 16) & ((1 << bits) - 1));
    }
    memory.writeInt(seed, 4, state);
    return result;
  }),
  srand48: (libc, { arguments: [seed] }) => void libc.part(Rand48).seed(BigInt(seed as bigint)),
  drand48: (libc) => Number(libc.part(Rand48).next()) / 2 ** 48,
  lrand48: (libc) => libc.part(Rand48).next() >> 17n,
  mrand48: (libc) => BigInt.asIntN(32, libc.part(Rand48).next() >> 16n),
  localeconv: (libc) => {
    const [strings, size] = [10, 96];
    const conventions = libc.storage("the result of `localeconv`", size);
    libc.memory.fill(conventions, 127, size);
    for (let index = 0; index < strings; index++)
      libc.memory.writePointer(conventions + 8 * index, libc.constantString(index === 0 ? "." : ""));
    return conventions;
  },
  setlocale: plain((libc, _category, name) => {
    const wanted = name === 0 ? "C" : libc.text(name);
    if (!["", "C", "POSIX", "C.UTF-8"].includes(wanted))
      throw new Unsupported(`The locale "${wanted}" is not modelled.`);
    return libc.constantString("C");
  }),
};
