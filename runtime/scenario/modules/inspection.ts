// What `tracemalloc`, `hpy.debug`, `importlib`, `traceback` and `unicodedata` ask of the simulator.

import {
  asSize,
  type Method,
  noArgs,
  oneArg,
  type PyAny,
  PyModule,
  PyType,
  positional,
  strFromCodePoints,
} from "../../objects";
import { SourceFile } from "../../report";
import type { Interpreter } from "../interpreter";
import { characterNamed, nameOfCharacter } from "../syntax/character-names";
import { PyFrame } from "../types/frame";
import { PyFunction } from "../types/function";
import { textOf } from "./define";

const CATEGORIES = "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs Co".split(" ");

/** False for what only stands in for a part of Python, and so lacks its documentation and signature. */
function isFromUser(object: PyAny): boolean {
  if (object instanceof PyFunction) return !object.code.file.builtin;
  if (object instanceof PyType)
    return object.mro.slice(0, -1).every((base) => !base.definition) && object.mro.length > 1;
  return object instanceof PyModule && object.dict.getString("__file__") !== undefined;
}

export function inspectionFunctions(interpreter: Interpreter): Record<string, Method> {
  const { py, importer } = interpreter;
  return {
    // The bytes in the blocks of Python's allocators, and how many blocks there are.
    heap_size: noArgs(() => {
      const blocks = [...py.memory.liveAllocations()].filter(({ kind }) =>
        ["pymem", "pyobject", "raw", "runtime"].includes(kind),
      );
      py.machine.charge(blocks.length);
      return py.tuple([py.int(blocks.reduce((sum, { size }) => sum + size, 0)), py.int(blocks.length)]);
    }),
    open_handles: noArgs(() =>
      py.list([...(py.hooks.openHandles?.() ?? [])].map(([handle, object]) => py.tuple([py.int(handle), object]))),
    ),
    locate_module: oneArg((_py, _module, name) => {
      const origin = importer.locate(textOf(name, "name"));
      return origin === undefined ? py.None : py.str(origin);
    }),
    execute_module: positional(2, 2, function* (_py, _module, [name, module]) {
      const source = importer.sourceOf(textOf(name, "name"));
      if (!source || !(module instanceof PyModule)) throw py.error("ImportError", "the module has no source");
      yield* interpreter.execute(interpreter.compile(new SourceFile(source.path, source.text), "exec"), module.dict);
    }),
    is_from_user: oneArg((_py, _module, object) => py.bool(isFromUser(object))),
    // None for a frame of the library.
    source_line: positional(2, 2, function* (_py, _module, [frame, line]) {
      const file = frame.downcast(PyFrame)?.frame.code.file;
      if (!file || file.builtin) return py.None;
      return py.str(file.path === "<string>" ? "" : file.lineText(yield* asSize(line)).trim());
    }),
    character_named: oneArg((_py, _module, name) => strFromCodePoints(py, [characterNamed(textOf(name, "name"))])),
    character_name: oneArg(function* (_py, _module, point) {
      return py.str(nameOfCharacter(yield* asSize(point)));
    }),
    character_category: oneArg((_py, _module, character) => {
      const text = textOf(character, "argument");
      return py.str(CATEGORIES.find((name) => new RegExp(`\\p{${name}}`, "u").test(text)) ?? "Cn");
    }),
    normalize: positional(2, 2, (_py, _module, [form, text]) =>
      py.str(textOf(text, "normalize() argument 2").normalize(textOf(form, "normalize() argument 1"))),
    ),
  };
}
