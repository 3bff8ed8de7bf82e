// What bytes and bytearray have in common.
import type { Task } from "../../machine/task";
import {
  asSize,
  bindArguments,
  bufferBytes,
  call,
  classMethod,
  hasBuffer,
  hasIndex,
  type Keywords,
  length,
  type Maybe,
  type Method,
  oneArg,
  type PyAny,
  PyBytes,
  PyStr,
  type Python,
  positional,
  settle,
  staticMethod,
  withKeywords,
} from "../core";
import { PyByteArray } from "./bytearray-storage";
import { byteValue, describe, intOr, nameArgument, pointsOf, required, strArgument } from "./operands";
import { percentFormat } from "./percent-format";
import { ASCII } from "./pure/characters";
import { fail } from "./pure/failure";
import { fromHex, toHex } from "./pure/repr";
import { find } from "./pure/text";
import { checkSize, concat } from "./pure/units";
import { decodeText, encodeStr } from "./str";
import { type Flavour, type Methods, textMethods, textSlots } from "./text-methods";

type ByteString = PyBytes | PyByteArray;

export function byteFlavour<T extends ByteString>(
  own: Pick<Flavour<T>, "make" | "shareable" | "outOfRange" | "badIndex" | "tooLong">,
): Flavour<T> {
  return {
    ...own,
    kind: "bytes",
    alphabet: ASCII,
    units: (self) => self.bytes(),
    length: (self) => self.length,
    item: (self, index) => self.py.int(self.py.memory.readInt(self.data + index, 1, false)),
    accepts: hasBuffer,
    operand: (value) => bufferBytes(value),
    *needle(value) {
      if (hasBuffer(value)) return yield* bufferBytes(value);
      if (hasIndex(value)) return Uint8Array.of(yield* byteValue(value));
      return fail("TypeError", `argument should be integer or bytes-like object, not '${value.typeName}'`);
    },
    fill(value, method) {
      if ((value instanceof PyBytes || value instanceof PyByteArray) && value.length === 1)
        return value.bytes()[0] ?? 0;
      return fail("TypeError", `${method}() argument 2 must be a byte string of length 1, not ${describe(value)}`);
    },
  };
}

/** The constructors' arguments: the bytes that they stand for, or the object that has yet to be converted. */
export function readSource(
  py: Python,
  name: string,
  values: readonly PyAny[],
  keywords: Keywords | undefined,
): Uint8Array | PyAny {
  const [source, encoding, errors] = bindArguments(py, name, ["source", "encoding", "errors"], 0, values, keywords);
  const codec = nameArgument(encoding, `${name}() argument 'encoding'`);
  const handler = nameArgument(errors, `${name}() argument 'errors'`);
  if (source instanceof PyStr) {
    if (encoding) return encodeStr(source, codec, handler);
    if (errors || !source.type.lookup("__bytes__")) fail("TypeError", "string argument without an encoding");
  }
  if (encoding || errors) fail("TypeError", `${encoding ? "encoding" : "errors"} without a string argument`);
  return source ?? new Uint8Array();
}

export function* zeros(count: PyAny): Task<Uint8Array> {
  const size = yield* asSize(count, "OverflowError");
  return size < 0 ? fail("ValueError", "negative count") : new Uint8Array(checkSize(size));
}

export function hexMethod<T extends PyAny>(contents: (self: T) => Maybe<Uint8Array>): Method<T> {
  return withKeywords<T>(["sep", "bytes_per_sep"], 0, function* (py, self, [sep, group]) {
    const groupSize = yield* intOr(group, 1);
    const bytes = yield* settle(contents(self));
    if (!sep) return py.str(toHex(bytes));
    if ((yield* length(sep)) !== 1) fail("ValueError", "sep must be length 1.");
    if (!(sep instanceof PyStr || sep instanceof PyBytes)) fail("TypeError", "sep must be str or bytes.");
    const [point = 0] = sep instanceof PyStr ? pointsOf(sep) : sep.bytes();
    if (point > 127) fail("ValueError", "sep must be ASCII.");
    return py.str(toHex(bytes, String.fromCharCode(point), groupSize));
  });
}

export function byteSlots<T extends ByteString>(flavour: Flavour<T>, isOwn: (value: PyAny) => value is T) {
  return {
    ...textSlots(flavour),
    *sq_concat(py: Python, self: T, other: PyAny): Task<PyAny> {
      if (!hasBuffer(other)) fail("TypeError", `can't concat ${other.typeName} to ${self.typeName}`);
      return flavour.make(py, concat([self.bytes(), yield* bufferBytes(other)]));
    },
    *sq_contains(_py: Python, self: T, part: PyAny): Task<boolean> {
      const needle = hasIndex(part) ? Uint8Array.of(yield* byteValue(part)) : yield* bufferBytes(part);
      return find(self.bytes(), needle) >= 0;
    },
    *nb_remainder(py: Python, template: PyAny, values: PyAny): Task<PyAny> {
      if (!isOwn(template)) return py.NotImplemented;
      return flavour.make(py, yield* percentFormat(template.bytes(), values, "bytes"));
    },
  };
}

export function byteMethods<T extends ByteString>(flavour: Flavour<T>): Methods<T> {
  return {
    ...textMethods(flavour),
    hex: hexMethod<T>((self) => self.bytes()),
    decode: withKeywords<T>(["encoding", "errors"], 0, (py, self, [encoding, errors]) => {
      const codec = nameArgument(encoding, "decode() argument 'encoding'");
      return decodeText(py, self.bytes(), codec, nameArgument(errors, "decode() argument 'errors'"));
    }),
    translate: withKeywords<T>(["table", "/", "delete"], 1, function* (py, self, [first, unwanted]) {
      const table = first === py.None ? undefined : yield* bufferBytes(required(first));
      if (table && table.length !== 256) fail("ValueError", "translation table must be 256 characters long");
      const dropped = unwanted ? yield* bufferBytes(unwanted) : undefined;
      const kept = self.bytes().filter((byte) => !dropped?.includes(byte));
      return flavour.make(py, table ? kept.map((byte) => table[byte] ?? byte) : kept);
    }),
    maketrans: staticMethod(
      positional(2, 2, function* (py, _self, [first, second]) {
        const [from, to] = [yield* bufferBytes(required(first)), yield* bufferBytes(required(second))];
        if (from.length !== to.length) fail("ValueError", "maketrans arguments must have same length");
        return py.bytes(Uint8Array.from({ length: 256 }, (_, byte) => to[from.lastIndexOf(byte)] ?? byte));
      }),
    ),
    fromhex: classMethod(
      oneArg((py, type, text) => {
        const result = flavour.make(py, fromHex(pointsOf(strArgument(text, "fromhex() argument"))));
        return type === result.type ? result : call(type, [result]);
      }),
    ),
  };
}
