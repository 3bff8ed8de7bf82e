// Writes the finalizer that takes over a destroy function's interpreter work.
import { apiFacts } from "../../runtime/api";
import {
  type CType,
  descendants,
  type FunctionDefinition,
  macrosOf,
  type Node,
  pointerTo,
  type Statement,
  sameType,
  spanOf,
  type TokenRange,
  type TranslationUnit,
  textOf,
  tokensIn,
  VOID_POINTER,
  withoutCasts,
} from "../../runtime/c";
import { contains, type Span, spanText } from "../../runtime/report";
import {
  ancestorsOf,
  isContextPointer,
  type Model,
  ownSlot,
  type Slot,
  type SlotFunction,
  shapeOf,
  type TypeDefinition,
} from "../model";
import { passContext } from "./dealloc/pass-context";
import { emptyingAfter, type Release, releaseOf } from "./dealloc/release-once";
import { applyEdits, type Editor } from "./editor";
import { refuse } from "./refusal";
import type { Extract } from "./split-destroy";
import {
  functionLines,
  indentationAt,
  lineEnd,
  lineStart,
  type Style,
  startsLine,
  unindented,
  withComments,
} from "./style";
import { addRow, comesBefore, itemAt, parentsIn } from "./syntax";

/** The names that the finalizer's code gives its context and its handle to the instance. */
interface Names {
  readonly context: string;
  readonly handle: string;
}

/** How a `__del__` ends: CPython reports an exception that it raises. */
export const DEL_RESULT = "return HPyErr_Occurred(ctx) ? HPy_NULL : HPy_Dup(ctx, ctx->h_None);";

export interface Change {
  readonly range: TokenRange;
  readonly text: string;
}

/** Writes and registers the finalizer, and cuts the moved statements out. Returns what the user should know. */
export function writeFinalizer(
  editor: Editor,
  model: Model,
  destroy: SlotFunction,
  extracts: readonly Extract[],
): string {
  const { type } = destroy;
  const { unit } = type;
  const earlier = ownFinalizer(model, destroy);
  const sources = [
    ...extracts.map((extract) => extract.function),
    ...(earlier?.definition ? [earlier.definition] : []),
  ];
  if (sources.some((fn) => model.program.unitOf(fn) !== unit))
    refuse(`the work is not in the file that defines \`${type.label}\``);
  const asStruct = type.helpers?.asStruct;
  const last = [...sources, ...(asStruct ? [asStruct] : [])].reduce((left, right) =>
    comesBefore(unit, left.last, right.last) ? right : left,
  );
  const style = editor.style(unit, spanOf(last).file);

  const words = new Set(
    extracts.flatMap(({ statements, self }) => [
      self?.name,
      ...statements.flatMap((node) => tokensIn(unit, node).map(({ text }) => text)),
    ]),
  );
  const local = (...choices: string[]): string =>
    choices.find((name) => !words.has(name)) ?? editor.freshName(unit, `${choices[0]}_`);
  const names = { context: "ctx", handle: local("self", "h_self") };
  const instance = `${asStruct?.symbol.name ?? `${type.struct?.name}_AsStruct`}(${names.context}, ${names.handle})`;
  const prefix =
    destroy.slot.variable?.name.replace(/_?(tp_)?(destroy|dealloc)\w*$/i, "") || type.label.replace(/\W/g, "_");
  const parameters = `HPyContext *${names.context}, HPy ${names.handle}`;

  const helpers: string[] = [];
  const moved = extracts.flatMap((extract) => {
    const lines = extractLines(
      editor,
      model,
      extract,
      names,
      instance,
      type.struct ? pointerTo(type.struct.type) : VOID_POINTER,
    );
    if (extracts.length === 1 && !returnsEarly(extract)) return lines;
    const name = editor.freshName(unit, `${prefix}_finish`);
    helpers.push(...functionLines(style, "static void", `${name}(${parameters})`, lines), "");
    return [`${name}(${names.context}, ${names.handle});`];
  });

  if (!asStruct && [...helpers, ...moved].some((line) => line.includes(instance)))
    helpers.unshift(helpersLine(type, last), "");
  const body = earlier?.symbol ? [`${earlier.symbol.name}(${names.context}, ${names.handle});`, ...moved] : moved;
  const hasPythonH = unit.lookup("PyErr_Fetch") !== undefined;
  const symbol = editor.freshName(unit, `${prefix}_${hasPythonH ? "finalize" : "del"}`);
  const head = `${symbol}_impl(${parameters})`;
  const definition = hasPythonH
    ? `HPyDef_SLOT(${symbol}, HPy_tp_finalize)`
    : `HPyDef_METH(${symbol}, "__del__", HPyFunc_NOARGS)`;
  const saved = [local("exc_type"), local("exc_value"), local("exc_traceback")];
  const implementation = hasPythonH
    ? functionLines(
        style,
        "static void",
        head,
        onlyReleases(extracts) && !earlier ? body : keepingException(body, saved),
      )
    : functionLines(style, "static HPy", head, [...body, DEL_RESULT]);

  const row = earlier?.listedAt ?? addRow(editor, unit, definesOf(type), `&${symbol}`);
  if (earlier) {
    // Its function stays, as a helper of the new one.
    editor.replace(unit, row, `&${symbol}`);
    editor.cut(wholeLine(spanOf(earlier.node)));
  }
  const table = itemAt(unit, row.first);
  if (comesBefore(unit, last.last, table.first))
    editor.insertBelow(unit, last, [...helpers, definition, ...implementation]);
  else {
    editor.insertAbove(unit, table, [definition]);
    editor.insertBelow(unit, last, [...helpers, ...implementation]);
  }
  if (!hasPythonH) bindDel(editor, type, prefix, style);
  return `Python sees the finalizer as \`__del__\`: it can call it twice, and a subclass can replace it.`;
}

