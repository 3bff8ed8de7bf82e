import { builtinLayout } from "../../api";
import type { Task } from "../../machine/task";
import { rejectKeywords, unknownKeyword } from "../classes/arguments";
import { defineType, type GetSet, noArgs, oneArg, type TypeDefinition } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import type { Arguments, Keywords, Slots } from "../classes/slots";
import type { Maybe, PyAny } from "../object";
import { existingDict, optionalAttr, setAttr } from "../protocols/attribute";
import { collect } from "../protocols/iterate";
import { repr, reprText, str, strText } from "../protocols/text";
import type { Python } from "../python";
import { PyBytes } from "../storage/bytes";
import { PyDict } from "../storage/dict";
import { PyException } from "../storage/exception";
import { PyInt } from "../storage/numbers";
import { PyList, PyTuple } from "../storage/sequence";
import { PyStr } from "../storage/str";
import type { PyType } from "../storage/type";
import { GROUP_METHODS, GROUP_SLOTS } from "./exception-groups";
import { EXCEPTION_BASES, EXCEPTION_NAMES, type ExceptionName, OS_ERRORS } from "./exception-names";

function construct(py: Python, type: PyType, args: Arguments): PyException {
  const exception = py.heap.create(PyException, type);
  exception.args = py.tuple(args);
  return exception;
}

function initialise(py: Python, self: PyException, args: Arguments, kwargs: Keywords | undefined): void {
  rejectKeywords(py, self.typeName, kwargs);
  self.args = py.tuple(args);
}

function describe(py: Python, { args }: PyException): Maybe<PyAny> {
  return args.length === 0 ? py.str("") : str(args.length === 1 ? args.at(0) : args);
}

function link(name: "context" | "cause"): GetSet<PyException> {
  return {
    get: (py, self) => self[name] ?? py.None,
    set(py, self, value) {
      if (!value) throw py.error("TypeError", `__${name}__ may not be deleted`);
      if (value !== py.None && !(value instanceof PyException)) {
        throw py.error("TypeError", `exception ${name} must be None or derive from BaseException`);
      }
      self[name] = value === py.None ? undefined : value;
    },
  };
}

function setTraceback(py: Python, self: PyException, value: PyAny | undefined): void {
  if (!value) throw py.error("TypeError", "__traceback__ may not be deleted");
  if (value !== py.None && value.typeName !== "traceback")
    throw py.error("TypeError", "__traceback__ must be a traceback or None");
  self.traceback = value === py.None ? undefined : value;
}

function* addNote(py: Python, self: PyException, note: PyAny): Task<void> {
  if (!(note instanceof PyStr)) throw py.error("TypeError", `note must be a str, not '${note.typeName}'`);
  const notes = yield* optionalAttr(self, "__notes__");
  if (!notes) yield* setAttr(self, "__notes__", py.list([note]));
  else if (notes instanceof PyList) notes.append(note);
  else throw py.error("TypeError", "Cannot add note: __notes__ is not a list");
}

const BASE_EXCEPTION = defineType<PyException>({
  name: "BaseException",
  storage: PyException,
  struct: "PyBaseExceptionObject",
  flags: TypeFlag.BASE_EXC_SUBCLASS,
  dict: "dict",
  gc: true,
  subclassable: true,
  slots: {
    tp_new: construct,
    tp_init: initialise,
    tp_str: describe,
    *tp_repr(py, { args, type }) {
      const name = type.name.slice(type.name.lastIndexOf(".") + 1);
      return py.str(name + (args.length === 1 ? `(${yield* reprText(args.at(0))})` : yield* reprText(args)));
    },
  },
  methods: {
    add_note: { ...oneArg(addNote), since: 11 },
    with_traceback: oneArg((py, self, traceback) => {
      setTraceback(py, self, traceback);
      return self;
    }),
    __reduce__: noArgs((py, self) =>
      py.tuple([self.type, self.args, existingDict(self)].filter((part) => part !== undefined)),
    ),
    __setstate__: oneArg(function* (py, self, state) {
      if (state !== py.None && !(state instanceof PyDict)) throw py.error("TypeError", "state is not a dictionary");
      for (const [name, value] of state.downcast(PyDict)?.entries() ?? [])
        yield* setAttr(self, yield* str(name), value);
    }),
  },
  getsets: {
    __context__: link("context"),
    __cause__: link("cause"),
    __traceback__: { get: (py, self) => self.traceback ?? py.None, set: setTraceback },
    __suppress_context__: {
      get: (py, self) => py.bool(self.suppressContext),
      set(py, self, value) {
        if (value?.type !== py.types.bool) throw py.error("TypeError", "attribute value type must be bool");
        self.suppressContext = value === py.True;
      },
    },
    args: {
      get: (_py, self) => self.args,
      *set(py, self, value) {
        if (!value) throw py.error("TypeError", "args may not be deleted");
        self.args = py.tuple(yield* collect(value));
      },
    },
  },
});

