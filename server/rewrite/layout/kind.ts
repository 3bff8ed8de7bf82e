// Turns pure HPy types into legacy ones, whose structs hold the object header, and back.
import { builtinLayout, type Configuration, type PythonVersion } from "../../../runtime/api";
import {
  calleeOf,
  childrenOf,
  descendants,
  isNamed,
  type Member,
  type Node,
  pointee,
  type RecordDefinition,
  recordName,
  sameRecord,
  spanOf,
  type TranslationUnit,
  textOf,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import {
  embeddingsOf,
  hasObjectHeader,
  hasStorage,
  isGenerated,
  isObjectPointer,
  isPureType,
  lineageOf,
  type Model,
  recordOf,
  startsWith,
  structNamed,
  type TypeDefinition,
} from "../../model";
import { buildFix, type Editor } from "../editor";
import { embedBase } from "../embed-base";
import { buildRevision } from "../port/revision";
import { refuse } from "../refusal";
import { layOut, lineStart } from "../style";
import { requireParsed } from "../syntax";
import { setShape, unitWith } from "./spec";

const HYBRID_ADVICE = "A legacy type needs the `hybrid` or `cpython` ABI: build with `--hpy-abi=hybrid`.";

function nodesOf({ program }: Model): readonly Node[] {
  return program.units.flatMap(({ items }) =>
    items.flatMap((item) => (item.kind === "function" && isGenerated(item) ? [] : descendants(item))),
  );
}

/** The first access or `offsetof` that names one of the members. */
function useOf(model: Model, members: readonly Member[]): Node | undefined {
  const wanted = new Set(members.map((member) => model.program.member(member)));
  return model
    .shared(nodesOf)
    .find((node) => node.kind === "member" && node.path.some((member) => wanted.has(model.program.member(member))));
}

/** Refuses unless the struct is only ever an instance: a header must not be copied, cleared or held in another struct. */
function requireInstancesOnly(model: Model, struct: RecordDefinition): void {
  const name = recordName(struct);
  const isIt = (record: RecordDefinition | undefined): boolean => !!record && startsWith(record, struct);
  requireParsed(model.program.functions);
  const measured = model.types.flatMap((type) => type.struct?.record ?? []);
  for (const outer of model.program.units.flatMap(({ records }) => records)) {
    const inside = embeddingsOf(outer, struct);
    const isSubtype = measured.some((record) => sameRecord(record, outer)) && inside.length === 1;
    if (inside.length > 0 && !isSubtype) refuse(`\`${recordName(outer)}\` holds a \`${name}\` as plain data`);
  }
  const sizes = new Set<Node | undefined>(model.types.map((type) => type.struct?.node));
  for (const node of model.shared(nodesOf)) {
    const declared = node.kind === "declaration" ? node.declarators : [];
    const variable = declared.find(
      ({ symbol, type }) => symbol.kind === "variable" && isIt(recordOf(type.kind === "array" ? type.element : type)),
    );
    // A snippet may write `struct { … } Name;` for a typedef.
    if (variable && !model.program.units.some(({ snippet }) => snippet)) {
      refuse(`\`${variable.name.text}\` is a \`${name}\` that is no object`);
    }
    if (node.kind === "sizeof" && !sizes.has(node) && isIt(recordOf(node.measured.type))) {
      refuse(`\`${textOf(node)}\` would then include the header`);
    }
    if (node.kind === "member" || node.kind === "address" || node.kind === "sizeof" || node.kind === "offsetof")
      continue;
    const copy = childrenOf(node).find(
      (child) => "type" in child && child.kind !== "function" && isIt(recordOf(child.type)),
    );
    if (copy) refuse(`\`${textOf(copy)}\` copies a whole \`${name}\`, which would then include the header`);
  }
}

function removeMember(editor: Editor, struct: RecordDefinition, member: Member): void {
  if (struct.members?.some((other) => other !== member && other.declaration === member.declaration)) {
    refuse(`\`${member.name}\` shares its declaration with another member`);
  }
  const unit = unitWith(editor, member.declaration.first);
  const next = unit.tokens[unit.tokens.indexOf(member.declaration.last) + 1];
  editor.remove(unit, { first: member.declaration.first, last: next?.text === ";" ? next : member.declaration.last });
}

/** Puts first in the struct the header, or the built-in base's struct, in place of any header that is elsewhere in it. */
export function addHeader(
  editor: Editor,
  model: Model,
  python: PythonVersion,
  type: TypeDefinition,
  struct: RecordDefinition,
): void {
  const { root } = lineageOf(python, type);
  const { body, members = [] } = struct;
  if (!body || struct.keyword === "union") refuse(`\`${recordName(struct)}\` is not a plain struct`);
  if (root.kind === "imported" || (root.kind === "unknown" && type.bases.length > 0)) {
    refuse(`the struct of the base of \`${type.label}\` is not known`);
  }
  requireInstancesOnly(model, struct);
  const base = root.kind === "builtin" && root.name !== "object" ? root.name : undefined;
  const layout = base && builtinLayout(python, base);
  if (base && (!layout || (layout.itemsize > 0 && !layout.itemsAtEnd))) refuse(`no struct can extend \`${base}\``);
  const name = ["base", "super", "head"].find((choice) => members.every((member) => member.name !== choice));
  const header = layout ? `${layout.struct} ${name};` : type.itemsize?.value ? "PyObject_VAR_HEAD" : "PyObject_HEAD";
  const old = members.filter((member) => isNamed(member.type, "PyObject") || isNamed(member.type, "PyVarObject"));
  const named = old.some((member) => member.name !== "ob_base" || header !== "PyObject_HEAD") && useOf(model, old);
  if (named) refuse(`\`${textOf(named)}\` names the header that is there`);
  editor.prepend(unitWith(editor, body.first), body, members[0]?.declaration, [header]);
  for (const member of old) removeMember(editor, struct, member);
}

/** Returns advice if the build must change. */
function includePython(editor: Editor, unit: TranslationUnit): string | undefined {
  if (unit.snippet || unit.inclusions.some(({ name }) => /(^|\/)Python\.h$/.test(name))) return undefined;
  const hpy = unit.inclusions.find(({ name }) => /(^|\/)hpy\.h$/.test(name)) ?? refuse("`hpy.h` is not included here");
  const { file } = spanOf(hpy);
  // `Python.h` must come before the standard headers.
  const earlier = unit.inclusions.find((other) => other.resolved === "builtin" && spanOf(other).file === file) ?? hpy;
  const plain = !/^\s*#\s*(if|el|endif)/m.test(
    file.text.slice(Math.max(0, lineStart(file, spanOf(earlier).start)), spanOf(hpy).start),
  );
  const offset = lineStart(file, spanOf(plain ? earlier : hpy).start);
  editor.insert(file, offset, layOut(editor.style(unit, file), ["#include <Python.h>"]));
  return HYBRID_ADVICE;
}

