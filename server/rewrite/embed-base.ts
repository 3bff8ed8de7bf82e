// Makes a subtype's struct start with its base's.
import {
  descendants,
  type FunctionDefinition,
  isNamed,
  type Member,
  type Node,
  type RecordDefinition,
  recordName,
  type Statement,
  sameRecord,
  sameType,
  spanOf,
  type TranslationUnit,
  textOf,
  tokensIn,
  typeText,
} from "../../runtime/c";
import { spanText } from "../../runtime/report";
import {
  embeddingsOf,
  type Field,
  fieldsOf,
  inheritedSlot,
  type Model,
  ownSlot,
  pathText,
  recordOf,
  type TypeDefinition,
  traceFrom,
} from "../model";
import type { Editor } from "./editor";
import { refuse } from "./refusal";
import { indentationAt, unindented, withComments } from "./style";
import { comesBefore, removeStatements, requireParsed, statementOf } from "./syntax";

export interface Embedding {
  readonly type: TypeDefinition;
  readonly struct: RecordDefinition;
  readonly baseStruct: RecordDefinition;
  /** Undefined for a built-in base. */
  readonly base: TypeDefinition | undefined;
}

/** Returns what the user should know. */
export function embedBase(editor: Editor, model: Model, embedding: Embedding): string | undefined {
  const { type, struct } = embedding;
  const { unit } = type;
  const baseStruct = visibleBase(unit, embedding);
  const { body, members = [] } = struct;
  if (!body || struct.partial || struct.keyword === "union")
    refuse(`\`${recordName(struct)}\` is not a plain struct whose members are all known`);
  editor.span(unit, body);
  const units = model.program.units.filter(({ records }) => records.some((record) => sameRecord(record, struct)));
  requireParsed(units.flatMap(({ functions }) => functions));

  const [present, second] = members.filter((member) => isRecord(member, baseStruct));
  if (second) refuse(`\`${recordName(struct)}\` holds more than one \`${recordName(baseStruct)}\``);
  const nested = present ? undefined : embeddingsOf(struct, baseStruct)[0];
  if (nested)
    refuse(`\`${pathText(nested.path)}\` may be meant as the base, or as a second \`${recordName(baseStruct)}\``);
  const taken = fieldsOf(struct).map(({ member }) => member.name);
  const name =
    present?.name ?? ["base", "super", "head"].find((choice) => !taken.includes(choice) && !unit.macro(choice));
  if (!name) refuse(`\`${recordName(struct)}\` already has members named \`base\`, \`super\` and \`head\``);

  // With the base already there by value, a member of the same name as one of its own is a different member.
  const absorbed = new Map<Member, Field>();
  for (const member of members) {
    const field = member === present ? undefined : counterpart(member, baseStruct, present === undefined);
    if (field) absorbed.set(member, field);
  }
  editor.requireActive(
    units,
    [...absorbed.keys()].flatMap((member) => member.name ?? []),
  );

  if (present && members.every((other) => other === present || other.declaration !== present.declaration)) {
    const exact = editor.span(unit, present.declaration);
    const span = withComments(exact);
    editor.prepend(
      unit,
      body,
      members[0]?.declaration,
      unindented(spanText(span), indentationAt(span.file, exact.start)),
    );
    editor.cut(span);
    removeMembers(editor, unit, members, [...absorbed.keys()]);
  } else {
    editor.prepend(unit, body, members[0]?.declaration, [`${recordName(baseStruct)} ${name};`]);
    removeMembers(editor, unit, members, present ? [present, ...absorbed.keys()] : [...absorbed.keys()]);
  }
  for (const user of units) rewriteUses(editor, user, struct, name, absorbed);
  chainTraverse(editor, model, embedding);
  chainClear(editor, model, embedding);
  dropSecondRelease(editor, model, embedding, absorbed);
  return adviceFor(embedding, baseStruct, name);
}

