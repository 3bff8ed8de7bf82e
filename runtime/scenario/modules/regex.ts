// What `re` is built on.
import type { Task } from "../../machine";
import { asSize, bufferBytes, checkPositional, defineType, noArgs, PyAny, PyStr, positional } from "../../objects";
import { Matcher } from "../regex/matcher";
import { Flag, type Pattern, PatternError, PatternParser } from "../regex/pattern";
import { given, textOf } from "./define";

class PyProgram extends PyAny {
  declare parser: PatternParser;
  declare pattern: Pattern;
  isText = true;
}

/** Bytes stand for the characters with their numbers. */
function* charactersOf(value: PyAny): Task<string[]> {
  if (!(value instanceof PyStr) && !value.type.slot("bf_getbuffer")) {
    throw value.py.error("TypeError", `expected string or bytes-like object, got '${value.typeName}'`);
  }
  const points = value instanceof PyStr ? value.codePoints() : yield* bufferBytes(value);
  return Array.from(points, (point) => String.fromCodePoint(point));
}

export const PROGRAM = defineType<PyProgram>({
  name: "_portwright.Program",
  storage: PyProgram,
  slots: {
    *tp_new(py, type, args, kwargs) {
      const [source, flags] = checkPositional(py, "Program", args, 2, 2, kwargs);
      const self = py.heap.create(PyProgram, type);
      self.parser = new PatternParser(
        (yield* charactersOf(source)).join(""),
        (yield* asSize(flags)) | (source instanceof PyStr ? 0 : Flag.a),
      );
      self.isText = source instanceof PyStr;
      try {
        self.pattern = self.parser.parse();
      } catch (error) {
        throw error instanceof PatternError ? py.error("ValueError", error.message) : error;
      }
      return self;
    },
  },
  methods: {
    groups: noArgs((py, { parser }) => {
      const names = py.dict();
      for (const [name, number] of parser.names) names.setString(name, py.int(number));
      return py.tuple([py.int(parser.groups), names]);
    }),
    // `advance` is a search that refuses an empty match where it starts.
    run: positional(3, 4, function* (py, self, [subject, from, to, how]) {
      const mode = how ? textOf(how, "mode") : "search";
      const end = given(to) && Math.max(yield* asSize(to), 0);
      const text = (yield* charactersOf(subject)).slice(0, end);
      if (self.isText !== subject instanceof PyStr) {
        throw py.error(
          "TypeError",
          self.isText
            ? "cannot use a string pattern on a bytes-like object"
            : "cannot use a bytes pattern on a string-like object",
        );
      }
      const first = Math.min(Math.max(yield* asSize(from), 0), text.length);
      const last = mode.endsWith("match") ? first : text.length;
      const matcher = new Matcher(text, self.parser.groups);
      let found = false;
      for (let start = first; start <= last && !found; start++) {
        found = matcher.match(self.pattern, start, (at) => {
          matcher.marks.splice(0, 2, start, at);
          return mode === "fullmatch" ? at === text.length : mode !== "advance" || at > first;
        });
      }
      py.machine.charge(text.length + 4 * matcher.attempts);
      return found ? py.tuple(matcher.marks.map((mark) => py.int(mark))) : py.None;
    }),
  },
});
