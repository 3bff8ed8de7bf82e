import type { FormatCall, FormatGrammar } from "./types";

type Row = readonly [names: string, grammar: FormatGrammar, format: number, more?: Partial<FormatCall>];

const ROWS: readonly Row[] = [
  ["PyArg_ParseTuple PyArg_Parse _PyArg_ParseTuple_SizeT _PyArg_Parse_SizeT", "parse", 1],
  ["PyArg_ParseArray _PyArg_ParseStack", "parse", 2],
  ["PyArg_ParseTupleAndKeywords _PyArg_ParseTupleAndKeywords_SizeT", "parse", 2, { keywords: 3, first: 4 }],
  ["PyArg_ParseArrayAndKeywords", "parse", 3, { keywords: 4, first: 5 }],
  ["Py_BuildValue _Py_BuildValue_SizeT", "build", 0],
  ["PyObject_CallFunction PyEval_CallFunction PySys_Audit", "build", 1],
  ["PyObject_CallMethod PyEval_CallMethod _PyObject_CallMethodId", "build", 2],
  ["PyUnicode_FromFormat PySys_FormatStdout PySys_FormatStderr PyErr_FormatUnraisable", "text", 0],
  ["PyErr_Format _PyErr_FormatFromCause PyUnicodeWriter_Format", "text", 1],
  ["PyErr_WarnFormat PyErr_ResourceWarning", "text", 2],
  ["PyErr_WarnExplicitFormat", "text", 5],
  ["PyBytes_FromFormat", "bytes", 0],
  ["PyBytesWriter_Format", "bytes", 1],
  ["HPyArg_Parse", "parse", 4, { tracker: 1 }],
  ["HPyArg_ParseKeywords HPyArg_ParseKeywordsDict", "parse", 5, { tracker: 1, keywords: 6, first: 7 }],
  ["HPy_BuildValue", "build", 1],
  ["HPyUnicode_FromFormat", "text", 1],
  ["HPyErr_Format", "text", 2],
];

const CALLS: ReadonlyMap<string, FormatCall> = new Map(
  ROWS.flatMap(([names, grammar, format, more]) =>
    names.split(" ").map((name): [string, FormatCall] => {
      const family = name.startsWith("HPy") ? "hpy" : "capi";
      return [name, { grammar, family, format, first: format + 1, ...more }];
    }),
  ),
);

/** How a function takes a format, if it takes one with the values after it. */
export function formatCall(name: string): FormatCall | undefined {
  return CALLS.get(name);
}