function isRecord({ type }: Member, record: RecordDefinition): boolean {
  return type.kind === "record" && sameRecord(type.record, record);
}

/** The base's struct as the subtype's unit has it, complete where the subtype's struct is defined. */
function visibleBase(unit: TranslationUnit, { struct, baseStruct, base, type }: Embedding): RecordDefinition {
  const name = recordName(baseStruct);
  const last = baseStruct.members?.at(-1)?.type;
  const variable = base ? (base.itemsize?.value ?? 0) !== 0 : last?.kind === "array";
  if (variable || (last?.kind === "array" && !last.length))
    refuse(`\`${name}\` ends in items of variable size, so nothing can follow it`);
  if (!base) {
    const own = ["tp_dealloc", "tp_traverse", "tp_new", "tp_destroy"].find((slot) => ownSlot(type, slot));
    if (own) refuse(`\`${type.label}\` has its own \`${own}\`, which must also be made to call the built-in base's`);
    return baseStruct;
  }
  const local = unit.records.find((record) => sameRecord(record, baseStruct));
  if (!local?.body || !(local.typedefName ?? local.tag))
    refuse(`\`${name}\` is not declared in this file or its headers`);
  if (!comesBefore(unit, local.body.last, struct.token))
    refuse(`\`${name}\` is defined after \`${recordName(struct)}\`: move it up first`);
  return local;
}

/** The part of the base that a member stands for: its header, an ancestor's struct, or a member of the same name. */
function counterpart(member: Member, base: RecordDefinition, byName: boolean): Field | undefined {
  const fields = fieldsOf(base);
  const record = recordOf(member.type);
  const leading = record && fields.find((field) => field.offset === 0 && isRecord(field.member, record));
  if (leading && (member.offset === 0 || member.name === "ob_base")) return leading;
  if (isNamed(member.type, "PyObject") || isNamed(member.type, "PyVarObject")) {
    refuse(`\`${recordName(base)}\` does not start with the same object header`);
  }
  const [named, another] = byName && member.name ? fields.filter((field) => field.member.name === member.name) : [];
  if (another) refuse(`\`${recordName(base)}\` has more than one \`${member.name}\``);
  if (named && !sameType(named.member.type, member.type)) {
    refuse(
      `\`${member.name}\` is \`${typeText(member.type)}\` here and \`${typeText(named.member.type)}\` in \`${recordName(base)}\``,
    );
  }
  return named;
}

function removeMembers(
  editor: Editor,
  unit: TranslationUnit,
  members: readonly Member[],
  removed: readonly Member[],
): void {
  for (const declaration of new Set(removed.map((member) => member.declaration))) {
    const together = members.filter((member) => member.declaration === declaration);
    const staying = together.filter((member) => !removed.includes(member));
    const [first, last] = [together[0], together.at(-1)];
    if (staying.length > 0 && first && last) {
      const range = { first: first.declarator.first, last: last.declarator.last };
      editor.replace(unit, range, staying.map((member) => textOf(member.declarator)).join(", "));
      continue;
    }
    // One macro may write several members, which can only go together.
    const { start } = spanOf(declaration);
    const written = members.filter((member) => spanOf(member.declaration).start === start);
    const [opening, closing] = [written[0]?.declaration ?? declaration, written.at(-1)?.declaration ?? declaration];
    if (!written.every((member) => removed.includes(member))) editor.span(unit, declaration);
    if (opening !== declaration) continue;
    const next = unit.tokens[unit.tokens.indexOf(closing.last) + 1];
    editor.remove(unit, { first: opening.first, last: next?.text === ";" ? next : closing.last });
  }
}

