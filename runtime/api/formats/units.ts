// The C arguments that each unit of a parse or build format takes.
import type { FormatArgument, FormatCall, FormatRole } from "./types";

export type UnitTable = ReadonlyMap<string, readonly FormatArgument[]>;

type Rows = readonly (readonly [units: string, ...FormatArgument[]])[];

export const taking = (role: FormatRole, type: string): FormatArgument => ({ role, type });
const writes = (type: string): FormatArgument => taking("value-output", type);
const reads = (type: string): FormatArgument => taking("value", type);

const TEXT = taking("text", "const char *");
const TEXT_OUTPUT = taking("text-output", "const char *");
const WIDE_OUTPUT = taking("text-output", "const wchar_t *");
const WIDE_TEXT = taking("text", "const wchar_t *");
const ALLOCATED = taking("allocated-output", "char *");
const OBJECT_OUTPUT = taking("borrowed-output", "PyObject *");
const CONVERSION = [taking("converter", "void *"), taking("converter-data", "void *")];

const PARSE_NUMBERS: Rows = [
  ["b B", writes("unsigned char")],
  ["h", writes("short")],
  ["H", writes("unsigned short")],
  ["i p", writes("int")],
  ["I", writes("unsigned int")],
  ["l", writes("long")],
  ["k", writes("unsigned long")],
  ["L", writes("long long")],
  ["K", writes("unsigned long long")],
  ["f", writes("float")],
  ["d", writes("double")],
];

const BUILD_NUMBERS: Rows = [
  ["i", reads("int")],
  ["I", reads("unsigned int")],
  ["l", reads("long")],
  ["k", reads("unsigned long")],
  ["L", reads("long long")],
  ["K", reads("unsigned long long")],
  ["d f", reads("double")],
];

function table(rows: Rows): UnitTable {
  return new Map(rows.flatMap(([units, ...taken]) => units.split(" ").map((unit) => [unit, taken] as const)));
}

const PARSE: Rows = [
  ...PARSE_NUMBERS,
  ["n", writes("Py_ssize_t")],
  ["c", writes("char")],
  ["C", writes("int")],
  ["D", writes("Py_complex")],
  ["s z y", TEXT_OUTPUT],
  ["s# z# y#", TEXT_OUTPUT, writes("Py_ssize_t")],
  ["s* z* y* w*", taking("buffer-output", "Py_buffer")],
  ["es et", TEXT, ALLOCATED],
  ["es# et#", TEXT, ALLOCATED, writes("Py_ssize_t")],
  ["O S Y U", OBJECT_OUTPUT],
  ["O!", taking("type", "PyTypeObject *"), OBJECT_OUTPUT],
  ["O&", ...CONVERSION],
];

const BUILD: Rows = [
  ...BUILD_NUMBERS,
  ["b B h H c C", reads("int")],
  ["n", reads("Py_ssize_t")],
  ["D", reads("Py_complex *")],
  ["s z y U", TEXT],
  ["s# z# y# U#", TEXT, reads("Py_ssize_t")],
  ["u", WIDE_TEXT],
  ["u#", WIDE_TEXT, reads("Py_ssize_t")],
  ["O S", taking("object", "PyObject *")],
  ["N", taking("stolen", "PyObject *")],
  ["O& S& N&", ...CONVERSION],
];

const hpyParse = (role: FormatRole): UnitTable =>
  table([...PARSE_NUMBERS, ["n", writes("HPy_ssize_t")], ["s", TEXT_OUTPUT], ["O", taking(role, "HPy")]]);

const TABLES = {
  parseBefore12: table([...PARSE, ["u Z", WIDE_OUTPUT], ["u# Z#", WIDE_OUTPUT, writes("Py_ssize_t")]]),
  parse: table(PARSE),
  buildBefore14: table(BUILD),
  build: table([...BUILD, ["p", reads("int")]]),
  hpyParse: hpyParse("borrowed-output"),
  hpyKeywords: hpyParse("tracked-output"),
  hpyBuild: table([...BUILD_NUMBERS, ["n", reads("HPy_ssize_t")], ["s", TEXT], ["O S", taking("object", "HPy")]]),
} as const;

/** The units of a parse or build format, in Python 3.`minor`. */
export function unitsOf({ grammar, family, keywords }: FormatCall, minor: number): UnitTable {
  if (grammar === "parse" && family === "hpy") return keywords === undefined ? TABLES.hpyParse : TABLES.hpyKeywords;
  if (grammar === "parse") return minor < 12 ? TABLES.parseBefore12 : TABLES.parse;
  if (family === "hpy") return TABLES.hpyBuild;
  return minor < 14 ? TABLES.buildBefore14 : TABLES.build;
}
