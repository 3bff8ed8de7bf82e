// `_codecs`: the built-in part of `codecs`.
import { addFunctions, bufferBytes, builtInCodecName, ERROR_HANDLERS, oneArg, PyStr, positional } from "../../objects";
import { escaped, unescaped } from "../../objects/builtins/escape-codecs";
import { type NativeModule, textOf } from "./define";

export const codecsModule: NativeModule = (module) => {
  for (const [name, handler] of Object.entries(ERROR_HANDLERS)) {
    addFunctions(module, { [`${name.toLowerCase()}_errors`]: oneArg((_py, _module, error) => handler(error)) });
  }
  addFunctions(module, {
    _escape: positional(2, 2, (py, _module, [text, raw]) => {
      if (!(text instanceof PyStr)) throw py.error("TypeError", `argument 1 must be str, not ${text.typeName}`);
      return py.bytes(escaped(text, raw === py.True));
    }),
    _unescape: positional(3, 3, function* (py, _module, [data, errors, raw]) {
      return yield* unescaped(
        py,
        yield* bufferBytes(data),
        textOf(errors, "errors"),
        raw === py.True ? "raw" : "unicode",
      );
    }),
    _builtin_name: oneArg((py, _module, encoding) => {
      const name = builtInCodecName(textOf(encoding, "lookup() argument"));
      return name === undefined ? py.None : py.str(name);
    }),
  });
};
