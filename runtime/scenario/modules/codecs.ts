// `_codecs`: the built-in part of `codecs`.
import { addFunctions, builtInCodecName, ERROR_HANDLERS, oneArg } from "../../objects";
import { type NativeModule, textOf } from "./define";

export const codecsModule: NativeModule = (module) => {
  for (const [name, handler] of Object.entries(ERROR_HANDLERS)) {
    addFunctions(module, { [`${name.toLowerCase()}_errors`]: oneArg((_py, _module, error) => handler(error)) });
  }
  addFunctions(module, {
    builtin_name: oneArg((py, _module, encoding) => {
      const name = builtInCodecName(textOf(encoding, "lookup() argument"));
      return name === undefined ? py.None : py.str(name);
    }),
  });
};
