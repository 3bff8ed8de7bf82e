// Takes a legacy dealloc or clear out of an HPy type. What HPy does not do itself goes to destroy.
import type { Configuration } from "../../../runtime/api";
import { apiFacts } from "../../../runtime/api";
import {
  descendants,
  type FunctionDefinition,
  isNamed,
  type Node,
  pointee,
  type Statement,
  spanOf,
  textOf,
  typeText,
  withoutCasts,
} from "../../../runtime/c";
import { type Fix, isAvailable, spanText } from "../../../runtime/report";
import { aliasesOfSelf, apiName, Paths, type Point, roleOf } from "../../flow";
import {
  chainTo,
  type Meaning,
  type Model,
  ownSlot,
  partText,
  type Slot,
  type SlotFunction,
  type TypeDefinition,
  traceFrom,
} from "../../model";
import { applyEdits, type Editor } from "../editor";
import { removeUnused } from "../port/references";
import { buildRevision, type Revision } from "../port/revision";
import { isZero, removeEntry, removeRow } from "../port/rows";
import { refuse } from "../refusal";
import { functionLines, indentationAt, unindented, withComments } from "../style";
import { addRow, comesBefore, isPure, itemAt, localsIn } from "../syntax";
import { Body } from "./body";

/** The fix that takes the interpreter out of a destroy, if it needs one. */
export type DestroyCleaner = (model: Model, destroy: SlotFunction) => Fix | undefined;

export function dropLegacyFix(
  model: Model,
  configuration: Configuration,
  type: TypeDefinition,
  slots: readonly Slot[],
  clean: DestroyCleaner,
): Fix {
  const title = `Remove the legacy ${slots.map(({ name }) => `\`Py_${name}\``).join(" and ")}, keeping the native frees`;
  return buildRevision(model, type.unit, configuration, { title, safe: false }, (revision) => {
    const names = [type.name?.value ?? refuse("the type's name is not a plain string")];
    const current = (): TypeDefinition => revision.types(names)[0] ?? refuse("the type was lost in the edit");
    const reached = slots.flatMap(({ definition }) => (definition ? [...model.calls.reachableFrom(definition)] : []));
    for (const { name } of slots) revision.step((editor) => dropSlot(editor, revision.model, current(), name));
    revision.step((editor) => dropEmptyTable(editor, current()));
    const table = type.tables.find(({ role }) => role === "slots")?.variable;
    removeUnused(revision, [...reached.map(({ symbol }) => symbol.name), ...(table ? [table.name] : [])]);
    cleanUp(revision, current(), clean);
  });
}

/** What the legacy code did to Python objects is now in destroy, and has to move on. */
function cleanUp(revision: Revision, type: TypeDefinition, clean: DestroyCleaner): void {
  const destroy = revision.model.slotFunctions("tp_destroy").find(({ instances }) => instances[0] === type);
  const fix = destroy && clean(revision.model, destroy);
  if (!fix) return;
  if (!isAvailable(fix)) refuse(fix.disabled);
  if (fix.advice) revision.advice.add(fix.advice);
  revision.step((editor) => {
    for (const { file: path, start, end, text } of fix.edits) {
      const file =
        revision.unit.files.find((each) => each.path === path) ?? refuse(`\`${path}\` would have to change too`);
      editor.replaceSpan({ file, start, end }, text);
    }
  });
}

function dropEmptyTable(editor: Editor, { tables, list, unit }: TypeDefinition): void {
  const table = tables.find(({ role }) => role === "slots");
  if (list && table?.list && isZero(table.list) && list.entries.some(({ value }) => value === table.node))
    removeEntry(editor, unit, list, table.node);
}