/** Defines the `_AsStruct` of a type that has done without one. */
function helpersLine(type: TypeDefinition, after: FunctionDefinition): string {
  const { struct, unit, label } = type;
  const shape = shapeOf(type);
  const declared = struct?.record && comesBefore(unit, struct.record.token, after.first);
  if (!struct || !declared || !/^\w+$/.test(struct.name) || !shape || unit.lookup(`${struct.name}_AsStruct`)) {
    refuse(`\`${label}\` has no \`HPyType_HELPERS\` to find its struct with`);
  }
  return `HPyType_HELPERS(${struct.name}${shape === "Object" ? "" : `, HPyType_BuiltinShape_${shape}`})`;
}

function definesOf({ tables }: Pick<TypeDefinition, "tables">): TypeDefinition["tables"][number] | undefined {
  return tables.find((table) => table.role === "defines");
}

function wholeLine(span: Span): Span {
  const { file, start, end } = span;
  return startsLine(span) && file.text.slice(end, lineEnd(file, end)).trim() === ""
    ? { file, start: lineStart(file, start), end: lineEnd(file, end) }
    : span;
}

/**
 * The type's finalizer, which the new one can call first. Only the most derived finalizer runs, so a new one would hide
 * a base's, or be hidden by a subtype's.
 */
function ownFinalizer(model: Model, { type, definition, instances }: SlotFunction): Slot | undefined {
  const sharer = model.types.find(
    (other) => other.list !== type.list && ownSlot(other, "tp_destroy")?.definition === definition,
  );
  if (sharer) refuse(`\`${definition.symbol.name}\` is also the destroy of \`${sharer.label}\``);
  const own = ownSlot(type, "tp_finalize");
  const isPrivate =
    own?.api === "hpy" &&
    own.definition &&
    own.listedAt &&
    /^HPyDef_SLOT\s*\(/.test(textOf(own.node)) &&
    model.types.every((other) => other === type || ownSlot(other, "tp_finalize")?.variable !== own.variable);
  for (const other of [...instances, ...(isPrivate ? [] : ancestorsOf(type))]) {
    const existing = other.methods.find(({ name }) => name === "__del__") ?? ownSlot(other, "tp_finalize");
    if (existing && !(existing === own && isPrivate))
      refuse(
        `\`${other.label}\` already has the finalizer \`${existing.symbol?.name}\`, and only one runs: move the work into it`,
      );
  }
  return own;
}

function onlyReleases(extracts: readonly Extract[]): boolean {
  return extracts
    .flatMap(({ steps }) => steps)
    .every(
      (step) =>
        step.kind !== "call" || step.callee?.definition || /^Py_(X?DECREF|CLEAR)$/.test(step.callee?.symbol.name ?? ""),
    );
}

/** A finalizer can run while an exception is pending, and calling Python then would crash. */
export function keepingException(
  body: readonly string[],
  saved: readonly string[],
  handled: boolean = false,
): readonly string[] {
  return [
    `PyObject ${saved.map((name) => `*${name}`).join(", ")};`,
    `PyErr_Fetch(${saved.map((name) => `&${name}`).join(", ")});`,
    ...body,
    ...(handled ? [] : ["if (PyErr_Occurred())", "\tPyErr_WriteUnraisable(NULL);"]),
    `PyErr_Restore(${saved.join(", ")});`,
  ];
}

function extractLines(
  editor: Editor,
  model: Model,
  extract: Extract,
  names: Names,
  instance: string,
  struct: CType,
): readonly string[] {
  const { function: fn, self, statements } = extract;
  const unit = model.program.unitOf(fn);
  const lines: string[] = [];
  const declared = self && fn.type.parameters[fn.parameters.indexOf(self)]?.range;
  const mentions = copiedNodes(extract).filter((node) => node.kind === "name" && node.symbol === self);
  const released: Release[] = [];
  const changes = [...changesIn(extract, names, released), ...passContext(editor, model, extract, names.context)];
  // `T *t = obj;` can take the struct at once, with no `void *` between.
  const alias = statements
    .flatMap((statement) => (statement.kind === "declaration" ? statement.declarators : []))
    .find(({ initializer }) => initializer && initializer.kind !== "list" && withoutCasts(initializer) === mentions[0]);
  if (mentions.length === 1 && alias?.initializer && sameType(alias.type, struct)) {
    changes.push({ range: alias.initializer, text: instance });
  } else if (mentions.length > 0) {
    if (!self || !declared) refuse(`the parameters of \`${fn.symbol.name}\` cannot be copied`);
    const fits = sameType(self.type, struct) || (self.type.kind === "pointer" && self.type.target.kind === "void");
    lines.push(`${textOf(declared)} = ${fits ? "" : "(void *)"}${instance};`);
  }

  return [...lines, ...emptyingAfter(copiedLines(editor, unit, extract, changes), released, extract, instance)];
}

function copiedNodes({ statements, omitted }: Extract): readonly Node[] {
  const isCopied = (node: Node): boolean => !omitted.some((statement) => statement === node);
  return statements.flatMap((statement) => descendants(statement, isCopied)).filter(isCopied);
}

export function returnsEarly(extract: Extract): boolean {
  return copiedNodes(extract).some(({ kind }) => kind === "return");
}

/** The extract's text as lines for `layOut`. The moved statements are cut out of their function. */
export function copiedLines(
  editor: Editor,
  unit: TranslationUnit,
  extract: Extract,
  changes: readonly Change[],
): readonly string[] {
  const { statements, moved, omitted } = extract;
  const parents = parentsIn(extract.function);
  const inBlock = (statement: Statement): boolean => parents.get(statement)?.kind === "block";
  const whole = (statement: Statement): Span =>
    inBlock(statement) ? withComments(editor.span(unit, statement)) : editor.span(unit, statement);
  const lines = statements.flatMap((statement) => {
    if (declaresContext(statement)) return [];
    const exact = editor.span(unit, statement);
    const span = moved.includes(statement) ? withComments(exact) : exact;
    const left = omitted
      .map((each) => ({ ...whole(each), text: inBlock(each) ? "" : "{}" }))
      .filter((each) => contains(span, each));
    const changed = changes
      .filter(({ range }) => tokensIn(unit, statement).includes(range.first))
      .map(({ range, text }) => ({ ...editor.span(unit, range), text }))
      .filter((each) => !left.some((gap) => contains(gap, each)));
    const edits = [...left, ...changed].map(({ start, end, text }) => ({
      start: start - span.start,
      end: end - span.start,
      text,
    }));
    return unindented(applyEdits(spanText(span), edits), indentationAt(span.file, exact.start));
  });
  for (const statement of moved) {
    if (inBlock(statement)) editor.cut(whole(statement));
    else editor.replace(unit, statement, "{}");
  }
  return lines;
}

function declaresContext(statement: Statement): boolean {
  return statement.kind === "declaration" && statement.declarators.every(({ type }) => isContextPointer(type));
}

/** What reads differently in a finalizer: the context, a field's owner, and a release that may now run twice. */
function changesIn({ statements, steps, function: fn }: Extract, names: Names, released: Release[]): Change[] {
  const changes = new Map<Node, Change>();
  for (const step of steps) {
    if (step.kind !== "call" || step.callee?.symbol.origin !== "builtin") continue;
    const { name } = step.callee.symbol;
    const own = step.frame.function === fn;
    const [first, owner] = step.node.arguments;
    if (own && owner && name === "HPyField_Load" && step.arguments[2]?.some(({ kind }) => kind === "part")) {
      changes.set(owner, { range: owner, text: names.handle });
    }
    const releasesField = apiFacts(name)?.releases.some((index) =>
      step.arguments[index]?.some(({ kind }) => kind === "part"),
    );
    if (!releasesField || name === "Py_CLEAR" || name === "Py_XSETREF" || !first) continue;
    const use = macrosOf(step.node.first)[0];
    const field = withoutCasts(first);
    const written =
      use &&
      textOf(use)
        .replace(/^\w+\s*\((.*)\)$/, "$1")
        .trim();
    const plain = (field.kind === "member" || field.kind === "subscript") && written === textOf(field);
    if (!own || !use || !plain || use.first.expansion || !/^Py_X?DECREF$/.test(name)) released.push(releaseOf(step));
    else changes.set(step.node, { range: step.node, text: `Py_CLEAR(${written})` });
  }
  const isContext = (node: Node): boolean => "type" in node && node.kind !== "function" && isContextPointer(node.type);
  for (const statement of statements) {
    for (const node of descendants(statement, (inner) => !isContext(inner) && !changes.has(inner))) {
      if (
        node.kind === "declaration" &&
        node !== statement &&
        node.declarators.some(({ name }) => name.text === names.context)
      ) {
        refuse(`\`${textOf(node)}\` would hide the finalizer's own context`);
      }
      if (node.kind === "assignment" && isContext(node)) refuse(`\`${textOf(node)}\` changes the context`);
      if (isContext(node) && textOf(node) !== names.context) changes.set(node, { range: node, text: names.context });
    }
  }
  return [...changes.values()];
}

/**
 * Universal HPy cannot save a pending exception, but CPython does that round a `__del__`. It fills the slot only when
 * the attribute is assigned, so a last exec slot assigns it to itself.
 */
export function bindDel(editor: Editor, type: TypeDefinition, prefix: string, style: Style): void {
  const { module, exportedAs, unit } = type;
  if (module?.form !== "hpy" || module.unit !== unit || !exportedAs || !/^\w+$/.test(exportedAs)) {
    refuse(
      `\`__del__\` must be bound once \`${type.label}\` exists, and this file's module has no attribute that holds it`,
    );
  }
  const symbol = editor.freshName(unit, `${prefix}_bind_del`);
  const table = itemAt(unit, addRow(editor, unit, definesOf(module), `&${symbol}`).first);
  editor.insertAbove(unit, table, [
    "/* Assigning __del__ is what makes CPython call it, with any pending exception saved. */",
    `HPyDef_SLOT(${symbol}, HPy_mod_exec)`,
    ...functionLines(style, "static int", `${symbol}_impl(HPyContext *ctx, HPy module)`, [
      `HPy type = HPy_GetAttr_s(ctx, module, "${exportedAs}");`,
      "if (HPy_IsNull(type))",
      "\treturn -1;",
      'HPy del = HPy_GetAttr_s(ctx, type, "__del__");',
      'int status = HPy_IsNull(del) ? -1 : HPy_SetAttr_s(ctx, type, "__del__", del);',
      "HPy_Close(ctx, del);",
      "HPy_Close(ctx, type);",
      "return status;",
    ]),
  ]);
}
