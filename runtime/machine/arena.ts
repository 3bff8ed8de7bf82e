import { LimitReached } from "./stop";

const INITIAL_BYTES = 1 << 18;
const MAX_BYTES = 2 ** 30;
const GRAIN = 16;
const SMALL_BYTES = 512;

/** Multiples of 16 while small, then four sizes to each doubling, so that freed room is likely to fit again. */
function roomFor(size: number): number {
  const step = size <= SMALL_BYTES ? GRAIN : 1 << (29 - Math.clz32(size - 1));
  return (size + step - 1) & -step;
}

/**
 * The bytes behind every allocation. Room is reused, though addresses never are. Growth replaces the views.
 * The shadow has one bit for each bit of data, set while that bit is uninitialised.
 */
export class Arena {
  bytes = new Uint8Array(INITIAL_BYTES);
  words = new Int32Array(this.bytes.buffer);
  view = new DataView(this.bytes.buffer);
  shadowBytes = new Uint8Array(INITIAL_BYTES);
  shadowWords = new Int32Array(this.shadowBytes.buffer);
  shadowView = new DataView(this.shadowBytes.buffer);
  #top = 0;
  readonly #vacant = new Map<number, number[]>();

  /** The position of `size` zero bytes, aligned to 16. */
  take(size: number, initialised: boolean): number {
    const room = roomFor(size);
    const start = this.#vacant.get(room)?.pop() ?? this.#extend(room);
    const shadow = initialised ? 0 : -1;
    const { words, shadowWords } = this;
    const end = (start + size + 3) >> 2;
    if (size > 128) {
      words.fill(0, start >> 2, end);
      shadowWords.fill(shadow, start >> 2, end);
    } else {
      for (let word = start >> 2; word < end; word++) {
        words[word] = 0;
        shadowWords[word] = shadow;
      }
    }
    return start;
  }

  giveBack(start: number, size: number): void {
    const room = roomFor(size);
    const vacant = this.#vacant.get(room);
    if (vacant) vacant.push(start);
    else this.#vacant.set(room, [start]);
  }

  #extend(room: number): number {
    const start = this.#top;
    if (start + room > MAX_BYTES) throw new LimitReached("The run needs more memory than the simulator has.");
    this.#top += room;
    if (this.#top > this.bytes.length) this.#grow(2 ** Math.ceil(Math.log2(this.#top)), start);
    return start;
  }

  #grow(capacity: number, used: number): void {
    const bytes = new Uint8Array(capacity);
    const shadow = new Uint8Array(capacity);
    bytes.set(this.bytes.subarray(0, used));
    shadow.set(this.shadowBytes.subarray(0, used));
    this.bytes = bytes;
    this.words = new Int32Array(bytes.buffer);
    this.view = new DataView(bytes.buffer);
    this.shadowBytes = shadow;
    this.shadowWords = new Int32Array(shadow.buffer);
    this.shadowView = new DataView(shadow.buffer);
  }
}