function dropSlot(editor: Editor, model: Model, type: TypeDefinition, name: string): void {
  const slot =
    type.slots.findLast((each) => each.api === "capi" && each.name === name) ??
    refuse(`\`Py_${name}\` was lost in the edit`);
  const table = type.tables.find(({ role }) => role === "slots")?.list;
  const sharer = model.types.find(
    (other) => other.list !== type.list && other.tables.some(({ list }) => list && list === table),
  );
  if (sharer) refuse(`\`${sharer.label}\` has the same legacy slots`);
  removeRow(editor, type.unit, slot.list, `\`Py_${name}\``);
  const { definition } = slot;
  if (!definition && slot.symbol?.origin !== "builtin") refuse(`what \`${textOf(slot.node)}\` does cannot be seen`);
  if (!definition) return;
  const pathsOf = (fn: FunctionDefinition): Paths =>
    new Paths(fn, traceFrom(model, { definition: fn, instances: [type] }));
  const body = new Body(editor, pathsOf(definition));
  if (body.unit !== type.unit) refuse(`${body.name} is in another file`);
  const destroy = ownSlot(type, "tp_destroy")?.definition;
  const existing = destroy && new Body(editor, pathsOf(destroy));
  const finalize = ownSlot(type, "tp_finalize")?.definition;
  const done = [
    ...(existing?.paths.calls ?? []),
    ...(finalize ? new Paths(finalize, traceFrom(model, { definition: finalize, instances: [type] }, 1)).calls : []),
  ];
  const carried = statementsToKeep(body, (point) => isNeedless(point, done, destroy));
  if (carried.length === 0) return;
  if (existing) addToDestroy(body, carried, existing);
  else newDestroy(body, carried, type);
}

function partsGiven(point: Point): readonly Extract<Meaning, { kind: "part" }>[] {
  const meanings = point.kind === "call" ? point.arguments.flat() : [];
  return meanings.filter((meaning) => meaning.kind === "part").filter(({ path }) => path.length > 0);
}

/** Whether HPy, the destroy function or the finalizer does it already. */
function isNeedless(point: Point, done: readonly Point[], destroy: FunctionDefinition | undefined): boolean {
  if (point.kind === "stash") refuse("the dealloc keeps objects on a free list, and HPy always frees them");
  if (point.kind !== "call") return true;
  if (destroy && chainTo(point).some(({ callee }) => callee?.definition === destroy)) return true;
  const role = roleOf(point);
  if (role === "clear-weakrefs") refuse("the dealloc clears weak references, which HPy never does");
  if (role === "delegate") refuse("the dealloc runs a base's, which HPy would skip");
  if (!["other", "release", "unseen"].includes(role)) return true;
  const parts = partsGiven(point);
  const isField = (part: (typeof parts)[number]): boolean =>
    part.path.some(
      (step) => step !== "element" && isNamed(step.type.kind === "array" ? step.type.element : step.type, "HPyField"),
    );
  if (apiName(point) === "HPyField_IsNull" || parts.some(isField)) return true;
  if (role === "release" && point.arguments[0]?.some(({ kind }) => kind === "type")) return true;
  const callee = (each: Point): string | undefined =>
    roleOf(each) === "release" || apiFacts(apiName(each))?.allocator
      ? ""
      : each.kind === "call"
        ? each.callee?.symbol.name
        : undefined;
  const texts = parts.map(partText);
  return done.some(
    (earlier) =>
      callee(earlier) === callee(point) && partsGiven(earlier).some((part) => texts.includes(partText(part))),
  );
}

