// Looking up the built-in codecs and error handlers. Nothing can be registered.
import { type Task, Unsupported } from "../../machine";
import {
  bufferBytes,
  decodeBytes,
  encodeStr,
  exceptionMatches,
  getAttr,
  hasBuffer,
  newFunction,
  oneArg,
  type PyAny,
  PyException,
  PyStr,
  type Python,
  variadic,
} from "../../objects";
import { OBJECT, OPTIONAL_TEXT, TEXT } from "../parameters";
import { family, type Shim, type Shims, shim } from "../shim";
import { unicodeErrorBound } from "./exceptions";

type Handler = (error: PyAny) => Task<PyAny>;
type Direction = "Encode" | "Decode" | "Translate";
type Replacement = (bad: readonly number[]) => string;

/** A handler gives the text to put in, and where to go on. */
function replacing(replacements: Partial<Record<Direction, Replacement>>): Handler {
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

function escaped(point: number): string {
  const [letter, width] = point < 0x100 ? ["x", 2] : point < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${point.toString(16).padStart(width, "0")}`;
}

const always = (replace: Replacement) => ({ Encode: replace, Decode: replace, Translate: replace });

function strict(error: PyAny): never {
  if (error instanceof PyException) throw error.py.raise(error);
  throw error.py.error("TypeError", "codec must pass exception instance");
}

const HANDLERS: Readonly<Record<string, Handler>> = {
  Strict: strict,
  Ignore: replacing(always(() => "")),
  Replace: replacing({
    Encode: (bad) => "?".repeat(bad.length),
    Decode: () => "\ufffd",
    Translate: (bad) => "\ufffd".repeat(bad.length),
  }),
  XMLCharRefReplace: replacing({ Encode: (bad) => bad.map((point) => `&#${point};`).join("") }),
  BackslashReplace: replacing(always((bad) => bad.map(escaped).join(""))),
};

function handlerNamed(py: Python, name: string): PyAny {
  const handler = Object.entries(HANDLERS).find(([key]) => key.toLowerCase() === name)?.[1];
  if (handler)
    return newFunction(
      py,
      `${name}_errors`,
      oneArg((_py, _self, error) => handler(error)),
    );
  if (/^(surrogateescape|surrogatepass|namereplace)$/.test(name))
    throw new Unsupported(`the error handler '${name}' as an object is not modelled`);
  throw py.error("LookupError", `unknown error handler name '${name}'`);
}

/** The function takes the input and an optional handler's name, and gives the output and the input's length. */
function coder(direction: "encode" | "decode"): Shim {
  return shim([TEXT], ({ py }, encoding) => {
    encodeStr(py.str("a"), encoding); // raises for an unknown name
    const method = variadic(function* (_py, _self, [input, errors, extra], keywords) {
      const handler = errors?.downcast(PyStr)?.text;
      const isPlain = !extra && !keywords?.size && (!errors || handler !== undefined);
      if (isPlain && direction === "encode" && input instanceof PyStr)
        return py.tuple([py.bytes(encodeStr(input, encoding, handler)), py.int(input.length)]);
      if (!isPlain || direction === "encode" || !input || !hasBuffer(input))
        throw new Unsupported(`these arguments to a codec's \`${direction}\` are not modelled`);
      const bytes = yield* bufferBytes(input);
      return py.tuple([decodeBytes(py, bytes, encoding, handler), py.int(bytes.length)]);
    });
    return newFunction(py, direction, method);
  });
}

export const CODEC_REGISTRY: Shims = {
  ...family("PyCodec_*Errors", HANDLERS, (handler) => shim([OBJECT], (_, error) => handler(error))),
  PyCodec_LookupError: shim([OPTIONAL_TEXT], ({ py }, name) => handlerNamed(py, name ?? "strict")),
  PyCodec_Encoder: coder("encode"),
  PyCodec_Decoder: coder("decode"),
};
