// `BaseExceptionGroup`, and how `except*` takes one apart and puts it together again.

import type { Task } from "../../machine/task";
import { plural } from "../../report";
import {
  type Arguments,
  call,
  callMethod,
  collect,
  exceptionMatches,
  isCallable,
  isExceptionClass,
  isSequence,
  isTrue,
  type Maybe,
  type Method,
  makeException,
  oneArg,
  optionalAttr,
  type PyAny,
  PyException,
  PyStr,
  PyTuple,
  PyType,
  type Python,
  type Slots,
  setAttr,
  settle,
  strText,
} from "../core";
import { CLASS_GETITEM } from "./generic-alias";

type Halves = [match: PyException | undefined, rest: PyException | undefined];

/** Undefined if it is no group. */
function membersOf(exception: PyException): PyException[] | undefined {
  return exception
    .attribute("exceptions")
    ?.downcast(PyTuple)
    ?.items()
    .filter((item) => item instanceof PyException);
}

function* construct(py: Python, asked: PyType, args: Arguments): Task<PyAny> {
  const [message, listed] = args;
  const refusal = (problem: string): unknown => py.error("TypeError", `BaseExceptionGroup.__new__() ${problem}`);
  if (!message || !listed || args.length > 2) throw refusal(`takes exactly 2 arguments (${args.length} given)`);
  if (!(message instanceof PyStr)) throw refusal(`argument 1 must be str, not ${message.typeName}`);
  if (!isSequence(listed)) throw py.error("TypeError", "second argument (exceptions) must be a sequence");
  const members = yield* collect(listed);
  if (members.length === 0) throw py.error("ValueError", "second argument (exceptions) must be a non-empty sequence");
  const stranger = members.findIndex((member) => !(member instanceof PyException));
  if (stranger >= 0)
    throw py.error("ValueError", `Item ${stranger} of second argument (exceptions) is not an exception`);
  const [ordinary, narrow] = [py.exceptionType("Exception"), py.exceptionType("ExceptionGroup")];
  const allOrdinary = members.every((member) => member.type.isSubtype(ordinary));
  if (!allOrdinary && asked.isSubtype(ordinary)) {
    throw py.error(
      "TypeError",
      `Cannot nest BaseExceptions in ${asked === narrow ? "an ExceptionGroup" : `'${asked.name}'`}`,
    );
  }
  const group = py.heap.create(PyException, allOrdinary && asked === narrow.base ? narrow : asked);
  group.args = py.tuple(args);
  group.setAttribute("message", message);
  group.setAttribute("exceptions", py.tuple(members));
  return group;
}

function* newGroup(py: Python, message: PyAny, members: PyAny): Task<PyException> {
  return yield* makeException(py.exceptionType("BaseExceptionGroup"), py.tuple([message, members]));
}

/** A group like `whole`, with only these members. */
function* partOf(whole: PyException, members: readonly PyException[]): Task<PyException | undefined> {
  const { py } = whole;
  if (members.length === 0) return undefined;
  const part = yield* callMethod(whole, "derive", [py.list(members)]);
  if (!(part instanceof PyException && membersOf(part))) {
    throw py.error("TypeError", "derive must return an instance of BaseExceptionGroup");
  }
  part.traceback = whole.traceback;
  part.context = whole.context;
  part.cause = whole.cause;
  const notes = yield* optionalAttr(whole, "__notes__");
  if (notes) yield* setAttr(part, "__notes__", py.list(yield* collect(notes)));
  return part;
}

function* split(
  exception: PyException,
  matches: (each: PyException) => Maybe<boolean>,
  wantsRest: boolean = true,
): Task<Halves> {
  if (yield* settle(matches(exception))) return [exception, undefined];
  const members = membersOf(exception);
  if (!members) return [undefined, exception];
  const halves: Halves[] = [];
  for (const member of members) halves.push(yield* split(member, matches, wantsRest));
  const side = (at: 0 | 1): PyException[] => halves.flatMap((pair) => pair[at] ?? []);
  return [yield* partOf(exception, side(0)), wantsRest ? yield* partOf(exception, side(1)) : undefined];
}

function matcher(condition: PyAny): (each: PyException) => Maybe<boolean> {
  if ((condition.downcast(PyTuple)?.items() ?? [condition]).every((each) => isExceptionClass(each))) {
    return (each) => exceptionMatches(each, condition);
  }
  if (condition instanceof PyType || !isCallable(condition)) {
    throw condition.py.error("TypeError", "expected a function, exception type or tuple of exception types");
  }
  return function* (each) {
    return yield* isTrue(yield* call(condition, [each]));
  };
}

export const GROUP_SLOTS: Slots<PyException> = {
  tp_new: construct,
  *tp_str(py, self) {
    const count = membersOf(self)?.length ?? 0;
    return py.str(`${yield* strText(self.attribute("message") ?? py.None)} (${plural(count, "sub-exception")})`);
  },
};

export const GROUP_METHODS: Readonly<Record<string, Method<PyException>>> = {
  __class_getitem__: CLASS_GETITEM,
  derive: oneArg((py, self, members) => newGroup(py, self.attribute("message") ?? py.None, members)),
  split: oneArg(function* (py, self, condition) {
    return py.tuple((yield* split(self, matcher(condition))).map((half) => half ?? py.None));
  }),
  subgroup: oneArg(function* (_py, self, condition) {
    return (yield* split(self, matcher(condition), false))[0];
  }),
};

/** What an `except*` clause catches, always as a group, and what it leaves. */
export function* splitForHandler(exception: PyException, classes: PyAny): Task<Halves> {
  const { py } = exception;
  const [match, rest] = yield* split(exception, matcher(classes));
  return [match && !membersOf(match) ? yield* newGroup(py, py.str(""), py.tuple([match])) : match, rest];
}

function leavesOf(exception: PyException): PyException[] {
  return membersOf(exception)?.flatMap(leavesOf) ?? [exception];
}

/** What a `try` with `except*` ends in. `kept` are the parts of `original` that were not caught, or were raised again. */
export function* combineRaised(
  original: PyException,
  kept: readonly PyException[],
  raised: readonly PyException[],
): Task<PyException | undefined> {
  const { py } = original;
  if (!membersOf(original)) return raised[0] ?? kept[0];
  const leaves = new Set(kept.flatMap(leavesOf));
  const [remainder] = yield* split(original, (each) => leaves.has(each), false);
  const all = remainder ? [...raised, remainder] : raised;
  return all.length > 1 ? yield* newGroup(py, py.str(""), py.list(all)) : all[0];
}