/** The pure types that must be of one kind with this one. */
function pureFamily(model: Model, python: PythonVersion, type: TypeDefinition): readonly TypeDefinition[] {
  const line = [type, ...lineageOf(python, type).ancestors].filter(isPureType);
  const top = line.at(-1) ?? type;
  const family = new Set([...line, ...model.subtypesOf(top)]);
  for (const { struct } of family) {
    const twins = model.types.filter(
      (other) => struct?.record && other.struct?.record && sameRecord(other.struct.record, struct.record),
    );
    for (const twin of twins) for (const one of [twin, ...model.subtypesOf(twin)]) family.add(one);
  }
  return [...family].filter(isPureType);
}

function isHeaded(record: RecordDefinition): boolean {
  return hasObjectHeader({ kind: "record", record });
}

/** Gives the type, and the pure types that it is related to, the legacy shape and a header. Returns advice. */
function makeLegacy(editor: Editor, model: Model, python: PythonVersion, type: TypeDefinition): string | undefined {
  const family = pureFamily(model, python, type);
  const bare = model
    .shared(nodesOf)
    .find((node) => node.kind === "call" && /^_HPy_AsStruct_(?!Legacy)/.test(calleeOf(node)?.name ?? ""));
  if (bare) refuse(`\`${textOf(bare)}\` names a shape itself`);
  setShape(editor, model, family, "Legacy");
  const headed: RecordDefinition[] = [];
  const advice: (string | undefined)[] = [];
  for (const one of family.filter(hasStorage)) {
    const struct = one.struct?.record ?? refuse(`the struct of \`${one.label}\` is not known`);
    if (headed.some((other) => sameRecord(other, struct))) continue;
    headed.push(struct);
    const { ancestors, root } = lineageOf(python, one);
    const base = ancestors.find(hasStorage);
    const baseStruct = base?.struct?.record;
    if (baseStruct && startsWith(struct, baseStruct)) continue;
    if (base && baseStruct && !isPureType(base)) {
      requireInstancesOnly(model, struct);
      advice.push(embedBase(editor, model, { type: one, struct, baseStruct, base }));
    } else if (!isHeaded(struct)) addHeader(editor, model, python, one, struct);
    else {
      const wanted = root.kind === "builtin" ? builtinLayout(python, root.name)?.struct : undefined;
      const builtin = wanted ? structNamed(one.unit, wanted) : undefined;
      if (builtin && !startsWith(struct, builtin))
        refuse(`\`${recordName(struct)}\` does not start with a \`${wanted}\``);
    }
  }
  const files = new Set<unknown>();
  for (const unit of new Set(family.map((one) => one.unit))) {
    const hpy = unit.inclusions.find(({ name }) => name.endsWith("hpy.h"));
    if (files.size !== files.add(hpy && spanOf(hpy).file.path).size) advice.push(includePython(editor, unit));
  }
  return [...new Set(advice)].filter(Boolean).join(" ") || undefined;
}

