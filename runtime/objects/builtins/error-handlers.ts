// The built-in error handlers of codecs, as functions of the exception.
import { type Task, Unsupported } from "../../machine";
import { bufferBytes, exceptionMatches, getAttr, length, type PyAny, PyException, PyInt, PyStr } from "../core";
import { escapePoint } from "./pure/repr";

/** It gives the text to put in, and where to go on. */
export type ErrorHandler = (error: PyAny) => Task<PyAny>;
type Direction = "Encode" | "Decode" | "Translate";
type Replacement = (bad: readonly number[]) => string;

/** A bound is clipped to the text that the error is about. */
export function* unicodeErrorBound(error: PyAny, which: "start" | "end"): Task<number> {
  const size = yield* length(yield* getAttr(error, "object"));
  const value = Number((yield* getAttr(error, which)).downcast(PyInt)?.value);
  return which === "start" ? Math.min(Math.max(value, 0), Math.max(size - 1, 0)) : Math.min(Math.max(value, 1), size);
}

function replacing(replacements: Partial<Record<Direction, Replacement>>): ErrorHandler {
  return function* (error) {
    const { py } = error;
    const direction = (["Encode", "Decode", "Translate"] as const).find(
      (each) => error instanceof PyException && exceptionMatches(error, py.exceptionType(`Unicode${each}Error`)),
    );
    const replace = direction && replacements[direction];
    if (!replace) throw py.error("TypeError", `don't know how to handle ${error.typeName} in error callback`);
    const [start, end] = [yield* unicodeErrorBound(error, "start"), yield* unicodeErrorBound(error, "end")];
    if (start >= end) throw new Unsupported("handling a Unicode error with an empty range is not modelled");
    const object = yield* getAttr(error, "object");
    const units = object instanceof PyStr ? object.units() : yield* bufferBytes(object);
    return py.tuple([py.str(replace([...units.subarray(start, end)])), py.int(end)]);
  };
}

/** Unicode's table of names is not built in, so only the characters that need none are handled. */
function named(point: number): string {
  const character = String.fromCodePoint(point);
  if (/[\p{Cc}\p{Cs}\p{Co}]/u.test(character) && point < 0xf0000) return escapePoint(point);
  if (point >= 0x4e00 && point <= 0x9fa5) return `\\N{CJK UNIFIED IDEOGRAPH-${point.toString(16).toUpperCase()}}`;
  throw new Unsupported(`the Unicode name of '${escapePoint(point)}' is not modelled`);
}

const always = (replace: Replacement) => ({ Encode: replace, Decode: replace, Translate: replace });

function strict(error: PyAny): never {
  if (error instanceof PyException) throw error.py.raise(error);
  throw error.py.error("TypeError", "codec must pass exception instance");
}

/** By their names in the C API. Python spells them in lower case. */
export const ERROR_HANDLERS: Readonly<Record<string, ErrorHandler>> = {
  Strict: strict,
  Ignore: replacing(always(() => "")),
  Replace: replacing({
    Encode: (bad) => "?".repeat(bad.length),
    Decode: () => "\ufffd",
    Translate: (bad) => "\ufffd".repeat(bad.length),
  }),
  XMLCharRefReplace: replacing({ Encode: (bad) => bad.map((point) => `&#${point};`).join("") }),
  BackslashReplace: replacing(always((bad) => bad.map(escapePoint).join(""))),
  NameReplace: replacing({ Encode: (bad) => bad.map(named).join("") }),
};