/** What a class of exception adds. Its `tp_init` is a plain function, so that the runtime can raise it anywhere. */
interface Extension {
  readonly attributes?: readonly string[];
  readonly slots: Slots<PyException>;
  readonly methods?: TypeDefinition<PyException>["methods"];
}

/** Takes these attributes as keyword arguments, and lets `fill` set the rest. */
function initWith(
  keywords: readonly string[],
  fill?: (self: PyException, args: Arguments) => void,
): Slots<PyException> {
  return {
    tp_init(py, self, args, kwargs) {
      initialise(py, self, args, keywords.length === 0 ? kwargs : undefined);
      for (const [name, value] of kwargs ?? []) {
        if (!keywords.includes(name)) throw unknownKeyword(py, self.typeName, name);
        self.setAttribute(name, value);
      }
      fill?.(self, args);
    },
  };
}

function fillOsError(self: PyException, args: Arguments): void {
  const [errno, strerror, filename, , filename2] = args;
  if (!errno || !strerror || args.length > 5) return;
  self.setAttribute("errno", errno);
  self.setAttribute("strerror", strerror);
  if (!filename || filename === self.py.None) return;
  self.setAttribute("filename", filename);
  self.setAttribute("filename2", filename2 === self.py.None ? undefined : filename2);
  self.args = self.py.tuple([errno, strerror]);
}

function* describeOsError(py: Python, self: PyException): Task<PyAny> {
  const [errno, strerror, ...files] = ["errno", "strerror", "filename", "filename2"].map((name) =>
    self.attribute(name),
  );
  if (!files[0] && !(errno && strerror)) return yield* py.scope(() => describe(py, self));
  let text = `[Errno ${yield* strText(errno ?? py.None)}] ${yield* strText(strerror ?? py.None)}`;
  if (files[0]) text += `: ${yield* reprText(files[0])}`;
  if (files[0] && files[1]) text += ` -> ${yield* reprText(files[1])}`;
  return py.str(text);
}

const SYNTAX_DETAILS = ["filename", "lineno", "offset", "text", "end_lineno", "end_offset"];

function fillSyntaxError(self: PyException, [message, details, ...rest]: Arguments): void {
  self.setAttribute("msg", message);
  const values = details instanceof PyTuple && rest.length === 0 ? details.items() : [];
  for (const [i, name] of SYNTAX_DETAILS.entries()) self.setAttribute(name, values[i]);
}

function* describeSyntaxError(py: Python, self: PyException): Task<PyAny> {
  const file = self.attribute("filename")?.downcast(PyStr)?.text.split("/").at(-1);
  const line = self.attribute("lineno")?.downcast(PyInt)?.value;
  const place = [file, line === undefined ? undefined : `line ${line}`].filter((part) => part !== undefined).join(", ");
  return py.str((yield* strText(self.attribute("msg") ?? py.None)) + (place && ` (${place})`));
}

function escaped(codePoint: number): string {
  const [prefix, width] = codePoint < 0x100 ? ["x", 2] : codePoint < 0x10000 ? ["u", 4] : ["U", 8];
  return `'\\${prefix}${codePoint.toString(16).padStart(width, "0")}'`;
}

