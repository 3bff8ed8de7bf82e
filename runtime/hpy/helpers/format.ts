// `HPyUnicode_FromFormat`. It builds UTF-8 bytes, held here one to a character, and decodes them at the end.
import type { Task } from "../../machine";
import { ascii, decodeBytes, encodeStr, type PyAny, type PyError, PyStr, repr, str } from "../../objects";
import { raise } from "../shims/errors";
import { assume, FORMAT, latin1, OPTIONAL, REST, VA_LIST } from "../shims/parameters";
import { type Caller, type Shims, shim } from "../shims/shim";
import type { Variadic } from "../shims/variadic";

const PIECE = /[^%]+|%%|%(0?)(\d*)(?:\.(\d*))?((?:ll|l|z)[dui]|.?)/gs;
const MAX_SIZE = 2n ** 63n - 1n;
/** A wider field than this could not be allocated. */
const MAX_WIDTH = 2 ** 28;
const DESCRIBERS: Readonly<Record<string, (object: PyAny) => Task<PyStr>>> = { S: str, R: repr, A: ascii };

interface Field {
  readonly unit: string;
  readonly zeros: boolean;
  readonly width: number | undefined;
  readonly precision: number | undefined;
}

class Formatter {
  constructor(
    private readonly caller: Caller,
    private readonly values: Variadic,
  ) {}

  *format(format: string): Task<PyStr> {
    let bytes = "";
    for (const [piece, zero, width, precision, unit] of format.matchAll(PIECE)) {
      if (unit === undefined) bytes += piece === "%%" ? "%" : this.#literal(piece);
      else {
        const sizes = { width: this.#size(width, "width"), precision: this.#size(precision, "precision") };
        bytes += yield* this.#field({ unit, zeros: zero === "0", ...sizes });
      }
    }
    const [text = ""] = bytes.split("\0", 1);
    return decodeBytes(
      this.caller.py,
      Uint8Array.from(text, (byte) => byte.charCodeAt(0)),
    );
  }

  #literal(piece: string): string {
    const wide = /[\x80-\xff]/.exec(piece)?.[0].charCodeAt(0);
    if (wide === undefined) return piece;
    this.values.mismatch("the format is not ASCII");
    const message = `expected an ASCII-encoded format string, got a non-ASCII byte: 0x${wide.toString(16)}`;
    throw this.caller.py.error("ValueError", message);
  }

  #size(digits: string | undefined, name: string): number | undefined {
    if (!digits) return undefined;
    if (BigInt(digits) > MAX_SIZE) throw this.caller.py.error("ValueError", `${name} too big`);
    return Number(digits);
  }

  *#field(field: Field): Task<string> {
    const { py } = this.caller;
    const { unit, zeros, width, precision } = field;
    const isInteger = /[duix]$/.test(unit);
    if (!isInteger && !/^[sUVSRApc]$/.test(unit))
      throw this.#refused(`HPy has no unit \`%${unit}\``, "invalid format string");
    if (zeros && !isInteger)
      throw this.#refused(`\`%${unit}\` takes no \`0\``, `formatting unit '%${unit}' does not support 0-padding`);
    if ("cp".includes(unit) && (width ?? precision) !== undefined) {
      throw this.#refused(
        `\`%${unit}\` takes no width or precision`,
        `formatting unit '%${unit}' does not support width nor precision`,
      );
    }
    if (Math.max(width ?? 0, isInteger ? (precision ?? 0) : 0) > MAX_WIDTH) {
      throw py.error("MemoryError", "cannot allocate memory for string format");
    }
    if (isInteger) return this.#integer(field);
    if (unit === "c") return this.#character();
    if (unit === "p") return `0x${this.#pointer()}`;
    return unit === "s" ? this.#cString(this.values.pointer("%s"), field) : yield* this.#object(field);
  }

  #integer({ unit, zeros, width = 0, precision = 0 }: Field): string {
    const value = this.values.integer(`%${unit}`, unit.length > 1 ? 8 : 4, /[di]$/.test(unit));
    const sign = value < 0n ? "-" : "";
    const digits = (value < 0n ? -value : value).toString(unit === "x" ? 16 : 10).padStart(precision, "0");
    return zeros ? sign + digits.padStart(width - sign.length, "0") : (sign + digits).padStart(width);
  }

  /** Only the low byte is written. */
  #character(): string {
    const point = Number(this.values.integer("%c", 4, true));
    if (point < 0 || point > 0x10ffff)
      throw this.caller.py.error("OverflowError", "character argument not in range(0x110000)");
    return String.fromCharCode(point & 0xff);
  }

  #pointer(): string {
    const bits = BigInt.asUintN(64, this.values.integer("%p", 8, false));
    return bits === 0n ? "(nil)" : bits.toString(16);
  }

  #cString(address: number, { width = 0, precision }: Field): string {
    const { py } = this.caller;
    if (address === 0) throw py.error("SystemError", "null c string passed as value for formatting unit '%s'");
    return latin1(py.memory.readCString(address)).slice(0, precision).padStart(width);
  }

  *#object(field: Field): Task<string> {
    const { hpy, py } = this.caller;
    const { unit, width = 0, precision } = field;
    const object = hpy.handles.optional(this.values.handle(`%${unit}`));
    const fallback = unit === "V" ? this.values.pointer("%V") : undefined;
    const describe = DESCRIBERS[unit];
    if (!object) {
      if (fallback !== undefined) return this.#cString(fallback, field);
      throw py.error(
        "SystemError",
        `HPy_NULL passed as value for formatting unit ${describe ? "'%S' or '%R' or '%A'" : "'%U'"}`,
      );
    }
    const text = describe ? yield* describe(object) : assume(this.caller, object, PyStr, "str");
    const bytes = latin1(encodeStr(text));
    const length = Math.min(text.length, precision ?? text.length);
    return " ".repeat(Math.max(0, width - length)) + (length < text.length ? firstCharacters(bytes, length) : bytes);
  }

  #refused(problem: string, message: string): PyError {
    this.values.mismatch(problem);
    return this.caller.py.error("SystemError", message);
  }
}

/** HPy stops at the first byte of the last character, so it cuts one that is not ASCII. */
function firstCharacters(bytes: string, count: number): string {
  let end = 0;
  for (let left = count; left > 0; end++) if ((bytes.charCodeAt(end) & 0xc0) !== 0x80) left--;
  return bytes.slice(0, end);
}

function format(caller: Caller, text: string, values: Variadic): Task<PyStr> {
  return new Formatter(caller, values).format(text);
}

export const FORMATTING: Shims = {
  HPyUnicode_FromFormat: shim([FORMAT, REST], format),
  HPyUnicode_FromFormatV: shim([FORMAT, VA_LIST], format),
  HPyErr_Format: shim([OPTIONAL, FORMAT, REST], function* (caller, type, text, rest) {
    let message: PyStr | undefined;
    try {
      message = yield* format(caller, text, rest);
    } catch (error) {
      // The exception is raised all the same, with no message.
      caller.py.caught(error);
    }
    yield* raise(caller, type, message);
  }),
};
