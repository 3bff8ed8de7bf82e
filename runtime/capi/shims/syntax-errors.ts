// Putting a place in a source file on the exception that is set.
import { writtenFile } from "../../libc";
import type { Task } from "../../machine";
import { decodeBytes, optionalAttr, type PyAny, PyStr, type Python, setAttr, str } from "../../objects";
import { latin1 } from "../c-memory";
import { FLAG, OPTIONAL, type Parameter, STRING, VALUE } from "../parameters";
import { type Caller, type Shims, shim } from "../shim";

const FILE_NAME: Parameter<PyAny | undefined> = (caller, call, index) =>
  FLAG(caller, call, index) ? STRING(caller, call, index) : undefined;

/** Only a file that the run wrote has lines. */
function programText(py: Python, file: PyAny | undefined, line: number): PyStr | undefined {
  const bytes = file instanceof PyStr ? writtenFile(py.machine, file.text) : undefined;
  const text =
    bytes &&
    latin1(bytes)
      .replace(/\r\n?/g, "\n")
      .split(/(?<=\n)/)[line - 1];
  return text
    ? decodeBytes(
        py,
        Uint8Array.from(text, (each) => each.charCodeAt(0)),
        "utf-8",
        "replace",
      )
    : undefined;
}

function* locate(
  { py }: Caller,
  file: PyAny | undefined,
  line: number,
  column: number = -1,
  endLine: number = line,
  endColumn: number = -1,
): Task<void> {
  const exception = py.takePending();
  if (!exception) return;
  const known = (value: number): PyAny => (value < 0 ? py.None : py.int(value));
  const attributes = {
    lineno: py.int(line),
    offset: known(column),
    ...(py.minor >= 10 && { end_lineno: known(endLine), end_offset: known(endColumn) }),
    filename: file,
    text: programText(py, file, line),
  };
  for (const [name, value] of Object.entries(attributes)) if (value) yield* setAttr(exception, name, value);
  // A traceback shows the place of any exception that has these.
  if (!(yield* optionalAttr(exception, "msg"))) yield* setAttr(exception, "msg", yield* str(exception));
  yield* setAttr(exception, "print_file_and_line", py.None);
  py.restorePending(exception);
}

export const SYNTAX_ERRORS: Shims = {
  PyErr_SyntaxLocation: shim([FILE_NAME, VALUE], locate),
  PyErr_SyntaxLocationEx: shim([FILE_NAME, VALUE, VALUE], locate),
  PyErr_SyntaxLocationObject: shim([OPTIONAL, VALUE, VALUE], locate),
  PyErr_RangedSyntaxLocationObject: shim([OPTIONAL, VALUE, VALUE, VALUE, VALUE], locate),
  PyErr_ProgramText: shim([FILE_NAME, VALUE], ({ py }, file, line) => programText(py, file, line)),
  PyErr_ProgramTextObject: shim([OPTIONAL, VALUE], ({ py }, file, line) => programText(py, file, line)),
};
