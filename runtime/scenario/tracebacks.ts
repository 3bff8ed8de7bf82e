// An exception as text, in CPython's form, with the C frames among the script's.

import type { StackEntry, Task } from "../machine";
import {
  exceptionMatches,
  existingDict,
  type PyAny,
  PyException,
  PyInt,
  PyList,
  PyStr,
  PyTuple,
  strText,
} from "../objects";
import type { Location } from "../report";
import { plural } from "../report";
import { entriesFrom } from "./types/traceback";

const SHOWN_REPEATS = 3;
const BY_CAUSE = "\nThe above exception was the direct cause of the following exception:\n\n";
const BY_CONTEXT = "\nDuring handling of the above exception, another exception occurred:\n\n";

/** The text of a line of the user's C. */
export type LineReader = (at: Location) => string | undefined;

function describeFrame({ at, function: name }: StackEntry, source: string | undefined): string {
  return `  File "${at.file}", line ${at.line}, in ${name}\n${source?.trim() ? `    ${source.trim()}\n` : ""}`;
}

/** Frames from the outermost to the innermost, with long runs of one frame cut short. */
function formatFrames(frames: readonly (readonly [StackEntry, string | undefined])[]): string {
  const runs: { text: string; count: number }[] = [];
  for (const text of frames.map((frame) => describeFrame(...frame))) {
    const last = runs.at(-1);
    if (last?.text === text) last.count++;
    else runs.push({ text, count: 1 });
  }
  const body = runs.map(({ text, count }) => {
    const hidden = count - SHOWN_REPEATS;
    const note = hidden > 0 ? `  [Previous line repeated ${plural(hidden, "more time")}]\n` : "";
    return text.repeat(Math.min(count, SHOWN_REPEATS)) + note;
  });
  return body.length === 0 ? "" : `Traceback (most recent call last):\n${body.join("")}`;
}

function syntaxPlace(exception: PyException): Location | undefined {
  if (!exceptionMatches(exception, exception.py.exceptionType("SyntaxError"))) return undefined;
  const file = exception.attribute("filename")?.downcast(PyStr)?.text;
  const [line, column = 1] = ["lineno", "offset"].map((name) => exception.attribute(name)?.downcast(PyInt)?.value);
  if (file === undefined || line === undefined) return undefined;
  return { file, line: Number(line), column: Number(column), endLine: Number(line), endColumn: Number(column) + 1 };
}

/** The innermost line of the user's code that the exception passed through. */
export function placeOf(exception: PyException): Location | undefined {
  const places = entriesFrom(exception.traceback).flatMap(({ frame, place, calledC }) =>
    frame.value.frame.code.file.builtin ? calledC : [place, ...calledC],
  );
  return syntaxPlace(exception) ?? places.at(-1)?.at;
}

/** The last line of a traceback. */
export function* summarise(exception: PyException): Task<string> {
  const { py, type } = exception;
  const prefix = ["builtins", "__main__", undefined].includes(type.moduleName) ? "" : `${type.moduleName}.`;
  let detail = "<exception str() failed>";
  try {
    detail = yield* strText((syntaxPlace(exception) && exception.attribute("msg")) ?? exception);
  } catch (error) {
    py.caught(error);
  }
  return `${prefix}${type.qualifiedName}${detail === "" ? "" : `: ${detail}`}`;
}

function pointAt(exception: PyException, { file, line, column }: Location): string {
  const text = exception.attribute("text")?.downcast(PyStr)?.text ?? "";
  const margin = text.length - text.trimStart().length;
  const excerpt = text.trim() ? `    ${text.trim()}\n    ${" ".repeat(Math.max(column - 1 - margin, 0))}^\n` : "";
  return `  File "${file}", line ${line}\n${excerpt}`;
}

/** What follows the frames in a traceback: the summary, with a syntax error's place before it and any notes after. */
export function* describeException(exception: PyException): Task<string> {
  const place = syntaxPlace(exception);
  let text = `${place ? pointAt(exception, place) : ""}${yield* summarise(exception)}\n`;
  const notes = exception.py.minor >= 11 ? existingDict(exception)?.getString("__notes__") : undefined;
  for (const note of notes?.downcast(PyList)?.items() ?? []) text += `${yield* strText(note)}\n`;
  return text;
}

function indented(text: string, margin: string): string {
  return text.replace(/^(?=.*\n)/gm, margin);
}

/** Boxes a group's own text, and under it that of each member. */
function* formatGroup(own: string, members: readonly PyAny[], readLine: LineReader): Task<string> {
  let text = indented(own.replace(/^Traceback/, "Exception Group Traceback"), "  | ").replace(
    /^ {2}\|(?= Exception Group T)/,
    "  +",
  );
  for (const [at, member] of members.filter((each) => each instanceof PyException).entries()) {
    const inner = yield* formatException(member, readLine);
    const isGroup = member.attribute("exceptions") !== undefined;
    text += `  ${at === 0 ? "+-" : "  "}+---------------- ${at + 1} ----------------\n`;
    text += isGroup ? indented(inner.replace(/^ {2}\+(?= Exception Group T)/, "  |"), "  ") : indented(inner, "    | ");
  }
  return /\+-{36}\n$/.test(text) ? text : `${text}    +${"-".repeat(36)}\n`;
}

/** `callers` are C frames, outermost first, above which there is no Python: those of a snippet. */
export function* formatException(
  last: PyException,
  readLine: LineReader,
  callers: readonly StackEntry[] = [],
): Task<string> {
  const seen = new Set<PyException>();
  let text = "";
  let link = "";
  for (let exception: PyException | undefined = last; exception && !seen.has(exception); ) {
    seen.add(last.py.hold(exception));
    const frames = entriesFrom(exception.traceback).flatMap(({ frame, place, calledC }) => {
      const { file } = frame.value.frame.code;
      const own = file.builtin ? [] : [[place, file.path === "<string>" ? "" : file.lineText(place.at.line)] as const];
      return [...own, ...calledC.map((entry) => [entry, readLine(entry.at)] as const)];
    });
    if (exception === last) frames.unshift(...callers.map((entry) => [entry, readLine(entry.at)] as const));
    const own = formatFrames(frames) + (yield* describeException(exception));
    const members = exception.attribute("exceptions")?.downcast(PyTuple)?.items();
    text = `${members ? yield* formatGroup(own, members, readLine) : own}${link}${text}`;
    link = exception.cause ? BY_CAUSE : BY_CONTEXT;
    exception = exception.cause ?? (exception.suppressContext ? undefined : exception.context);
  }
  return text;
}
