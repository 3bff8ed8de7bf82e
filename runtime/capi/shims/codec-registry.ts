// Looking up and registering codecs and error handlers, all through the module `codecs`.
import type { Task } from "../../machine";
import {
  badArgument,
  call,
  ERROR_HANDLERS,
  getAttr,
  getItem,
  type PyAny,
  PyStr,
  type Python,
  unless,
  warn,
} from "../../objects";
import { A_STR } from "../kinds";
import { callIn } from "../library";
import { OBJECT, OPTIONAL, OPTIONAL_TEXT, type Parameter, STRING, tested } from "../parameters";
import { type Caller, family, type Shim, type Shims, shim } from "../shim";

const ENCODING: Parameter<PyStr> = (caller, given, index) => {
  if (Number(given.arguments[index]) === 0) throw badArgument(caller.py);
  return STRING(caller, given, index);
};

/** The name of an error handler, as the arguments that pass it on: none for null. */
const ERRORS: Parameter<PyStr[]> = (caller, given, index) =>
  Number(given.arguments[index]) === 0 ? [] : [STRING(caller, given, index)];

function* codecPart(py: Python, encoding: PyStr, part: number | string): Task<PyAny> {
  const info = yield* callIn(py, "codecs", "lookup", encoding);
  return yield* typeof part === "number" ? getItem(info, py.int(part)) : getAttr(info, part);
}

/** The functions that run any codec on a `str`, and were deprecated for it. */
function onString(direction: "encode" | "decode", givesString: boolean): Shim {
  return shim([tested(A_STR, badArgument), OPTIONAL_TEXT, ERRORS], function* (caller, string, given, errors) {
    const { py, name } = caller;
    const encoding = given ?? "utf-8";
    if (py.minor < 15) yield* warn(py, "DeprecationWarning", deprecation(caller, direction, givesString));
    const result = yield* callIn(py, "codecs", direction, string, py.str(encoding), ...errors);
    if (result instanceof PyStr || !name.endsWith("Unicode")) return result;
    const advice = `use codecs.${direction}() to ${direction} to arbitrary types`;
    throw py.error(
      "TypeError",
      `'${encoding}' ${direction}r returned '${result.typeName}' instead of 'str'; ${advice}`,
    );
  });
}

function deprecation({ py, name }: Caller, direction: "encode" | "decode", givesString: boolean): string {
  const advice =
    direction === "decode"
      ? `use PyCodec_Decode() to decode from str${givesString ? " to str" : ""}`
      : givesString
        ? "use PyCodec_Encode() to encode from str to str"
        : "use PyUnicode_AsEncodedString() to encode from str to bytes or PyCodec_Encode() for generic encoding";
  return `${name}() is deprecated${py.minor >= 14 ? " and will be removed in 3.15" : ""}; ${advice}`;
}

export const CODEC_REGISTRY: Shims = {
  ...family("PyCodec_*Errors", ERROR_HANDLERS, (handler) => shim([OBJECT], (_, error) => handler(error))),
  PyCodec_LookupError: shim([OPTIONAL_TEXT], ({ py }, name) =>
    callIn(py, "codecs", "lookup_error", py.str(name ?? "strict")),
  ),
  PyCodec_RegisterError: shim([STRING, OPTIONAL], function* ({ py }, name, handler) {
    yield* callIn(py, "codecs", "register_error", name, handler ?? py.None);
  }),
  ...family("PyCodec_*", { Register: "register", Unregister: "unregister" }, (action) =>
    shim([OPTIONAL], function* ({ py }, searcher) {
      if (searcher) yield* callIn(py, "codecs", action, searcher);
      else if (action === "register") throw badArgument(py);
    }),
  ),
  PyCodec_KnownEncoding: shim([STRING], function* ({ py }, encoding) {
    return (yield* unless(py, "Exception", callIn(py, "codecs", "lookup", encoding))) !== undefined;
  }),

  ...family("PyCodec_*", { Encode: "encode", Decode: "decode" }, (direction) =>
    shim([OBJECT, ENCODING, ERRORS], ({ py }, object, encoding, errors) =>
      callIn(py, "codecs", direction, object, encoding, ...errors),
    ),
  ),
  ...family("PyCodec_*", { Encoder: 0, Decoder: 1 }, (index) =>
    shim([ENCODING], ({ py }, encoding) => codecPart(py, encoding, index)),
  ),
  ...family("PyCodec_Stream*", { Reader: 2, Writer: 3 }, (index) =>
    shim([ENCODING, OBJECT, ERRORS], function* ({ py }, encoding, stream, errors) {
      return yield* call(yield* codecPart(py, encoding, index), [stream, ...errors]);
    }),
  ),
  ...family("PyCodec_Incremental*", { Encoder: "incrementalencoder", Decoder: "incrementaldecoder" }, (attribute) =>
    shim([ENCODING, ERRORS], function* ({ py }, encoding, errors) {
      return yield* call(yield* codecPart(py, encoding, attribute), errors);
    }),
  ),

  ...family("PyUnicode_AsEncoded*", { Object: false, Unicode: true }, (checked) => onString("encode", checked)),
  ...family("PyUnicode_AsDecoded*", { Object: false, Unicode: true }, (checked) => onString("decode", checked)),
};