function rewriteUses(
  editor: Editor,
  unit: TranslationUnit,
  struct: RecordDefinition,
  name: string,
  absorbed: ReadonlyMap<Member, Field>,
): void {
  const paths = new Map([...absorbed].map(([member, field]) => [member.name, `${name}.${pathText(field.path)}`]));
  for (const node of unit.items.flatMap((item) => descendants(item))) {
    const owner = node.kind === "member" ? node.path[0]?.owner : undefined;
    const path = node.kind === "member" && owner && sameRecord(owner, struct) ? paths.get(node.name) : undefined;
    if (path) editor.rename(node.last, path);
    if (node.kind === "member" && node.path.length === 0 && paths.has(node.name)) {
      refuse(
        `the type of \`${textOf(node.object)}\` is not known, so \`${textOf(node)}\` may or may not need the edit`,
      );
    }
    if (node.kind !== "list" || node.type.kind !== "record" || !sameRecord(node.type.record, struct)) continue;
    for (const { member, designator, value } of node.entries) {
      const zeroed = node.entries.length === 1 && /^\{*0\}*$/.test(textOf(value));
      if (!designator && !zeroed) refuse(`\`${textOf(node)}\` initialises a \`${recordName(struct)}\` by position`);
      const [moved, token] = [paths.get(member?.name), designator && unit.tokens[unit.tokens.indexOf(designator) + 1]];
      if (moved && token) editor.rename(token, moved);
    }
  }
}

/** The calls of `visit` that a traverse makes, by the name of the field, or `ob_type` for the instance's type. */
function visitsOf(model: Model, type: TypeDefinition, definition: FunctionDefinition): ReadonlyMap<string, Node> {
  const visits = new Map<string, Node>();
  for (const step of traceFrom(model, { definition, instances: [type] })) {
    if (step.kind !== "call" || step.callee?.definition) continue;
    for (const meaning of step.callee ? [] : (step.arguments[0] ?? [])) {
      const field = meaning.kind === "part" ? meaning.path.findLast((link) => link !== "element") : undefined;
      if (field) visits.set(field.name, step.node);
      if (meaning.kind === "type" && meaning.own) visits.set("ob_type", step.node);
    }
  }
  return visits;
}

/** A subtype's traverse must visit the base's fields, and each only once. Destroy is never chained: HPy runs every one. */
function chainTraverse(editor: Editor, model: Model, { type, base }: Embedding): void {
  const own = ownSlot(type, "tp_traverse")?.definition;
  const inherited = base && inheritedSlot(base, "tp_traverse");
  if (!own || !base || !inherited || inherited.definition === own) return;
  const target = inherited.definition ?? refuse(`the traverse of \`${base.label}\` is not defined here`);
  const [needed, made] = [visitsOf(model, base, target), visitsOf(model, type, own)];
  if ([...needed.keys()].every((field) => made.has(field))) return;

  const unit = model.program.unitOf(own);
  const declared = unit.tokens.find(({ text }) => text === target.symbol.name);
  if (!declared || !comesBefore(unit, declared, own.first) || inherited.api !== ownSlot(type, "tp_traverse")?.api) {
    refuse(`\`${own.symbol.name}\` must call \`${target.symbol.name}\`, which is not declared before it`);
  }
  const repeats = [...needed.keys()].flatMap((field): Statement[] => {
    const visit = made.get(field);
    const statement = visit && own.body.statements.find((inner) => descendants(inner).includes(visit));
    const alone =
      statement && [...made.values()].filter((other) => descendants(statement).includes(other)).length === 1;
    if (visit && (!alone || statement.kind === "return"))
      refuse(`\`${own.symbol.name}\` visits \`${field}\` in a way that cannot be replaced by the base's traverse`);
    return statement ? [statement] : [];
  });
  const [self, visit, argument] = own.parameters;
  const wanted = target.parameters[0]?.type;
  if (!self || !visit || !argument || !wanted) refuse(`\`${own.symbol.name}\` does not have a traverse's parameters`);
  const call = `${target.symbol.name}(${sameType(wanted, self.type) ? "" : `(${typeText(wanted)})`}${self.name}, ${visit.name}, ${argument.name})`;
  const ending = own.body.statements.at(-1);
  const returns = descendants(own.body).filter((node) => node.kind === "return" && !node.first.expansion);
  if (ending?.kind === "return" && ending.value && textOf(ending.value) === "0" && returns.length === 1) {
    editor.replace(unit, ending.value, call);
  } else {
    const result = tokensIn(unit, own).some(({ text }) => text === "status")
      ? editor.freshName(unit, "base_status")
      : "status";
    editor.prepend(unit, own.body, own.body.statements[0], [
      `int ${result} = ${call};`,
      `if (${result})`,
      `\treturn ${result};`,
    ]);
  }
  removeStatements(editor, own, repeats);
}

