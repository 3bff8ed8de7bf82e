import {
  availability,
  familyOf,
  headerNoLongerImplied,
  isUsableUnderLimit,
  LIMITED_TWINS,
  limitedLevelOf,
  minorVersion,
  type PythonVersion,
} from "../../../runtime/api";
import { descendants, type FunctionDefinition, type Name, type TranslationUnit } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiNamesUsed, type NameUse, oncePerSpelling } from "../../flow/api-names";
import { declaresStaticTypePart, namesOpaqueStruct } from "../../flow/targets";
import { type Model, perDefinition } from "../../model";
import { buildFix, lineEnd, refuse } from "../../rewrite";
import { useLimitedCall } from "../../rewrite/targets";
import { writtenName } from "../../rewrite/usage";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";

export const notInLimitedApi = defineRule({
  id: "not-in-limited-api",
  summary: "A name is outside the limited API of the chosen version.",
  why: `
    An extension built with \`Py_LIMITED_API\` loads on every later Python, but the headers then hide most macros that
    read a struct, and every private function. The version is the one that the code gives \`Py_LIMITED_API\`, or else
    the chosen Python; code that tests the macro is read with it defined. From 3.11 the limited \`Python.h\` also stops
    including \`string.h\`, \`stdlib.h\`, \`stdio.h\` and \`errno.h\`.`,
  wrong: `
    static PyObject *count(PyObject *module, PyObject *args)
    {
        return PyLong_FromSsize_t(PyTuple_GET_SIZE(args));
    }`,
  right: `
    static PyObject *count(PyObject *module, PyObject *args)
    {
        return PyLong_FromSsize_t(PyTuple_Size(args));
    }`,
  fix: `
    The quick-fix calls the limited counterpart, with the cast that the macro used to supply, or adds the missing
    \`#include\`. Where there is no counterpart, go through Python: import the module and call its function.`,

  *check({ model, configuration: { python } }) {
    const levels = new Map(model.program.units.map((unit) => [unit, limitedLevelOf(unit, python)]));
    for (const [name, uses] of apiNamesUsed(model)) {
      // What an earlier version had is `removed-api`.
      const versions = availability(name)?.versions ?? [];
      const isNewer = versions.every((version) => minorVersion(version) > minorVersion(python));
      if (versions.length === 0 || !(isNewer || versions.includes(python))) continue;
      const hiddenAt = new Set(
        [...new Set(levels.values())].filter((level) => !isUsableUnderLimit(python, name, level)),
      );
      if (hiddenAt.size === 0) continue;
      for (const use of oncePerSpelling(uses).filter(({ unit }) => !isNewer || !lacksHeader(unit))) {
        const level = levels.get(use.unit) ?? 0;
        if (hiddenAt.has(level) && !isReportedOtherwise(use)) yield reportOf(model, use, python, level);
      }
    }
    for (const unit of model.program.units) yield* missingIncludes(model, unit, python);
  },
});

/** A header that was not found may include any other, or define what this Python lacks. */
function lacksHeader({ inclusions }: TranslationUnit): boolean {
  return inclusions.some(({ resolved }) => resolved === "missing");
}

/** An object's struct is `opaque-struct-access`, and what fills in a static type is `static-type`. */
function isReportedOtherwise(use: NameUse): boolean {
  const { name, unit, item } = use;
  if (namesOpaqueStruct(use)) return true;
  // `#ifndef PyTuple_GET_ITEM` is true under the limit, so a fallback in its branch takes over.
  const fallback = new RegExp(`#\\s*define\\s+${name}\\b`);
  return (
    declaresStaticTypePart(item) ||
    unit.inactive.some(({ span }) => fallback.test(span.file.text.slice(span.start, span.end)))
  );
}

function reportOf(model: Model, use: NameUse, python: PythonVersion, level: number): Report {
  const { name, at } = use;
  const since = availability(name)?.limitedSince;
  const joins = since !== undefined && since > level ? `; it joins in 3.${since}` : "";
  const listed = LIMITED_TWINS.get(name);
  const twin =
    listed && (familyOf(listed.use) === "libc" || isUsableUnderLimit(python, listed.use, level)) ? listed : undefined;
  const isOpenCoded = twin?.edit?.startsWith("do ");
  const advice = isOpenCoded
    ? " Store the new value, then release the old one."
    : twin
      ? ` Use ${code(twin.use)}.`
      : "";
  const fix = (): readonly Fix[] => {
    if (!twin?.edit) return [];
    const plan = { title: isOpenCoded ? `Write ${code(name)} out` : `Use ${code(twin.use)}`, safe: !twin.caveat };
    return [
      buildFix(model.program, plan, (editor) => {
        useLimitedCall(editor, model, use, twin);
        return twin.caveat;
      }),
    ];
  };
  return { at, message: `${code(name)} is not in the limited API of Python 3.${level}${joins}.${advice}`, fixes: fix };
}

/** The first use of each function and variable of the C library. */
const libraryNames = perDefinition((fn: FunctionDefinition): readonly Name[] => {
  const names = descendants(fn.body).filter(
    (node): node is Name =>
      node.kind === "name" && node.symbol.origin === "builtin" && familyOf(writtenName(node).text) === "libc",
  );
  return [...new Map(names.toReversed().map((node) => [writtenName(node).text, node])).values()].reverse();
});

function* missingIncludes(model: Model, unit: TranslationUnit, python: PythonVersion): Iterable<Report> {
  const include = unit.inclusions.find(({ name }) => /(?:^|\/)Python\.h$/.test(name));
  if (!include || unit.snippet || lacksHeader(unit)) return;
  const headerOf = headerNoLongerImplied(unit, python);
  const seen = new Set<string>();
  for (const node of unit.functions.flatMap(libraryNames)) {
    const name = writtenName(node).text;
    const header = seen.has(name) ? undefined : headerOf(name);
    seen.add(name);
    if (!header || seen.has(header)) continue;
    seen.add(header);
    const fix = (): Fix =>
      buildFix(model.program, { title: `Include ${code(`<${header}>`)}`, safe: true }, (editor) => {
        const { file, end } = include.last.spelling;
        if (lineEnd(file, end) === end) refuse("the file ends at its `#include`");
        editor.insert(file, lineEnd(file, end), `#include <${header}>${editor.style(unit, file).newline}`);
        return undefined;
      });
    const message = `${code(name)} comes from ${code(`<${header}>`)}, which the limited API's \`Python.h\` does not include.`;
    yield { at: node, message, fixes: () => [fix()] };
  }
}