/** The statements that do something still needed, with the declarations that they use. */
function statementsToKeep(body: Body, needless: (point: Point) => boolean): readonly Statement[] {
  const aliases = aliasesOfSelf(body.frame);
  const rootOf = (place: Node): Node =>
    place.kind === "member"
      ? rootOf(place.object)
      : place.kind === "subscript"
        ? rootOf(place.array)
        : place.kind === "cast"
          ? rootOf(place.operand)
          : place;
  const changesGlobal = (node: Node): boolean => {
    const place = node.kind === "assignment" ? node.target : node.kind === "increment" ? node.operand : undefined;
    const root = place && rootOf(place);
    return root?.kind === "name" && root.symbol.kind === "variable" && root.symbol.storage === "static";
  };
  const matters = (statement: Statement): boolean => {
    const points = body.pointsIn(statement);
    const helpers = points.flatMap((point) =>
      point.kind === "call" &&
      point.callee?.definition &&
      !body
        .pointsIn(statement)
        .some((inner) => inner.frame.entry === point && needless(inner) && partsGiven(inner).length > 0)
        ? [point.callee.definition.body]
        : [],
    );
    return (
      points.map(needless).includes(false) ||
      [statement, ...helpers].some((root) => descendants(root).some(changesGlobal))
    );
  };
  const kept = new Set(body.statements.filter(matters));
  for (const user of kept) {
    const freed = body
      .pointsIn(user)
      .find((point) => needless(point) && apiFacts(apiName(point))?.allocator && roleOf(point) === "other");
    if (freed) refuse(`\`${textOf(freed.node)}\` is done by destroy too, and is mixed with other work`);
    if (descendants(user).some(({ kind }) => kind === "goto" || kind === "label" || kind === "return"))
      refuse(`\`${textOf(user)}\` jumps`);
    for (const variable of localsIn(user)) {
      if (aliases.includes(variable)) continue;
      const sets = (statement: Statement): boolean =>
        descendants(statement).some((node) =>
          node.kind === "declaration"
            ? node.declarators.some(({ symbol }) => symbol === variable)
            : node.kind === "assignment" && node.target.kind === "name" && node.target.symbol === variable,
        );
      for (const statement of body.statements.filter(sets)) kept.add(statement);
    }
  }
  const ordered = body.statements.filter((statement) => kept.has(statement));
  const last = ordered.at(-1);
  const guard = body.statements
    .slice(0, last ? body.statements.indexOf(last) : 0)
    .find(
      (each) =>
        each.kind === "if" && descendants(each).some(({ kind }) => kind === "return") && !body.does(each, "finalize"),
    );
  if (guard) refuse(`\`${textOf(guard)}\` skips the rest of ${body.name}`);
  // `free(p); p = NULL;` stays a pair.
  const resets = (statement: Statement, index: number): boolean =>
    statement.kind === "expression" &&
    statement.expression.kind === "assignment" &&
    statement.expression.type.kind === "pointer" &&
    isPure(statement.expression.value) &&
    kept.has(body.statements[index - 1] ?? statement);
  return body.statements.filter((statement, index) => kept.has(statement) || resets(statement, index));
}

/** Cuts the statements out, and returns them with the instance spelled as `instance(struct)` gives it. */
function carry(
  body: Body,
  statements: readonly Statement[],
  instance: (name: Extract<Node, { kind: "name" }>) => string,
): readonly string[] {
  const { editor, unit } = body;
  const aliases = aliasesOfSelf(body.frame);
  const shared =
    editor.program.units
      .flatMap(({ items }) => items.flatMap((item) => descendants(item)))
      .filter((node) => node.kind === "name" && node.symbol === body.function.symbol).length > 1;
  return statements.flatMap((statement) => {
    const exact = editor.span(unit, statement);
    const span = withComments(exact);
    const edits = new Map<number, { start: number; end: number; text: string }>();
    for (const node of descendants(statement)) {
      if (node.kind !== "name" || !aliases.some((alias) => alias === node.symbol)) continue;
      const text = instance(node);
      const { file, start, end } = node.first.spelling;
      if (text === node.symbol.name) continue;
      if (file !== span.file || start < span.start || end > span.end)
        refuse(`a macro in \`${textOf(statement)}\` names \`${node.symbol.name}\``);
      edits.set(start, { start: start - span.start, end: end - span.start, text });
    }
    if (!shared) editor.cut(span);
    return unindented(applyEdits(spanText(span), [...edits.values()]), indentationAt(span.file, exact.start));
  });
}