/** Only a subtype's own `tp_clear` runs, so a cycle through the base's fields needs it to call the base's. */
function chainClear(editor: Editor, model: Model, { type, base }: Embedding): void {
  const own = ownSlot(type, "tp_clear")?.definition;
  const target = base && inheritedSlot(base, "tp_clear")?.definition;
  if (!own || !target || model.calls.reachableFrom(own).has(target)) return;
  const unit = model.program.unitOf(own);
  const declared = unit.tokens.find(({ text }) => text === target.symbol.name);
  const [self, wanted] = [own.parameters[0], target.parameters[0]?.type];
  const ending = own.body.statements.at(-1);
  if (!declared || !comesBefore(unit, declared, own.first) || !self || !wanted) return;
  if (ending?.kind !== "return" || !ending.value || textOf(ending.value) !== "0") return;
  const cast = sameType(wanted, self.type) ? "" : `(${typeText(wanted)})`;
  editor.replace(unit, ending.value, `${target.symbol.name}(${cast}${self.name})`);
}

/** A member that now is the base's must not be freed by both destroys. */
function dropSecondRelease(
  editor: Editor,
  model: Model,
  { type, base }: Embedding,
  absorbed: ReadonlyMap<Member, Field>,
): void {
  const own = ownSlot(type, "tp_destroy")?.definition;
  const inherited = base && inheritedSlot(base, "tp_destroy")?.definition;
  if (!own || !inherited) return;
  const names = new Set([...absorbed.keys()].map((member) => member.name));
  const handedOver = (definition: FunctionDefinition) =>
    traceFrom(model, { definition, instances: [type] }).flatMap((step) => {
      const part = step.kind === "call" && !step.callee?.definition ? step.arguments[0]?.[0] : undefined;
      const field =
        part?.kind === "part" ? part.path.findLast((link) => link !== "element" && names.has(link.name)) : undefined;
      return step.kind === "call" && field && field !== "element" ? [{ step, name: field.name }] : [];
    });
  const freed = new Set(handedOver(inherited).map(({ name }) => name));
  const repeats = handedOver(own).flatMap(({ step, name }) => {
    if (!freed.has(name) || step.frame.function === inherited) return [];
    const statement =
      step.frame.function === own && /free|close/i.test(textOf(step.node.callee))
        ? statementOf(own, step.node)
        : undefined;
    return [
      statement ?? refuse(`both \`${own.symbol.name}\` and \`${inherited.symbol.name}\` would release \`${name}\``),
    ];
  });
  if (repeats.length > 0) removeStatements(editor, own, repeats);
}

function adviceFor({ type, struct, base }: Embedding, baseStruct: RecordDefinition, name: string): string | undefined {
  const pointer = struct.members?.find(
    (member) => member.type.kind === "pointer" && recordOf(member.type.target) === baseStruct,
  );
  const [own, inherited] = [ownSlot(type, "tp_dealloc"), base && inheritedSlot(base, "tp_dealloc")];
  const notes = [
    pointer && `\`${pointer.name}\` is still a pointer; if it was meant as the base, use \`${name}\` in its place.`,
    own &&
      inherited &&
      own.symbol !== inherited.symbol &&
      `Make sure that \`${own.symbol?.name}\` releases what \`${name}\` holds, as \`${inherited.symbol?.name}\` does.`,
  ];
  return notes.filter(Boolean).join(" ") || undefined;
}
