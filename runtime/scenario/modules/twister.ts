// MT19937, the generator behind `random`.
import { asSize, type Defined, defineType, index, oneArg, PyAny } from "../../objects";

const WORDS = 624;
const MIDDLE = 397;

export class Twister {
  readonly #state = new Uint32Array(WORDS);
  #next = 0;

  /** The seed is taken as an array of 32-bit words, lowest first. */
  constructor(seed: bigint) {
    const key: number[] = [];
    for (let rest = seed; rest > 0n || key.length === 0; rest >>= 32n) key.push(Number(BigInt.asUintN(32, rest)));
    const state = this.#state;
    const spread = (at: number, factor: number): number =>
      Math.imul(this.#word(at - 1) ^ (this.#word(at - 1) >>> 30), factor);
    state[0] = 19650218;
    for (let at = 1; at < WORDS; at++) state[at] = spread(at, 1812433253) + at;
    let at = 1;
    const mix = (factor: number, addend: number): void => {
      state[at] = (this.#word(at) ^ spread(at, factor)) + addend;
      if (++at < WORDS) return;
      state[0] = this.#word(WORDS - 1);
      at = 1;
    };
    for (let turn = 0; turn < Math.max(WORDS, key.length); turn++) {
      mix(1664525, (key[turn % key.length] ?? 0) + (turn % key.length));
    }
    for (let turn = 1; turn < WORDS; turn++) mix(1566083941, -at);
    state[0] = 0x80000000;
  }

  #word(at: number): number {
    return this.#state[at % WORDS] ?? 0;
  }

  draw(): number {
    const at = this.#next;
    this.#next = (at + 1) % WORDS;
    const joined = (this.#word(at) & 0x80000000) | (this.#word(at + 1) & 0x7fffffff);
    let value = this.#word(at + MIDDLE) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    this.#state[at] = value;
    value ^= value >>> 11;
    value ^= (value << 7) & 0x9d2c5680;
    value ^= (value << 15) & 0xefc60000;
    return (value ^ (value >>> 18)) >>> 0;
  }

  bits(count: number): bigint {
    const words: string[] = [];
    for (let left = count; left > 0; left -= 32) {
      words.push((this.draw() >>> Math.max(32 - left, 0)).toString(16).padStart(8, "0"));
    }
    return BigInt(`0x0${words.reverse().join("")}`);
  }
}

class PyTwister extends PyAny {
  declare twister: Twister;
}

export const TWISTER: Defined<PyTwister> = defineType<PyTwister>({
  name: "Twister",
  storage: PyTwister,
  slots: {
    *tp_new(py, _type, [seed = py.None]) {
      const { value } = yield* index(seed);
      const self = py.create(TWISTER);
      self.twister = new Twister(value);
      return self;
    },
  },
  methods: {
    bits: oneArg(function* (py, self, count) {
      const wanted = yield* asSize(count);
      py.machine.charge(wanted);
      return py.int(self.twister.bits(wanted));
    }),
  },
});
