import { isUsableUnderLimit, limitedLevelOf, minorVersion, type PythonVersion } from "../../../runtime/api";
import {
  type CType,
  descendants,
  type FunctionDefinition,
  type Item,
  type MemberAccess,
  producerOf,
  type RecordDefinition,
  recordName,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { variableOf } from "../../flow";
import { apiNamesUsed, oncePerSpelling } from "../../flow/api-names";
import { declaresStaticTypePart, isOpaque, isStaticTypePart, namesOpaqueStruct } from "../../flow/targets";
import { type Model, perDefinition, recordOf } from "../../model";
import { buildFix, itemAt, refuse } from "../../rewrite";
import { useTypeData } from "../../rewrite/layout";
import { accessorOf, useAccessor } from "../../rewrite/targets";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";

export const opaqueStructAccess = defineRule({
  id: "opaque-struct-access",
  summary: "Code reads, embeds or names a struct that the limited API hides.",
  why: `
    The limited API keeps the layout of types, lists, frames and the other built-in objects to itself, so that it can
    change between versions. Only \`PyObject\`, \`PyVarObject\`, \`Py_buffer\` and the definition tables keep their
    members. What fills in a static type is left to \`static-type\`.`,
  wrong: `
    static int can_subclass(PyTypeObject *type)
    {
        return (type->tp_flags & Py_TPFLAGS_BASETYPE) != 0;
    }`,
  right: `
    static int can_subclass(PyTypeObject *type)
    {
        return (PyType_GetFlags(type) & Py_TPFLAGS_BASETYPE) != 0;
    }`,
  fix: `
    The quick-fix calls the accessor: \`PyType_GetSlot\` for a slot, and \`PyType_GetName\` or \`%N\` for a \`tp_name\` in a
    message. A type that embeds its base's struct gets a negative \`basicsize\` instead (PEP 697, from Python 3.12).`,

  *check({ model, configuration: { python } }) {
    const { program } = model;
    const accesses = program.functions.flatMap((fn) =>
      hiddenAccesses(fn).map((node) => ({ node, fn, token: node.last })),
    );
    yield* oncePerSpelling(accesses).map(({ node, fn }) => accessReport(model, fn, node, python));
    const explained = new Set<Item>(accesses.map(({ fn }) => fn));
    for (const unit of program.units) {
      for (const record of unit.records) {
        const reports = embeddings(model, record, python);
        if (reports.length > 0) explained.add(itemAt(unit, record.token));
        yield* reports;
      }
    }
    yield* mentions(model, explained, python);
  },
});

function hiddenRecord(type: CType): RecordDefinition | undefined {
  const record = recordOf(type.kind === "array" ? type.element : type);
  return record && isOpaque(record) ? record : undefined;
}

function readsHidden(node: MemberAccess): boolean {
  const owner = node.path[0]?.owner;
  return owner !== undefined && isOpaque(owner) && !producerOf(node.last)?.macro.builtin;
}

/** Of a chain such as `type->tp_as_number->nb_add`, only the whole. */
const hiddenAccesses = perDefinition((fn): readonly MemberAccess[] => {
  const all = descendants(fn.body).filter((node): node is MemberAccess => node.kind === "member" && readsHidden(node));
  const inner = new Set(all.filter(({ name }) => !name.startsWith("tp_")).map(({ object }) => withoutCasts(object)));
  return all.filter((node) => {
    const variable = node.arrow ? undefined : variableOf(node.object);
    return !inner.has(node) && !(variable && isStaticTypePart(variable));
  });
});

function accessReport(model: Model, fn: FunctionDefinition, node: MemberAccess, python: PythonVersion): Report {
  const limit = { python, level: limitedLevelOf(model.program.unitOf(fn), python) };
  const accessor = accessorOf(node, limit);
  const owner = node.path[0]?.owner;
  const fix = (): Fix =>
    buildFix(model.program, { title: `Use ${code(accessor ?? "")}`, safe: node.name !== "tp_name" }, (editor) =>
      useAccessor(editor, model, { node, fn }, limit),
    );
  return {
    at: node,
    message: `The limited API hides the members of ${code(owner ? recordName(owner) : "")}, so ${code(node.name)} does not compile.${accessor ? ` Use ${code(accessor)}.` : ""}`,
    fixes: () => (accessor && !accessor.startsWith("PyObject_") ? [fix()] : []),
  };
}

function embeddings(model: Model, record: RecordDefinition, python: PythonVersion): readonly Report[] {
  return (record.members ?? []).flatMap((member) => {
    const hidden = hiddenRecord(member.type);
    if (!hidden) return [];
    const type = member.offset === 0 ? model.types.find(({ struct }) => struct?.record === record) : undefined;
    const fix = (): Fix =>
      buildFix(model.program, { title: "Use a negative `basicsize` (PEP 697)", safe: false }, (editor) => {
        if (minorVersion(python) < 12) refuse(`it needs Python 3.12, and ${python} is chosen`);
        if (type?.form !== "spec") refuse("only a type made from a spec can have one");
        if (/^Py(?:Long|Tuple|Bytes)Object$/.test(recordName(hidden))) refuse("the base keeps its items at its end");
        return useTypeData(editor, model, type, record, true);
      });
    return {
      at: member.declaration,
      message: `${code(recordName(record))} embeds ${code(recordName(hidden))}, whose size the limited API hides. From Python 3.12, use a negative \`basicsize\` and \`PyObject_GetTypeData\` (PEP 697).`,
      fixes: () => (type ? [fix()] : []),
    };
  });
}

/** Uses of a hidden struct's name that no access or embedding explains: a cast, a `sizeof`, a variable. */
function* mentions(model: Model, explained: ReadonlySet<Item>, python: PythonVersion): Iterable<Report> {
  for (const [name, uses] of apiNamesUsed(model)) {
    const [first] = uses;
    if (!first || !namesOpaqueStruct(first)) continue;
    // Some are declared without their members, so that a pointer to one is fine.
    const isDeclared = isUsableUnderLimit(python, name, limitedLevelOf(first.unit, python));
    const unexplained = uses.filter(
      ({ item }) => !declaresStaticTypePart(item) && (isDeclared || !explained.has(item)),
    );
    for (const { at, token } of oncePerSpelling(unexplained)) {
      const { file, end } = token.spelling;
      if (isDeclared && !/^\s*\)/.test(file.text.slice(end, end + 8))) continue;
      const hidden = isDeclared ? `the size of ${code(name)}` : code(name);
      yield {
        at,
        message: `The limited API hides ${hidden}. Hold the object as a \`PyObject *\`, and ask it through functions.`,
      };
    }
  }
}
