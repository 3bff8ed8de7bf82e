// `HPyArg_Parse` and its two keyword forms. They have fewer units than CPython's, and accept arguments that it refuses.
import { type Address, Fault, type Task } from "../../machine";
import {
  asDouble,
  type Conversion,
  type ExceptionName,
  getItem,
  isTrue,
  LONG_LONG,
  length,
  MASK,
  type PyAny,
  PyDict,
  type PyError,
  PyStr,
  SSIZE,
  toInteger,
  type UnitOutput,
} from "../../objects";
import { itemsOf } from "../shims/calling";
import { FORMAT, handleAt, OPTIONAL, REST, VALUE } from "../shims/parameters";
import { closeTracker } from "../shims/references";
import { type Caller, type Shim, type Shims, shim } from "../shims/shim";
import { utf8Of } from "../shims/text";
import type { Variadic } from "../shims/variadic";

interface IntegerUnit {
  readonly size: 1 | 2 | 4 | 8;
  readonly conversion: Conversion;
  /** What an overflow calls it, and the values that it takes. */
  readonly range?: readonly [name: string, least: bigint, most: bigint];
}

const INTEGERS: Readonly<Record<string, IntegerUnit>> = {
  b: { size: 1, conversion: LONG_LONG, range: ["unsigned byte integer", 0n, 255n] },
  h: { size: 2, conversion: LONG_LONG, range: ["signed short integer", -(2n ** 15n), 2n ** 15n - 1n] },
  i: { size: 4, conversion: LONG_LONG, range: ["signed integer", -(2n ** 31n), 2n ** 31n - 1n] },
  l: { size: 8, conversion: LONG_LONG },
  L: { size: 8, conversion: LONG_LONG },
  n: { size: 8, conversion: SSIZE },
  B: { size: 1, conversion: MASK },
  H: { size: 2, conversion: MASK },
  I: { size: 4, conversion: MASK },
  k: { size: 8, conversion: MASK },
  K: { size: 8, conversion: MASK },
};

const OTHER_OUTPUTS: Readonly<Record<string, UnitOutput>> = {
  f: { kind: "float", size: 4 },
  d: { kind: "float", size: 8 },
  p: { kind: "integer", size: 4 },
  s: { kind: "pointer", size: 8 },
  O: { kind: "record", size: 8 },
};

/** Gives the handle of a keyword's value, or 0; and says whether the parser must close it. */
interface KeywordSource {
  find(name: string): Task<number>;
  readonly opensHandles: boolean;
}

class Parser {
  readonly #units: string;
  /** From the `:` or `;` on. */
  readonly #trailer: string;
  #tracker: number | undefined;

  constructor(
    private readonly caller: Caller,
    format: string,
    private readonly outputs: Variadic,
  ) {
    const end = format.search(/[:;]|$/);
    this.#units = format.slice(0, end);
    this.#trailer = format.slice(end);
  }