function codecError(verb: "encode" | "decode" | "translate"): Extension {
  const attributes = ["encoding", "object", "start", "end", "reason"];
  const parameters = verb === "translate" ? attributes.slice(1) : attributes;
  function* describeCodecError(py: Python, self: PyException): Task<PyAny> {
    const object = self.attribute("object");
    if (!object) return yield* py.scope(() => describe(py, self));
    const [start = 0, end = 0] = ["start", "end"].map((name) =>
      Number(self.attribute(name)?.downcast(PyInt)?.value ?? 0),
    );
    const codec = verb === "translate" ? "" : `'${yield* strText(self.attribute("encoding") ?? py.None)}' codec `;
    let what = `${verb === "decode" ? "bytes" : "characters"} in position ${start}-${end - 1}`;
    if (end === start + 1 && object instanceof PyStr && start < object.length) {
      what = `character ${escaped(object.codePointAt(start))} in position ${start}`;
    } else if (end === start + 1 && object instanceof PyBytes && start < object.length) {
      what = `byte 0x${object.bytes()[start]?.toString(16).padStart(2, "0")} in position ${start}`;
    }
    return py.str(`${codec}can't ${verb} ${what}: ${yield* strText(self.attribute("reason") ?? py.None)}`);
  }
  const init = initWith([], (self, args) => {
    if (args.length !== parameters.length) {
      throw self.py.error("TypeError", `function takes exactly ${parameters.length} arguments (${args.length} given)`);
    }
    for (const [i, name] of parameters.entries()) self.setAttribute(name, args[i]);
  });
  return { attributes, slots: { ...init, tp_str: describeCodecError } };
}

const EXTENSIONS: Partial<Record<ExceptionName, Extension>> = {
  BaseExceptionGroup: { attributes: ["message", "exceptions"], slots: GROUP_SLOTS, methods: GROUP_METHODS },
  StopIteration: {
    attributes: ["value"],
    slots: initWith([], (self, args) => self.setAttribute("value", args[0] ?? self.py.None)),
  },
  SystemExit: {
    attributes: ["code"],
    slots: initWith([], (self, args) => self.setAttribute("code", args.length > 1 ? self.args : args[0])),
  },
  AttributeError: { attributes: ["name", "obj"], slots: initWith(["name", "obj"]) },
  NameError: { attributes: ["name"], slots: initWith(["name"]) },
  ImportError: {
    attributes: ["msg", "name", "path"],
    slots: initWith(["name", "path"], (self, args) =>
      self.setAttribute("msg", args.length === 1 ? args[0] : undefined),
    ),
  },
  KeyError: { slots: { tp_str: (py, self) => (self.args.length === 1 ? repr(self.args.at(0)) : describe(py, self)) } },
  OSError: {
    attributes: ["errno", "strerror", "filename", "filename2"],
    slots: {
      ...initWith([], fillOsError),
      tp_str: describeOsError,
      tp_new(py, type, args) {
        const [errno] = args;
        const subclass = errno instanceof PyInt && args.length >= 2 ? OS_ERRORS[Number(errno.value)] : undefined;
        return construct(
          py,
          subclass && type === py.exceptionType("OSError") ? py.exceptionType(subclass) : type,
          args,
        );
      },
    },
  },
  SyntaxError: {
    attributes: ["msg", ...SYNTAX_DETAILS],
    slots: { ...initWith([], fillSyntaxError), tp_str: describeSyntaxError },
  },
  UnicodeEncodeError: codecError("encode"),
  UnicodeDecodeError: codecError("decode"),
  UnicodeTranslateError: codecError("translate"),
};

function attribute(name: string): [string, GetSet<PyException>] {
  return [
    name,
    { get: (py, self) => self.attribute(name) ?? py.None, set: (_py, self, value) => self.setAttribute(name, value) },
  ];
}

function defineAll(): ReadonlyMap<ExceptionName, TypeDefinition> {
  const definitions = new Map<ExceptionName, TypeDefinition>([["BaseException", BASE_EXCEPTION]]);
  for (const name of EXCEPTION_NAMES) {
    const base = EXCEPTION_BASES[name];
    if (!base) continue;
    const { attributes, slots, methods } = EXTENSIONS[name] ?? {};
    // Each class repeats its base's `__init__`, which decides whose runs in a class with several bases.
    const init = definitions.get(base)?.slots?.tp_init;
    const definition = defineType<PyException>({
      name,
      storage: PyException,
      base: definitions.get(base),
      mixin: name === "ExceptionGroup" ? definitions.get("Exception") : undefined,
      methods,
      basicsize: attributes && ((py) => builtinLayout(py.version, name)?.basicsize ?? 0),
      subclassable: true,
      slots: { tp_init: init, ...slots },
      getsets: Object.fromEntries(attributes?.map(attribute) ?? []),
    });
    definitions.set(name, definition);
  }
  return definitions;
}

const DEFINITIONS = defineAll();

export function exceptionDefinition(name: ExceptionName): TypeDefinition {
  return DEFINITIONS.get(name) as TypeDefinition;
}
