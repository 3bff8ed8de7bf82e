// Model-written and model-labelled modules, each in a wrong and a right form: `«wrong¦right»` marks where they differ.
import type { PythonVersion } from "../../../runtime/api";
import { isAvailable, type RuleId } from "../../../runtime/report";
import { applyEdits } from "../../../server/rewrite";
import { checkUnits } from "../../../server/rules";
import { LAYOUT_RULES } from "../../../server/rules/layout/list";
import { type Fixture, OPTIONS, parse } from "../harness";

export interface Pair {
  name: string;
  source: string;
  /** Part of the message. */
  says: string;
  /** The right form and the fixed one pass it on the real interpreter, and the wrong form fails it. */
  script: string;
  /** The wrong form passes too: the mistake has no effect that a script can rely on. */
  latent?: boolean;
  severity?: "warning" | "info";
  python?: PythonVersion;
  /** Part of the reason why the fix is disabled; null if there is no fix. */
  refused?: string | null;
}

export type Pairs = Partial<Record<RuleId, Pair[]>>;

export function formOf({ source }: Pair, form: "wrong" | "right") {
  return source.replace(/«([^¦]*)¦([^»]*)»/g, form === "wrong" ? "$1" : "$2");
}

export function layoutFindings(fixture: Fixture, python: PythonVersion = "3.11", advice = false) {
  const options = { ...OPTIONS, targets: [], configuration: { python } };
  const { findings, files } = checkUnits(parse(fixture, { python }), options, LAYOUT_RULES);
  const [skipped] = files.flatMap((file) => file.skipped);
  if (skipped) throw new Error(`${skipped.function}: ${skipped.reason}`);
  return findings.filter(({ rule, severity }) => advice || rule !== "hpy-known-bug" || severity !== "info");
}

export function findingsOf(pair: Pair, text: string) {
  return layoutFindings(text, pair.python, pair.says.includes("Python subclass"));
}

/** The wrong form after its first available fix. */
export function fixedForm(pair: Pair) {
  const text = formOf(pair, "wrong");
  const fixes = findingsOf(pair, text)[0].fixes();
  const fix = fixes.find(isAvailable);
  if (!fix) throw new Error(`no fix: ${JSON.stringify(fixes)}`);
  return applyEdits(text, fix.edits);
}

export const HPY = "#include <hpy.h>\n";
export const HYBRID = "#include <Python.h>\n#include <structmember.h>\n#include <hpy.h>\n";
export const CAPI = "#include <Python.h>\n#include <structmember.h>\n";

/** The end of an HPy module whose exec slot runs `body`. */
export function exec(body: string, defines = "", module = "") {
  return `
HPyDef_SLOT(m_exec, HPy_mod_exec)
static int m_exec_impl(HPyContext *ctx, HPy mod)
{
    ${body}
    return 0;
}
static HPyDef *m_defines[] = { ${defines}&m_exec, NULL };
static HPyModuleDef m_def = { .defines = m_defines${module} };
HPy_MODINIT(m, m_def)
`;
}

/** Statements that add the HPy type with the spec `name_spec`. */
export function add(name: string, ...parameters: string[]) {
  const rows = parameters.map((row) => `{ HPyType_SpecParam_${row} }, `).join("");
  return `${rows && `HPyType_SpecParam ${name}_params[] = { ${rows}{ 0 } };\n    `}if (!HPyHelpers_AddType(ctx, mod, "${name}", &${name}_spec, ${rows ? `${name}_params` : "NULL"}))
        return -1;`;
}

/** An exec slot's body that makes `Base`, and `Kid` from it. */
export function family(baseParameters = "NULL", role = "Base") {
  return `HPy base = HPyType_FromSpec(ctx, &Base_spec, ${baseParameters});
    if (HPy_IsNull(base))
        return -1;
    HPyType_SpecParam params[] = { { HPyType_SpecParam_${role}, base }, { 0 } };
    int ok = HPy_SetAttr_s(ctx, mod, "Base", base) == 0 && HPyHelpers_AddType(ctx, mod, "Kid", &Kid_spec, params);
    HPy_Close(ctx, base);
    if (!ok)
        return -1;`;
}

export function over(builtin: string) {
  return `(HPyType_SpecParam[]){ { HPyType_SpecParam_Base, ctx->h_${builtin} }, { 0 } }`;
}

/** The end of a single-phase C API module whose init runs `body`. */
export function init(body: string, methods = "NULL") {
  return `
static PyModuleDef m_def = { PyModuleDef_HEAD_INIT, "m", NULL, -1, ${methods} };
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *mod = PyModule_Create(&m_def);
    if (!mod)
        return NULL;
    ${body}
    return mod;
}
`;
}

export function addStatic(name: string) {
  return `if (PyModule_AddType(mod, &${name}_Type) < 0) { Py_DECREF(mod); return NULL; }`;
}

export function addSpec(name: string, call = `PyType_FromSpec(&${name}_spec)`) {
  return `PyObject *${name}_type = ${call};
    if (!${name}_type || PyModule_AddObject(mod, "${name}", ${name}_type) < 0) { Py_XDECREF(${name}_type); Py_DECREF(mod); return NULL; }`;
}

/** An `HPyDef` named `type_field` for a `long` member. */
export function member(type: string, field: string) {
  return `HPyDef_MEMBER(${type}_${field}, "${field}", HPyMember_LONG, offsetof(${type}, ${field}))`;
}

/** The spec `name_spec`, with its table of definitions. */
export function spec(name: string, fields: string, ...defines: string[]) {
  const table = `static HPyDef *${name}_defines[] = { ${defines.map((one) => `&${name}_${one}, `).join("")}NULL };\n`;
  return `${defines.length > 0 ? table : ""}static HPyType_Spec ${name}_spec = {
    .name = "m.${name}",
    ${fields}${defines.length > 0 ? `\n    .defines = ${name}_defines,` : ""}
};`;
}

export function sized(name: string, flags = "") {
  return `.basicsize = sizeof(${name}), .builtin_shape = SHAPE(${name}),${flags && ` .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_${flags},`}`;
}

/** A static type, `name_Type`. */
export function staticType(name: string, fields: string) {
  return `static PyTypeObject ${name}_Type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.${name}",
    ${fields}
};`;
}

/** A C API spec, `name_spec`. */
export function capiSpec(name: string, size: string, slots = "", flags = "") {
  return `static PyType_Slot ${name}_slots[] = { ${slots && `${slots}, `}{0, NULL} };
static PyType_Spec ${name}_spec = { "m.${name}", ${size}, 0, Py_TPFLAGS_DEFAULT${flags && ` | ${flags}`}, ${name}_slots };`;
}
