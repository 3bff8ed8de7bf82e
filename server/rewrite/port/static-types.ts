// Turns static types into specs that behave as they did: immutable, and no more instantiable than before.
import {
  type Assignment,
  type Call,
  calleeOf,
  constantValue,
  type Expression,
  editableSpan,
  type FunctionDefinition,
  type Initializer,
  type Item,
  type Node,
  type Statement,
  type Token,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { type Model, ownSlot, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { commentsIn, functionLines, layOut, lineEnd } from "../style";
import { comesBefore, itemAt, requireParsed } from "../syntax";
import { isCallOf } from "./body/objects";
import { removeMacros, writeOut } from "./macro-uses";
import { nameOf, prefixOf } from "./naming";
import { isLabelComment, type Reference, removeUnused, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf, initialisedLines, insertRow, isZero } from "./rows";

const SPEC_FIELDS = new Set(["tp_name", "tp_basicsize", "tp_itemsize", "tp_flags", "tp_base"]);
const OFFSET_MEMBERS = new Map([
  ["tp_weaklistoffset", "__weaklistoffset__"],
  ["tp_dictoffset", "__dictoffset__"],
  ["tp_vectorcall_offset", "__vectorcalloffset__"],
]);
const BASETYPE = 1 << 10;
const IMMUTABLE = "Py_TPFLAGS_IMMUTABLETYPE";
const NO_INSTANCES = "Py_TPFLAGS_DISALLOW_INSTANTIATION";

interface Conversion {
  readonly type: TypeDefinition;
  readonly variable: Variable;
  /** What the initialiser and the set-up code give each member. */
  readonly values: ReadonlyMap<string, Initializer>;
  /** The set-up statements that the spec replaces. */
  readonly assignments: readonly Statement[];
  /** The function that creates it. */
  readonly ready: string;
}

/** Converts the types and their static subtypes, which may not derive from a heap type. Returns the names of all. */
export function convertStaticTypes(revision: Revision, wanted: readonly TypeDefinition[]): readonly string[] {
  const { model, unit } = revision;
  const types = [...new Set(wanted.flatMap((type) => [type, ...model.subtypesOf(type)]))].filter(
    ({ form }) => form === "static",
  );
  if (types.length === 0) return [];
  if (!unit.macro(IMMUTABLE)) {
    defineImmutable(revision);
    return convertStaticTypes(revision, revision.types(wanted.map(nameOf)));
  }
  requireParsed(unit.functions);
  const macros = writeOut(revision, () =>
    revision.types(types.map(nameOf)).flatMap((type) => hiddenSetUp(revision, type)),
  );
  if (macros.size > 0) {
    removeMacros(revision, macros);
    return convertStaticTypes(revision, revision.types(wanted.map(nameOf)));
  }
  const suites = types.flatMap((type) =>
    type.slots.flatMap(({ variable }) => (variable === type.variable ? [] : (variable?.name ?? []))),
  );

  revision.step((editor) => {
    const conversions = types.map((type) => readConversion(revision, editor, type));
    const absorbed = new Set<Node>(conversions.flatMap(({ assignments }) => assignments));
    for (const conversion of conversions) {
      writeSpec(revision, editor, conversion, conversions);
      rewriteUses(revision, editor, conversion, conversions, absorbed);
      for (const statement of conversion.assignments) editor.remove(unit, statement);
    }
  });
  removeUnused(revision, suites);
  return types.map(nameOf);
}

/** The tokens of a type's definition and readying, which a macro of the author's may hide. */
function hiddenSetUp(revision: Revision, type: TypeDefinition): readonly Token[] {
  const calls = readyingCalls(revision.model, type).filter((call) =>
    call.arguments.some((each) => addressed(each) === type.variable),
  );
  return [...calls, ...(type.list ? [type.list] : [])]
    .filter((node) => "refused" in editableSpan(revision.unit, node))
    .flatMap(({ first, last }) => [first, last]);
}

/** Python 3.9 has no such flag, and ignores its bit. */
function defineImmutable(revision: Revision): void {
  const { unit } = revision;
  const { file, end } = (
    unit.inclusions.find(({ name }) => /(^|\/)(Python|hpy)\.h$/.test(name)) ??
    refuse("the file does not include `Python.h`")
  ).last.spelling;
  const below = lineEnd(file, end);
  const includes =
    /^(?:[ \t]*#[ \t]*include[ \t]*(?:<|"(?:hpy|structmember)\.h).*(?:\r\n?|\n))*/.exec(file.text.slice(below))?.[0] ??
    "";
  const lines = ["", `#ifndef ${IMMUTABLE} /* new in Python 3.10 */`, `#define ${IMMUTABLE} (1UL << 8)`, "#endif"];
  revision.step((editor) => editor.insert(file, below + includes.length, layOut(editor.style(unit, file), lines)));
  if (!revision.unit.macro(IMMUTABLE)) refuse("a type made from a spec cannot be immutable before Python 3.10");
  revision.advice.add("Before Python 3.10 a type made from a spec cannot be immutable, so there it can be patched.");
}

function readConversion(revision: Revision, editor: Editor, type: TypeDefinition): Conversion {
  const { variable, list, label } = type;
  const calls = readyingCalls(revision.model, type);
  if (type.unit !== revision.unit) refuse(`\`${label}\` is defined in another file`);
  if (variable?.linkage === "none" || variable?.type.kind !== "record" || !list || variable.initializer !== list) {
    refuse(`\`${label}\` is not a plain \`PyTypeObject\` variable with an initialiser`);
  }
  if (!type.complete) refuse(`not all of the tables of \`${label}\` could be read`);
  if (calls.length === 0) refuse(`the call that readies \`${label}\` was not found`);
  if (!nameOf(type).includes("."))
    refuse(`\`${label}\` needs its module's name in \`tp_name\` first, or it would lose \`__module__\``);
  if (type.metaclasses.some((meta) => meta.kind !== "builtin")) refuse(`\`${label}\` has a metaclass`);
  if (variable.linkage === "external" && revision.isUsedElsewhere(variable.name))
    refuse(`other files use \`${variable.name}\``);
  editor.requireActive([revision.unit], [variable.name]);
  editor.span(revision.unit, list);

  const index = UnitIndex.of(revision);
  const values = new Map(list.entries.map(({ member, value }) => [member?.name ?? "", value]));
  const assignments: Statement[] = [];
  for (const { node, item } of index.referencesTo(variable)) {
    const access = index.parentOf(node);
    const assignment = access?.kind === "member" ? index.parentOf(access) : undefined;
    if (access?.kind !== "member" || assignment?.kind !== "assignment" || assignment.target !== access) continue;
    assignments.push(setUpStatement(index, assignment, item, calls));
    values.set(access.name, assignment.value);
  }
  values.delete("ob_base");
  for (const [name, value] of values) if (isZero(value)) values.delete(name);
  return { type, variable, values, assignments, ready: editor.freshName(revision.unit, `${prefixOf(type)}_ready`) };
}

/** A spec can take over only what always happens, before the type is readied. */
function setUpStatement(index: UnitIndex, assignment: Assignment, item: Item, calls: readonly Call[]): Statement {
  const statement = index.parentOf(assignment);
  const site = calls.find((call) => index.ancestorsOf(call).at(-1) === item);
  const unconditional =
    statement?.kind === "expression" && item.kind === "function" && index.parentOf(statement) === item.body;
  if (!unconditional || assignment.operator || !site || !comesBefore(index.unit, assignment.last, site.first)) {
    refuse(`\`${textOf(assignment)}\` is not a plain assignment before the type is readied`);
  }
  return statement;
}

/** Readying a subtype readies its base, so a base may have no call of its own. */
function readyingCalls(model: Model, type: TypeDefinition): readonly Call[] {
  const creation = [type, ...model.subtypesOf(type)].find((each) => each.creation)?.creation;
  return creation ? [...creation.through, creation.call] : [];
}

function writeSpec(revision: Revision, editor: Editor, conversion: Conversion, all: readonly Conversion[]): void {
  const { unit } = revision;
  const { type, variable, values, assignments, ready } = conversion;
  const code = (member: string): string | undefined => {
    const value = values.get(member);
    return value && constantCode(editor, revision, value);
  };
  const [slots, spec] = ["slots", "spec"].map((suffix) => editor.freshName(unit, `${prefixOf(type)}_${suffix}`));
  const members = offsetMembers(revision, editor, conversion);
  const rows = [...values].flatMap(([name, value]) => slotRows(revision, editor, type, name, value));
  if (members.table) rows.push(`{Py_tp_members, ${members.table}}`);

  // Python 3.9 has no flag for it.
  const refuser =
    forbidsInstances(type) && !unit.macro(NO_INSTANCES) && editor.freshName(unit, `${prefixOf(type)}_refuse_new`);
  if (refuser) rows.push(`{Py_tp_new, ${refuser}}`);

  const written = values.get("tp_base");
  const base = all.find(({ variable }) => written && addressed(written) === variable);
  const baseCode = base ? base.variable.name : written && codeOf(editor, unit, withoutCastsIfAny(written));
  const itemsize = code("tp_itemsize");
  const entries = [
    `.name = ${code("tp_name")}`,
    ...(values.has("tp_basicsize") ? [`.basicsize = ${code("tp_basicsize")}`] : []),
    ...(itemsize ? [`.itemsize = ${itemsize}`] : []),
    `.flags = ${[code("tp_flags") ?? "Py_TPFLAGS_DEFAULT", ...addedFlags(revision, conversion)].join(" | ")}`,
    `.slots = ${slots}`,
  ];

  const index = UnitIndex.of(revision);
  const definition = itemAt(unit, variable.token);
  const span = editor.span(unit, definition);
  const style = editor.style(unit, span.file);
  const create = baseCode ? `PyType_FromSpecWithBases(&${spec}, (PyObject *)${baseCode})` : `PyType_FromSpec(&${spec})`;
  const lines = [
    ...members.lines,
    ...(refuser
      ? [
          ...functionLines(
            style,
            "static PyObject *",
            `${refuser}(PyTypeObject *type, PyObject *args, PyObject *kwargs)`,
            [`PyErr_SetString(PyExc_TypeError, "cannot create '${nameOf(type)}' instances");`, "return NULL;"],
          ),
          "",
        ]
      : []),
    ...initialisedLines(`static PyType_Slot ${slots}[]`, [...rows, "{0, NULL}"]),
    "",
    ...initialisedLines(`static PyType_Spec ${spec}`, entries),
    "",
    ...functionLines(style, "static int", `${ready}(void)`, [
      ...(base ? [`if (${base.ready}() < 0)`, "\treturn -1;"] : []),
      `if (${variable.name} == NULL)`,
      `\t${variable.name} = (PyTypeObject *)${create};`,
      `return ${variable.name} == NULL ? -1 : 0;`,
    ]),
  ];

  const declarations = index.declarationsOf(variable);
  for (const { item, declarator } of declarations) {
    if (item !== definition) editor.replace(unit, tokenRange(declarator.name), `*${variable.name}`);
    else if (item.declarators.length > 1) refuse(`\`${variable.name}\` shares its declaration with another name`);
  }
  const storage = definition.kind === "declaration" ? textOf(definition.specifiers) : "static PyTypeObject";
  const declaredAbove = declarations[0]?.item !== definition && variable.linkage === "internal";
  const comments = commentsIn(spanText(span)).filter((comment) => !isLabelComment(comment));
  const pointer = [...comments, ...(declaredAbove ? [] : [`${storage} *${variable.name};`])];
  // What set-up code assigned may be declared anywhere above that code, and a base must be ready to be called.
  const setUp = readyingFunction(revision, type);
  const isLate = (each: Conversion): boolean =>
    each.assignments.length > 0 || all.some((other) => other !== each && derivesFrom(each, other));
  const inPlace = assignments.length === 0 && !isLate(conversion) && comesBefore(unit, definition.last, setUp.first);
  const replacement = inPlace ? [...pointer, ...(pointer.length > 0 ? [""] : []), ...lines] : pointer;
  editor.replaceSpan(span, layOut(style, replacement).trimEnd());
  if (inPlace) return;
  const baseFirst =
    base && all.indexOf(base) < all.indexOf(conversion) && readyingFunction(revision, base.type) === setUp;
  editor.insertAbove(unit, setUp, [...(base && !baseFirst ? [`static int ${base.ready}(void);`, ""] : []), ...lines]);
}

function derivesFrom(left: Conversion, right: Conversion): boolean {
  return left.type.bases.some((base) => base.kind === "defined" && base.type === right.type);
}

/** The function whose body names the type when it is readied. */
function readyingFunction(revision: Revision, type: TypeDefinition): FunctionDefinition {
  const calls = readyingCalls(revision.model, type);
  const naming = calls.find((call) => call.arguments.some((argument) => addressed(argument) === type.variable));
  const call = naming ?? calls.at(-1);
  const item = call && UnitIndex.of(revision).ancestorsOf(call).at(-1);
  return item?.kind === "function" ? item : refuse(`\`${type.label}\` is readied in another file`);
}

function withoutCastsIfAny(value: Initializer): Initializer {
  return value.kind === "list" ? value : withoutCasts(value);
}

function addressed(value: Initializer): Variable | undefined {
  const inner = withoutCastsIfAny(value);
  const named = inner.kind === "address" && inner.operand.kind === "name" ? inner.operand.symbol : undefined;
  return named?.kind === "variable" ? named : undefined;
}

/** Code that is going into a static initialiser. */
function constantCode(editor: Editor, revision: Revision, value: Initializer): string {
  const inner = withoutCastsIfAny(value);
  const named = inner.kind === "address" ? inner.operand : inner;
  const isAddress =
    named.kind === "name" &&
    (named.symbol.kind !== "variable" ||
      (named.symbol.linkage !== "none" && (inner !== named || named.type.kind === "array")));
  const isConstant =
    isAddress || inner.kind === "string" || (inner.kind !== "list" && constantValue(inner) !== undefined);
  if (!isConstant) refuse(`\`${textOf(value)}\` is not a constant, so a spec cannot hold it`);
  return codeOf(editor, revision.unit, isAddress ? inner : value);
}

function slotRows(
  revision: Revision,
  editor: Editor,
  type: TypeDefinition,
  name: string,
  value: Initializer,
): readonly string[] {
  if (SPEC_FIELDS.has(name) || OFFSET_MEMBERS.has(name)) return [];
  if (name.startsWith("tp_as_")) {
    const suite = addressed(value) ?? refuse(`\`${textOf(value)}\` is not the address of a table`);
    const slots = type.slots.filter(({ variable }) => variable === suite);
    const setUp = readyingFunction(revision, type);
    const references = UnitIndex.of(revision).referencesTo(suite);
    if (references.some(({ item }) => item.kind === "function" && item !== setUp)) {
      refuse(`code refers to \`${suite.name}\`, which a spec would copy`);
    }
    return slots.flatMap((slot) => slotRows(revision, editor, type, slot.name, slot.node));
  }
  if (!revision.unit.macro(`Py_${name}`)) refuse(`a spec has no slot for \`${name}\``);
  return [
    `{Py_${name}, ${name === "tp_doc" && value.kind !== "string" ? "(void *)" : ""}${constantCode(editor, revision, value)}}`,
  ];
}

/** A spec gives its offsets as members with special names. */
function offsetMembers(
  revision: Revision,
  editor: Editor,
  { type, values }: Conversion,
): { readonly lines: readonly string[]; readonly table?: string } {
  const { unit } = revision;
  const [kind, flag] =
    unit.macro("T_PYSSIZET") || !unit.macro("Py_T_PYSSIZET")
      ? ["T_PYSSIZET", "READONLY"]
      : ["Py_T_PYSSIZET", "Py_READONLY"];
  const rows = [...OFFSET_MEMBERS].flatMap(([member, name]) => {
    const value = values.get(member);
    return value ? [`{"${name}", ${kind}, ${constantCode(editor, revision, value)}, ${flag}}`] : [];
  });
  if (rows.length === 0) return { lines: [] };
  const existing = type.tables.find(({ role }) => role === "members");
  if (existing) {
    for (const row of rows) insertRow(editor, unit, existing.list, row);
    return { lines: [] };
  }
  const table = editor.freshName(unit, `${prefixOf(type)}_members`);
  const header = unit.macro(kind) ? [] : ["#include <structmember.h>", ""];
  return { table, lines: [...header, ...initialisedLines(`static PyMemberDef ${table}[]`, [...rows, "{NULL}"]), ""] };
}

function derivesFromObject({ bases }: TypeDefinition): boolean {
  return bases.every((base) => base.kind === "builtin" && base.name === "object");
}

function forbidsInstances(type: TypeDefinition): boolean {
  return derivesFromObject(type) && !ownSlot(type, "tp_new");
}

function addedFlags({ model, unit, advice }: Revision, { type, values }: Conversion): readonly string[] {
  const flags = [IMMUTABLE];
  if (forbidsInstances(type) && unit.macro(NO_INSTANCES)) flags.push(NO_INSTANCES);
  if (type.flags?.value === undefined && values.has("tp_flags")) refuse(`the flags of \`${type.label}\` are not known`);
  if (model.subtypesOf(type).length > 0 && ((type.flags?.value ?? 0) & BASETYPE) === 0) {
    flags.push("Py_TPFLAGS_BASETYPE");
    advice.add(`A spec's base needs \`Py_TPFLAGS_BASETYPE\`, so Python can now subclass \`${type.label}\`.`);
  }
  if (!derivesFromObject(type) && !ownSlot(type, "tp_new")) {
    advice.add(`\`${type.label}\` has no \`tp_new\` of its own, so pickle protocol 0 may now accept it.`);
  }
  return flags;
}

function rewriteUses(
  revision: Revision,
  editor: Editor,
  conversion: Conversion,
  all: readonly Conversion[],
  absorbed: ReadonlySet<Node>,
): void {
  const { unit } = revision;
  const { type, variable, ready } = conversion;
  const index = UnitIndex.of(revision);
  const replaced = new Set<Node>(all.flatMap((each) => each.type.list ?? []));
  const live = index
    .referencesTo(variable)
    .filter(({ node }) => !index.ancestorsOf(node).some((outer) => absorbed.has(outer) || replaced.has(outer)));
  const setUp = readyingFunction(revision, type);
  const site = live.find(({ item }) => item === setUp);
  const bySubtypes = revision.model.subtypesOf(type).flatMap((subtype) => readyingCalls(revision.model, subtype));
  const exists = bySubtypes.some(
    (call) => !site || (index.ancestorsOf(call).includes(setUp) && comesBefore(unit, call.last, site.node.first)),
  );
  if (!site && !exists) refuse(`\`${variable.name}\` is readied through a table or a pointer`);

  // A reference that set-up takes and gives to nothing kept a static type from being freed. Now the variable does.
  const callOn = ({ node }: Reference): Node | undefined => index.useOf(index.parentOf(node) ?? node).user;
  const calls = live.filter(({ item }) => item === setUp).map(callOn);
  const givesAway = !calls.every((call) => isCallOf(call, /^Py(_INCREF|Type_Ready|Module_Add(Type|ObjectRef))$/));
  for (const reference of live) {
    const { node, item } = reference;
    const use = index.parentOf(node);
    const call = callOn(reference);
    const statement =
      item === setUp && reference !== site && isCallOf(call, /^Py_INCREF$/) ? index.parentOf(call) : undefined;
    if (!givesAway && statement?.kind === "expression" && index.parentOf(statement) === setUp.body) {
      editor.remove(unit, statement);
      continue;
    }
    if (item.kind !== "function" || index.ancestorsOf(node).some(declaresStatic)) {
      refuse(`a static initialiser holds the address of \`${variable.name}\`, which a spec's type does not have yet`);
    }
    if (use?.kind === "member") editor.rename(unit.tokens[unit.tokens.indexOf(use.last) - 1] ?? use.last, "->");
    else if (use?.kind !== "address") refuse(`\`${textOf(use ?? node)}\` uses the type object by value`);
    else if (reference !== site || !createAt(revision, editor, reference, use, ready, exists))
      editor.rename(use.first, "");
  }
}

function declaresStatic(node: Node): boolean {
  return (
    node.kind === "declaration" &&
    node.declarators.some(({ symbol }) => symbol.kind === "variable" && symbol.storage === "static")
  );
}

/** Creates the type where set-up first needs it. True if the call that held its address is gone. */
function createAt(
  revision: Revision,
  editor: Editor,
  { node }: Reference,
  address: Expression,
  ready: string,
  exists: boolean,
): boolean {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const { user: call } = index.useOf(address);
  if (call?.kind === "call" && calleeOf(call)?.name === "PyType_Ready") {
    editor.replace(unit, call, `${ready}()`);
    return true;
  }
  if (exists) return false;
  const test = call?.kind === "call" && call.type.kind === "integer" ? index.parentOf(call) : undefined;
  const bound =
    test?.kind === "binary" && test.left === call ? `${test.operator} ${constantValue(test.right)}` : undefined;
  const returnsStatus = call?.kind === "call" && calleeOf(call)?.name === "PyModule_AddType";
  if (!test || !call || (!returnsStatus && bound !== "< 0" && bound !== "== -1")) {
    refuse(`\`${textOf(call ?? node)}\` uses the type before a call whose failure could stand for its creation's`);
  }
  const outer = index.parentOf(test);
  const failsIfTrue = (node: Node | undefined): boolean =>
    node?.kind === "if" || (node?.kind === "logical" && node.operator === "||");
  const isCondition = bound === "< 0" ? failsIfTrue(outer) : failsIfTrue(test);
  const { file, start, end } = editor.span(unit, call);
  editor.insert(file, start, isCondition ? `${ready}() < 0 || ` : `(${ready}() < 0 ? -1 : `);
  if (!isCondition) editor.insert(file, end, ")");
  return false;
}