export function legacyFix(model: Model, python: PythonVersion, type: TypeDefinition): Fix {
  return buildFix(model.program, { title: `Make \`${type.label}\` a legacy type`, safe: false }, (editor) =>
    makeLegacy(editor, model, python, type),
  );
}

/** Makes a pure base legacy, then embeds it in each legacy subtype that has a struct of its own. */
export function legacyBaseFix(model: Model, configuration: Configuration, base: TypeDefinition): Fix {
  const { python } = configuration;
  const unembedded = (within: Model, top: TypeDefinition): readonly TypeDefinition[] =>
    within.subtypesOf(top).filter((type) => {
      const [struct, inherited] = [type, lineageOf(python, type).ancestors.find(hasStorage)].map(
        (one) => one?.struct?.record,
      );
      return struct && inherited && !isPureType(type) && !startsWith(struct, inherited);
    });
  const names = unembedded(model, base).map(({ name }) => name?.value ?? "");
  if (names.length === 0) return legacyFix(model, python, base);
  const plan = { title: `Make \`${base.label}\` a legacy type, and embed it`, safe: false };
  return buildRevision(model, base.unit, configuration, plan, (revision) => {
    const advise = (advice: string | undefined): unknown => advice && revision.advice.add(advice);
    revision.step((editor) => advise(makeLegacy(editor, model, python, base)));
    for (const name of new Set(names)) {
      const [type] = revision.types([name]);
      const parent = type && lineageOf(python, type).ancestors.find(hasStorage);
      const [struct, baseStruct] = [type?.struct?.record, parent?.struct?.record];
      if (!type || !struct || !baseStruct || startsWith(struct, baseStruct)) continue;
      revision.step((editor) => advise(embedBase(editor, revision.model, { type, struct, baseStruct, base: parent })));
    }
  });
}

/** Gives the type and its subtypes the shape of their built-in base, and takes `header` out of its struct. */
export function makePure(
  editor: Editor,
  model: Model,
  python: PythonVersion,
  type: TypeDefinition,
  header?: Member,
): undefined {
  const { root, ancestors } = lineageOf(python, type);
  const family = [type, ...model.subtypesOf(type)];
  const legacy = family.find((one) => one.api === "capi" || one.tables.some(({ role }) => role === "slots"));
  if (legacy) refuse(`\`${legacy.label}\` has C API slots, which need the header`);
  if (ancestors.some((ancestor) => hasStorage(ancestor) && !isPureType(ancestor))) refuse("its base is a legacy type");
  const shape = root.kind === "builtin" ? builtinLayout(python, root.name)?.shape : undefined;
  if (!shape && type.bases.length > 0) refuse(`HPy has no shape for the base of \`${type.label}\``);
  const struct = type.struct?.record;
  const cast = model.shared(nodesOf).find((node) => {
    const sides = node.kind === "cast" ? [node.type, node.operand.type] : [];
    const isOwn = sides
      .map((side) => recordOf(pointee(side)))
      .map((record) => !!record && !!struct && startsWith(record, struct));
    return isOwn.includes(true) && sides.some((side, index) => !isOwn[index] && isObjectPointer(side));
  });
  if (cast) refuse(`\`${textOf(cast)}\` takes the struct for the object itself`);
  if (header) {
    const use = useOf(model, [header]);
    if (use) refuse(`\`${textOf(use)}\` uses \`${header.name}\``);
    if (header.owner.members?.length === 1) refuse(`\`${recordName(header.owner)}\` would be empty`);
    editor.requireActive(model.program.units, [header.name ?? ""]);
    removeMember(editor, header.owner, header);
  }
  setShape(editor, model, family, shape ?? "Object");
  return undefined;
}
