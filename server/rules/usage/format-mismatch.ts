import { minorVersion, type PythonVersion } from "../../../runtime/api";
import { type Call, calleeOf, constantNumber, type Inclusion, isNullConstant, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { plural } from "../../../runtime/report";
import { type FormattedCall, formattedCall } from "../../flow/usage";
import type { Program } from "../../model";
import { buildFix } from "../../rewrite";
import { insertAboveInclude, respell } from "../../rewrite/usage";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { restsOnGuess } from "./formats/guesses";
import { keywordMistake } from "./formats/keywords";
import { matchingUnit } from "./formats/matching-unit";
import { describe, reconcile, severityOf, wrongArguments } from "./formats/misfits";
import { lacksCleanBefore } from "./formats/ssize-clean";
import { problemText } from "./formats/wording";

export const formatMismatch = defineRule({
  id: "format-mismatch",
  summary: "A format string disagrees with its arguments, its keyword list or the API that reads it.",
  why: `
    The compiler does not check the formats of \`PyArg_ParseTuple\`, \`Py_BuildValue\`, \`PyErr_Format\` or their kin. A
    unit that is wider than its variable overwrites the next one, and a missing argument is read from whatever is on
    the stack. HPy knows fewer units than the C API, and says so only when the call runs. Its keyword parsers need a
    tracker for \`O\`. Before Python 3.13, a \`#\` unit needs \`PY_SSIZE_T_CLEAN\` to be defined above \`Python.h\`.`,
  wrong: `
    static PyObject *twice(PyObject *module, PyObject *args)
    {
        int count;
        if (!PyArg_ParseTuple(args, "l", &count))
            return NULL;
        return PyLong_FromLong(2L * count);
    }`,
  right: `
    static PyObject *twice(PyObject *module, PyObject *args)
    {
        int count;
        if (!PyArg_ParseTuple(args, "i", &count))
            return NULL;
        return PyLong_FromLong(2L * count);
    }`,
  fix: `
    The quick-fix writes the unit that fits the argument. Where the unit means more than a size (\`p\`, \`c\`, the length
    of a \`#\`), it changes the variable's type instead. It also defines \`PY_SSIZE_T_CLEAN\`, and ends a keyword list.
    Sizes are those of 64-bit Linux, so \`long\`, \`long long\` and \`Py_ssize_t\` pass for each other.`,

  check({ model: { program }, configuration: { python }, eachFunction }) {
    return eachFunction((fn) =>
      program.nodesOfKind(fn, "call").flatMap((call) => {
        const formatted = formattedCall(program, fn, call, python);
        if (!formatted) return unpackMistake(call) ?? [];
        const mistake = mistakeIn(program, formatted, python);
        return mistake && !restsOnGuess(program.unitOf(fn), formatted) ? mistake : [];
      }),
    );
  },
});

/** The first only: once a format and its arguments are out of step, all that follows is wrong too. */
function mistakeIn(program: Program, formatted: FormattedCall, python: PythonVersion): Report | undefined {
  return (
    badFormat(program, formatted, python) ??
    missingClean(program, formatted, python) ??
    wrongCount(formatted) ??
    wrongTypes(program, formatted, python) ??
    missingTracker(formatted) ??
    keywordMistake(program, formatted)
  );
}

function badFormat(program: Program, formatted: FormattedCall, python: PythonVersion): Report | undefined {
  const { at, call, fn, literal, shape, format } = formatted;
  const { problem, units } = format;
  if (!problem) return undefined;
  const argument = call.arguments[(units.at(-1)?.arguments.at(-1)?.index ?? shape.first - 1) + 1];
  // Only another spelling of an integer can be replaced with no change of meaning.
  const isInteger = problem.kind === "unknown-unit" && /^[bBhH]$|^%.*[diu]$/.test(problem.text);
  const to = isInteger && argument ? matchingUnit(formatted, problem, argument, python) : undefined;
  const fix = (text: string): Fix =>
    buildFix(program, { title: `Use ${code(text)}`, safe: true }, (editor) => {
      if (literal) respell(editor, program.unitOf(fn), literal, [{ ...problem, from: problem.text, to: text }]);
      return undefined;
    });
  const isOptional = literal?.text.slice(0, problem.offset).includes("|") && shape.family === "capi";
  const severity = shape.grammar === "text" || isOptional ? "warning" : "error";
  return { at, severity, message: problemText(formatted, problem, python), fixes: () => (to ? [fix(to)] : []) };
}

function missingClean(program: Program, formatted: FormattedCall, python: PythonVersion): Report | undefined {
  const { at, fn, name, shape, format } = formatted;
  const counting = format.units.find(({ text }) => text.endsWith("#"));
  if (!counting || shape.family === "hpy" || /_SizeT$|^PySys_Audit$/.test(name)) return undefined;
  const unit = program.unitOf(fn);
  const include = lacksCleanBefore(unit, python);
  if (!include) return undefined;
  const [works, isLate] = [minorVersion(python) < 10, unit.macro("PY_SSIZE_T_CLEAN") !== undefined];
  return {
    at,
    severity: works ? "warning" : "error",
    message: `${code(counting.text)} needs \`PY_SSIZE_T_CLEAN\`, which is ${isLate ? "defined too late" : "not defined"}: the call raises \`SystemError\` on Python 3.10 to 3.12.`,
    notes: [{ at: include, message: "it must be defined before this" }],
    fixes: () => [defineClean(program, formatted, include, python)],
  };
}

/** The macro widens every length in the file, so their variables change with it. */
function defineClean(program: Program, { fn }: FormattedCall, include: Inclusion, python: PythonVersion): Fix {
  return buildFix(program, { title: "Define `PY_SSIZE_T_CLEAN`", safe: false }, (editor) => {
    const unit = program.unitOf(fn);
    insertAboveInclude(editor, unit, include, "#define PY_SSIZE_T_CLEAN");
    for (const each of unit.functions) {
      for (const call of program.nodesOfKind(each, "call")) {
        const other = formattedCall(program, each, call, python);
        const lengths = other && wrongArguments(other).filter(({ wanted }) => wanted.type === "Py_ssize_t");
        if (other && lengths)
          reconcile(
            editor,
            other,
            lengths.filter(({ unit }) => unit.text.endsWith("#")),
            python,
          );
      }
    }
    return undefined;
  });
}

function wrongCount({ at, call, format, shape }: FormattedCall): Report | undefined {
  const wanted = format.units.flatMap((unit) => unit.arguments).length;
  const given = call.arguments.slice(shape.first);
  // A macro that was not found may stand for several arguments.
  if (given.some(({ kind }) => kind === "unknown") && given.length < wanted) return undefined;
  const counts = `The format takes ${plural(wanted, "C argument")}, but is given ${given.length}`;
  if (given.length < wanted) {
    const effect = shape.grammar === "parse" ? "writes through" : "reads";
    const severity = shape.grammar === "text" ? "warning" : "error";
    return { at, severity, message: `${counts}: the call ${effect} whatever comes next.` };
  }
  const surplus = given.slice(wanted).find((argument) => !isNullConstant(withoutCasts(argument)));
  return (
    surplus && {
      at,
      severity: shape.grammar === "text" ? "info" : "warning",
      message: `${counts}.`,
      notes: [{ at: surplus, message: shape.grammar === "parse" ? "this is never set" : "this is ignored" }],
    }
  );
}

function wrongTypes(program: Program, formatted: FormattedCall, python: PythonVersion): Report | undefined {
  const wrong = wrongArguments(formatted);
  const worst = wrong.find(({ misfit }) => misfit !== "width") ?? wrong[0];
  if (!worst) return undefined;
  const plan = {
    title: "Make the format and its arguments agree",
    safe: wrong.every(({ misfit }) => misfit !== "kind"),
  };
  return {
    at: formatted.at,
    severity: severityOf(formatted, worst),
    message: `${describe(worst)}.`,
    notes: wrong.map((each) => ({ at: each.argument, message: describe(each) })),
    fixes: () => [buildFix(program, plan, (editor) => void reconcile(editor, formatted, wrong, python))],
  };
}

function missingTracker({ at, call, name, format, shape }: FormattedCall): Report | undefined {
  const tracker = shape.tracker === undefined ? undefined : call.arguments[shape.tracker];
  const needed = format.units.some((unit) => unit.arguments[0]?.role === "tracked-output");
  if (!tracker || !needed || !isNullConstant(withoutCasts(tracker))) return undefined;
  return {
    at,
    message: `${code(name)} needs a tracker for \`O\`, and raises \`SystemError\` without one. Pass the address of an \`HPyTracker\`, and close it after the handle's last use.`,
    notes: [{ at: tracker, message: "the tracker belongs here" }],
  };
}

/** `PyArg_UnpackTuple` has a count where the others have a format. */
function unpackMistake(call: Call): Report | undefined {
  const [, , , limit, ...outputs] = calleeOf(call)?.name === "PyArg_UnpackTuple" ? call.arguments : [];
  const most = limit && constantNumber(limit);
  if (!limit || most === undefined || most <= outputs.length) return undefined;
  const message = `Up to ${plural(most, "argument")} are accepted, but there is room for ${outputs.length}: the call writes through whatever comes next.`;
  return { at: limit, message };
}