  /** Opens a tracker if C asks for one, and closes it again if the parse fails. */
  *tracking(trackerAt: Address, parse: Task<void>): Task<number> {
    const { hpy, py, name } = this.caller;
    if (trackerAt !== 0) {
      this.#tracker = hpy.trackers.open([], name);
      py.memory.writePointer(trackerAt, this.#tracker);
    }
    try {
      yield* parse;
      return 1;
    } catch (error) {
      if (!(error instanceof Error) && this.#tracker !== undefined) yield* closeTracker(this.caller, this.#tracker);
      throw error;
    }
  }

  *positional(array: Address, count: number): Task<void> {
    let optional = false;
    let index = 0;
    for (const unit of this.#units) {
      optional ||= unit === "|";
      if (unit === "|") continue;
      const handle = index < count ? handleAt(this.caller.hpy, array, index) : 0;
      if (handle === 0 && !optional) throw this.error("TypeError", "required positional argument missing");
      yield* this.#item(unit, handle, false);
      index++;
    }
    if (index < count) throw this.error("TypeError", "mismatched args (too many arguments for fmt)");
  }

  *withKeywords(array: Address, count: number, names: readonly string[], keywords: KeywordSource): Task<void> {
    const { hpy } = this.caller;
    let optional = false;
    let keywordOnly = false;
    let index = 0;
    for (const unit of this.#units) {
      keywordOnly ||= unit === "$";
      optional ||= unit === "|" || unit === "$";
      if (unit === "|" || unit === "$") continue;
      if (unit === "O" && this.#tracker === undefined) {
        const message = "HPyArg_ParseKeywords cannot use the format character 'O' unless an HPyTracker is provided.";
        throw this.misuse("`O` needs a tracker", "SystemError", `${message} Please supply an HPyTracker.`);
      }
      const name = names[index];
      if (name === undefined) {
        throw this.misuse(
          "there are more units than keywords",
          "TypeError",
          "mismatched args (too few keywords for fmt)",
        );
      }
      const isPositional = index < count;
      if (isPositional && keywordOnly)
        throw this.error("TypeError", "keyword only argument passed as positional argument");
      const handle = isPositional ? handleAt(hpy, array, index) : name === "" ? 0 : yield* keywords.find(name);
      if (handle === 0 && !optional) throw this.error("TypeError", "no value for required argument");
      yield* this.#closing(isPositional || !keywords.opensHandles ? 0 : handle, this.#item(unit, handle, true));
      index++;
    }
    if (index !== names.length) {
      throw this.misuse(
        "there are more keywords than units",
        "TypeError",
        "mismatched args (too many keywords for fmt)",
      );
    }
  }

  error(type: ExceptionName, message: string): PyError {
    const { py } = this.caller;
    const text = new TextDecoder().decode(Uint8Array.from(this.#trailer.slice(1), (byte) => byte.charCodeAt(0)));
    if (this.#trailer.startsWith(";")) return py.error(type, text);
    return py.error(type, `${this.#trailer ? `${text}()` : "function"} ${message}`);
  }

  /** An error that is the extension's fault, not its caller's. */
  misuse(problem: string, type: ExceptionName, message: string): PyError {
    this.outputs.mismatch(problem);
    return this.error(type, message);
  }

  *#closing(handle: number, task: Task<void>): Task<void> {
    const { hpy, name } = this.caller;
    try {
      yield* task;
    } catch (error) {
      if (!(error instanceof Error)) hpy.handles.close(handle, name);
      throw error;
    }
    hpy.handles.close(handle, name);
  }

  *#item(unit: string, handle: number, duplicates: boolean): Task<void> {
    const { hpy, py, name } = this.caller;
    const integer = INTEGERS[unit];
    const output = integer ? ({ kind: "integer", size: integer.size } as const) : OTHER_OUTPUTS[unit];
    if (!output) throw this.misuse(`HPy has no unit \`${unit}\``, "SystemError", "unknown arg format code");
    const at = this.outputs.output(unit, output);
    if (handle === 0) {
      if (unit !== "p" && unit !== "s") return;
      throw new Fault(
        "hpy-known-bug",
        `HPy 0.9 crashes when an optional \`${unit}\` is left out: parse \`O\`, then convert`,
      );
    }
    const object = hpy.handles.object(handle);
    if (integer) py.memory.writeInt(at, integer.size, yield* this.#integer(object, integer));
    else if (unit === "p") py.memory.writeInt(at, 4, Number(yield* isTrue(object)));
    else if (unit === "s") py.memory.writePointer(at, this.#text(object, handle));
    else if (unit !== "O") py.memory.writeFloat(at, unit === "f" ? 4 : 8, yield* asDouble(object));
    else if (duplicates && this.#tracker !== undefined) {
      const duplicate = hpy.handles.open(object, name, this.outputs.position);
      hpy.trackers.get(this.#tracker).push(duplicate);
      py.memory.writePointer(at, duplicate);
    } else py.memory.writePointer(at, handle);
  }

  *#integer(object: PyAny, { conversion, range }: IntegerUnit): Task<bigint> {
    const value = yield* toInteger(object, conversion);
    if (range && value < range[1]) throw this.error("OverflowError", `${range[0]} is less than minimum`);
    if (range && value > range[2]) throw this.error("OverflowError", `${range[0]} is greater than maximum`);
    return value;
  }

  #text(object: PyAny, handle: number): Address {
    const { hpy, py } = this.caller;
    if (!(object instanceof PyStr)) throw this.error("TypeError", "a str is required");
    let address: Address;
    try {
      address = utf8Of(hpy, handle, object).address;
    } catch (error) {
      py.caught(error);
      throw this.error("SystemError", "unicode conversion error");
    }
    if (object.text.includes("\0")) throw this.error("ValueError", "embedded null character");
    return address;
  }
}

function readKeywords({ py, name }: Caller, list: Address): string[] {
  const { base = 0, size = 0 } = py.memory.allocationAt(list) ?? {};
  const names: string[] = [];
  for (let at = list; ; at += 8) {
    if (list !== 0 && at === base + size)
      throw new Fault("format-mismatch", `the keyword list of \`${name}\` does not end in \`NULL\``);
    const text = py.memory.readPointer(at);
    if (text === 0) return names;
    names.push(py.readText(text));
  }
}

type MakeSource = (caller: Caller, kw: PyAny | undefined, values: Address) => Task<KeywordSource>;

/** The values follow the positional arguments, in the order of a tuple of names. */
const fromNames: MakeSource = function* ({ hpy, py, name: parser }, kwnames, values) {
  if (kwnames instanceof PyDict && (yield* length(kwnames)) > 0) {
    const message = `\`${parser}\` is given a dict of keywords, as \`tp_new\` and \`tp_init\` are: use \`HPyArg_ParseKeywordsDict\``;
    throw new Fault("format-mismatch", message);
  }
  let names: PyAny[];
  try {
    names = kwnames ? yield* itemsOf(kwnames) : [];
  } catch (error) {
    py.caught(error);
    throw py.error("SystemError", "function could not retrieve length of keyword names tuple");
  }
  return {
    opensHandles: false,
    *find(name) {
      const index = names.findIndex((given) => given instanceof PyStr && given.text === name);
      return index < 0 ? 0 : handleAt(hpy, values, index);
    },
  };
};

const fromDict: MakeSource = function* ({ hpy, py, name: parser }, dict) {
  return {
    opensHandles: true,
    *find(name) {
      try {
        const value =
          dict?.type === py.types.dict
            ? (dict as PyDict).getString(name)
            : dict && (yield* getItem(dict, py.str(name)));
        return value ? hpy.handles.open(value, parser) : 0;
      } catch (error) {
        py.caught(error);
        return 0;
      }
    },
  };
};

const parsingKeywords = (makeSource: MakeSource): Shim =>
  shim(
    [VALUE, VALUE, VALUE, OPTIONAL, FORMAT, VALUE, REST],
    function* (caller, trackerAt, array, count, kw, format, list, rest) {
      const parser = new Parser(caller, format, rest);
      const names = readKeywords(caller, list);
      if (names.some((name, index) => name === "" && index > 0 && names[index - 1] !== "")) {
        throw parser.misuse("an empty keyword follows a named one", "SystemError", "empty keyword parameter name");
      }
      const keywords = yield* makeSource(caller, kw, array + 8 * count);
      return yield* parser.tracking(trackerAt, parser.withKeywords(array, count, names, keywords));
    },
  );

export const PARSING: Shims = {
  HPyArg_Parse: shim([VALUE, VALUE, VALUE, FORMAT, REST], (caller, trackerAt, array, count, format, rest) => {
    const parser = new Parser(caller, format, rest);
    return parser.tracking(trackerAt, parser.positional(array, count));
  }),
  HPyArg_ParseKeywords: parsingKeywords(fromNames),
  HPyArg_ParseKeywordsDict: parsingKeywords(fromDict),
};
