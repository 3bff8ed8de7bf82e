// `HPy_BuildValue`. It counts its items more loosely than it reads them, so spaces are allowed in few places.
import { Fault, type Task } from "../../machine";
import { decodeBytes, type PyAny, PyError } from "../../objects";
import { FORMAT, REST } from "../shims/parameters";
import { type Caller, type Shims, shim } from "../shims/shim";
import type { Variadic } from "../shims/variadic";

const INTEGERS: Readonly<Record<string, readonly [size: 4 | 8, signed: boolean]>> = {
  i: [4, true],
  I: [4, false],
  l: [8, true],
  L: [8, true],
  n: [8, true],
  k: [8, false],
  K: [8, false],
};

const OPENERS: Readonly<Record<string, string>> = { ")": "(", "]": "[", "}": "{" };

const NO_STEALING = [
  "HPy_BuildValue does not support the 'N' formatting unit.",
  "Instead, use the 'O' formatting unit and manually close the handle in the caller if necessary.",
  "HPy API functions never 'steal' handles and always make a duplicate handle if needed,",
  "the 'ownership' of the original handle is never 'transferred'. ",
].join(" ");

class Builder {
  #position = 0;

  constructor(
    private readonly caller: Caller,
    private readonly format: string,
    private readonly values: Variadic,
  ) {}

  *build(): Task<PyAny> {
    const { py } = this.caller;
    const count = this.#count("");
    if (count <= 1) return count === 0 ? py.None : yield* this.#item();
    return py.tuple(yield* this.#items(count, ""));
  }

  get #next(): string {
    return this.format.charAt(this.#position);
  }

  /** How many items lie between here and `closer`. */
  #count(closer: string): number {
    let count = 0;
    let depth = 0;
    let outermost: string | undefined;
    for (let at = this.#position; depth !== 0 || this.format.charAt(at) !== closer; at++) {
      const unit = this.format.charAt(at);
      if (unit === "") {
        const opener = OPENERS[closer] ?? outermost;
        throw opener ? this.#malformed(`unmatched '${opener}'`) : this.#error("internal error in HPy_BuildValue");
      }
      if (depth === 0 && !")]}, ".includes(unit)) count++;
      if ("([{".includes(unit) && depth++ === 0) outermost = unit;
      if (")]}".includes(unit)) depth--;
    }
    return count;
  }

  *#items(count: number, closer: string): Task<PyAny[]> {
    const items: PyAny[] = [];
    while (items.length < count) {
      items.push(yield* this.#item());
      if (this.#next === ",") this.#position++;
    }
    if (this.#next !== closer)
      throw closer ? this.#malformed("unmatched '['") : this.#error("internal error in HPy_BuildValue");
    this.#position++;
    return items;
  }

  *#item(): Task<PyAny> {
    const { py } = this.caller;
    const unit = this.format.charAt(this.#position++);
    const integer = INTEGERS[unit];
    if (integer) return py.int(this.values.integer(unit, ...integer));
    if (unit === "f" || unit === "d") return py.float(this.values.double(unit));
    if (unit === "O" || unit === "S") return this.#object(unit);
    if (unit === "s") return this.#text();
    if (unit === "(") return py.tuple(yield* this.#items(this.#count(")"), ")"));
    if (unit === "[") return py.list(yield* this.#items(this.#count("]"), "]"));
    if (unit === "{") return yield* this.#dict();
    if (unit === "N") throw this.#error(NO_STEALING, "HPy has no unit `N`: use `O`, and close the handle");
    throw this.#malformed(`bad format char '${unit}'`);
  }

  #object(unit: string): PyAny {
    const { hpy, py } = this.caller;
    const object = hpy.handles.optional(this.values.handle(unit));
    if (object) return object;
    const pending = py.takePending();
    throw pending ? new PyError(pending) : py.error("SystemError", "HPy_NULL object passed to HPy_BuildValue");
  }

  #text(): PyAny {
    const { py } = this.caller;
    const address = this.values.pointer("s");
    if (address === 0)
      throw new Fault(
        "unchecked-null",
        "`HPy_BuildValue` is given a null pointer for `s`, and does not make it `None`",
      );
    return decodeBytes(py, py.memory.readCString(address));
  }

  *#dict(): Task<PyAny> {
    const dict = this.caller.py.dict();
    let afterEntry = false;
    for (let next = this.#next; next !== "}"; next = this.#next) {
      if (next === "") throw this.#malformed("unmatched '{'");
      if (next !== " " && (next === ",") !== afterEntry)
        throw this.#malformed(afterEntry ? "missing ','" : "unexpected ','");
      if (next === " " || next === ",") {
        afterEntry &&= next === " ";
        this.#position++;
        continue;
      }
      const key = yield* this.#item();
      if (this.format.charAt(this.#position++) !== ":") throw this.#malformed("missing ':'");
      yield* dict.set(key, yield* this.#item());
      afterEntry = true;
    }
    this.#position++;
    return dict;
  }

  #malformed(problem: string): PyError {
    return this.#error(`${problem} in the format string passed to HPy_BuildValue`, `the format is refused: ${problem}`);
  }

  #error(message: string, problem: string = "the format is malformed"): PyError {
    this.values.mismatch(problem);
    return this.caller.py.error("SystemError", message);
  }
}

export const BUILD_VALUE: Shims = {
  HPy_BuildValue: shim([FORMAT, REST], (caller, format, rest) => new Builder(caller, format, rest).build()),
};