function addToDestroy(from: Body, statements: readonly Statement[], destroy: Body): void {
  const { unit } = destroy;
  const nodes = statements.flatMap((statement) => descendants(statement));
  const late = nodes.find((node) => {
    const isGlobal =
      node.kind === "name" &&
      node.symbol.origin === "user" &&
      !(node.symbol.kind === "variable" && node.symbol.linkage === "none");
    const first = isGlobal ? unit.tokens.find(({ text }) => text === node.symbol.name) : undefined;
    return first && !comesBefore(unit, first, destroy.function.first);
  });
  if (late) refuse(`\`${textOf(late)}\` is declared below ${destroy.name}`);
  // Work on something that destroy frees has to come first.
  const members = (roots: readonly Node[]): readonly string[] =>
    roots.flatMap((node) => (node.kind === "member" ? [node.name] : []));
  const freed = members(destroy.paths.steps.map(({ node }) => node));
  const leads =
    descendants(destroy.function.body).some(({ kind }) => kind === "return") ||
    members(
      from.paths.steps.filter((step) => nodes.includes(chainTo(step)[0]?.node ?? step.node)).map(({ node }) => node),
    ).some((name) => freed.includes(name));
  const first = destroy.statements.find(({ kind }) => kind !== "declaration");
  const anchor = (leads ? first : undefined) ?? destroy.statements.at(-1);
  const self = aliasesOfSelf(destroy.frame)[0]?.name || refuse(`${destroy.name} has no name for the object`);
  const lines = carry(from, statements, (name) => {
    const struct = pointee(name.type);
    const outer = from.parents.get(name);
    if (!struct || (outer?.kind === "cast" && withoutCasts(outer) === name)) return self;
    const text = anchor ? destroy.instanceAs(struct, anchor) : `(${typeText(struct)} *)${self}`;
    return text.startsWith("(") ? `(${text})` : text;
  });
  const declared = nodes.flatMap((node) =>
    node.kind === "declaration" ? node.declarators.map(({ name }) => name.text) : [],
  );
  if (declared.includes(self)) refuse(`both functions have a variable \`${self}\``);
  const block = declared.some((name) => destroy.freshLocal(name) !== name)
    ? ["{", ...lines.map((line) => `\t${line}`), "}"]
    : lines;
  if (!anchor) destroy.declare(block);
  else if (leads && first) destroy.surround(anchor, block);
  else destroy.surround(anchor, [], block);
}

function newDestroy(from: Body, statements: readonly Statement[], type: TypeDefinition): void {
  const { editor, unit, function: fn } = from;
  const used = aliasesOfSelf(from.frame).filter((alias) =>
    statements.some((statement) => localsIn(statement).has(alias)),
  );
  const parameter = from.freshLocal("data", "obj");
  const declarations = used.map(({ type: own, name }) => `${typeText(own)}${name} = ${parameter};`);
  const lines = [...declarations, ...carry(from, statements, ({ symbol }) => symbol.name)];
  const prefix = fn.symbol.name.replace(/_?(tp_)?(legacy_)?(dealloc|clear|free)\w*$/i, "") || type.label;
  const symbol = editor.freshName(unit, `${prefix}_destroy`);
  const table = itemAt(
    unit,
    addRow(
      editor,
      unit,
      type.tables.find(({ role }) => role === "defines"),
      `&${symbol}`,
    ).first,
  );
  const definition = `HPyDef_SLOT(${symbol}, HPy_tp_destroy)`;
  const implementation = functionLines(
    editor.style(unit, spanOf(fn).file),
    "static void",
    `${symbol}_impl(void *${parameter})`,
    lines,
  );
  if (comesBefore(unit, fn.last, table.first)) editor.insertBelow(unit, fn, [definition, ...implementation]);
  else {
    editor.insertAbove(unit, table, [definition]);
    editor.insertBelow(unit, fn, implementation);
  }
}
