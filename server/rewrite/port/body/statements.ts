// Translates a function, statement by statement. The result has every handle in a variable, but is not yet balanced.
import {
  childrenOf,
  type Declaration,
  type Declarator,
  descendants,
  type Expression,
  type FunctionDefinition,
  macrosOf,
  type Node,
  pointee,
  producerOf,
  type Return,
  type Statement,
  spanOf,
  textOf,
  tokenRange,
  tokensIn,
  typeText,
  type Variable,
  type While,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { commentsIn } from "../../style";
import { isHandle } from "../handles/lifetimes";
import { type Builder, failureJump, fillLines, findBuilders } from "./builders";
import { type ByteBuffer, bufferAt, findByteBuffers } from "./bytes";
import { fieldStore } from "./calls";
import { code, editsIn, effectEdits, handle, store, storedText, testEdits, value } from "./expressions";
import {
  ACQUIRES,
  asWritten,
  instanceRecord,
  involvesObjects,
  isCallOf,
  isNull,
  nameCalled,
  placeAt,
  RELEASES,
  REPLACES,
  variableIn,
} from "./objects";
import { rewriteHeaders } from "./signatures";
import { type Batch, type Edit, edited, replaced, sourceOf, Translation } from "./translation";

export function translateFunction(batch: Batch, editor: Editor, fn: FunctionDefinition): void {
  const t = new Translation(batch, editor, fn);
  const handleName = (parameter: Variable): string => {
    const form = t.forms.get(parameter);
    return form?.kind === "pair" ? form.handle : parameter.name;
  };
  if (!fn.parameters.some(({ type }) => isHandle(type)))
    rewriteHeaders(batch.revision, editor, fn, t.signature, { context: t.ctx, count: t.count, handleName });
  const structs = fn.parameters.flatMap((parameter) => {
    const record = t.forms.get(parameter)?.kind === "pair" ? instanceRecord(parameter.type) : undefined;
    return record
      ? [`${typeText(parameter.type, parameter.name)} = ${t.asStruct(record, handleName(parameter))};`]
      : [];
  });
  for (const parameter of fn.parameters)
    if (t.roleOf(parameter) === "output") t.outputs.set(parameter, t.names.fresh(`${parameter.name}_value`));
  const prologue = [...structs, ...[...t.outputs.values()].map((name) => `HPy ${name} = HPy_NULL;`)];
  if (prologue.length > 0) editor.prepend(t.index.unit, fn.body, fn.body.statements[0], prologue);
  findBuilders(t);
  findByteBuffers(t);
  translate(t, fn.body);
  const last = fn.body.statements.at(-1);
  if (last && last.kind !== "return" && fn.type.result.kind === "void") t.edits.after(last, outputLines(t));
  t.edits.finish();
}

function translate(t: Translation, statement: Statement): void {
  const macro = macrosOf(statement.first).at(-1)?.macro.name ?? "";
  if (translateBuilderPart(t, statement) || translateThreadMacro(t, statement, macro)) return;
  const own = (edits: () => readonly Edit[]): void =>
    t.edits.before(
      statement,
      t.within(statement, () => t.apply(edits())),
    );
  if (macro === "Py_RETURN_RICHCOMPARE") {
    own(() => richCompareEdits(t, statement));
    return;
  }
  switch (statement.kind) {
    case "block":
      for (const inner of statement.statements) {
        (inner.kind === "block" ? nested : translate)(t, inner);
        for (const [variable, buffer] of t.buffers) if (buffer.end === inner) finishBuffer(t, variable, buffer);
        for (const [variable, builder] of t.builders) if (builder.end === inner) finishBuilder(t, variable, builder);
      }
      return;
    case "declaration":
      translateDeclaration(t, statement);
      return;
    case "expression":
      translateExpression(t, statement, statement.expression);
      return;
    case "return":
      translateReturn(t, statement);
      return;
    case "if": {
      const chain = [statement];
      for (let next = statement.whenFalse; next?.kind === "if"; next = next.whenFalse) chain.push(next);
      own(() =>
        chain.flatMap(({ condition }, at) =>
          at === 0 ? testEdits(t, condition) : t.conditionally(() => testEdits(t, condition)),
        ),
      );
      for (const branch of [...chain.map(({ whenTrue }) => whenTrue), chain.at(-1)?.whenFalse])
        if (branch) nested(t, branch);
      return;
    }
    case "while":
    case "do":
      own(() => dictLoopEdits(t, statement) ?? t.conditionally(() => testEdits(t, statement.condition)));
      nested(t, statement.body);
      return;
    case "for": {
      const { setup, condition, step } = statement;
      own(() => [
        ...(setup?.kind === "expression"
          ? effectEdits(t, setup.expression)
          : setup
            ? loopDeclarationEdits(t, setup)
            : []),
        ...t.conditionally(() => [
          ...(condition ? testEdits(t, condition) : []),
          ...(step ? effectEdits(t, step) : []),
        ]),
      ]);
      nested(t, statement.body);
      return;
    }
    case "switch":
      own(() => editsIn(t, statement.subject));
      nested(t, statement.body);
      return;
    case "label":
    case "case":
      t.known.clear();
      translate(t, statement.statement);
      return;
  }
}

/** A handle that a nested statement declares is not known after it. */
function nested(t: Translation, statement: Statement): void {
  const before = new Map(t.known);
  translate(t, statement);
  for (const [global, name] of t.known) if (before.get(global) !== name) t.known.delete(global);
}

/** Replaces the statement by lines, or puts them before it if it keeps its text. */
function rewrite(t: Translation, statement: Statement, lines: () => readonly string[]): void {
  let own: readonly string[] = [];
  const before = t.within(statement, () => {
    own = lines();
  });
  t.edits.before(statement, before);
  if (own.length !== 1 || own[0] !== sourceOf(statement)) t.edits.replace(statement, own);
}

function translateExpression(t: Translation, statement: Statement, expression: Expression): void {
  const call = withoutCasts(expression);
  const { give, exchange } = t.batch.helpers;
  rewrite(t, statement, () => {
    const [first, second, , fourth] = call.kind === "call" ? call.arguments : [];
    if (isCallOf(call, ACQUIRES) || t.roleOf(variableIn(call)) === "dropped") return [];
    if (first && isCallOf(call, RELEASES)) {
      if (bufferAt(t, first)) return [];
      const { text } = value(t, first);
      return variableIn(first)?.storage === "static" || !/^\w+$|\)$/.test(text)
        ? []
        : [`${t.call("HPy_Close", text)};`];
    }
    const place = isCallOf(call, REPLACES) ? placeAt(first) : undefined;
    if (place) {
      const isLocal = t.forms.has(variableIn(place) as Variable) || place.kind === "dereference";
      const release = isLocal && !second ? [`${t.call("HPy_Close", handle(t, place))};`] : [];
      return [...release, `${store(t, place, second && asWritten(second)).effect};`];
    }
    if (call.kind === "call" && fourth && [give, exchange].includes(nameCalled(call)))
      return [`${fieldStore(t, call, fourth).effect};`];
    return fillLines(t, call) ?? [edited(statement, effectEdits(t, expression))];
  });
}

function outputLines(t: Translation): readonly string[] {
  return [...t.outputs].map(([parameter, name]) => `*${parameter.name} = ${name};`);
}

function translateReturn(t: Translation, statement: Return): void {
  const { value: result } = statement;
  const isOutput = (node: Node): boolean =>
    node.kind === "assignment" && descendants(node.target).some((each) => t.outputs.has(variableIn(each) as Variable));
  if (descendants(statement).some(isOutput)) refuse(`\`${textOf(statement)}\` also sets a result`);
  t.edits.before(statement, outputLines(t));
  if (!result) return;
  const { result: type } = t.fn.type;
  rewrite(t, statement, () => {
    const givesObject = isObjectPointer(type) || (isHandle(type) && nameCalled(result) === t.batch.helpers.adopt);
    if (!givesObject) return [edited(statement, editsIn(t, result))];
    const { text } =
      result.kind === "call" && isHandle(type) ? value(t, result.arguments[1] ?? result) : value(t, result);
    return [statement.first.expansion ? `return ${text};` : edited(statement, replaced(result, text))];
  });
}

function translateDeclaration(t: Translation, declaration: Declaration): void {
  const { declarators } = declaration;
  const formOf = ({ symbol }: Declarator): string | undefined => t.forms.get(symbol as Variable)?.kind;
  const computes = declarators
    .slice(1)
    .some(({ initializer }) => initializer && descendants(initializer).some(({ kind }) => kind === "call"));
  const hasObjects = declarators.some(({ type }) => involvesObjects(type));
  const isUniform = !hasObjects || declarators.every((each) => formOf(each) === "handle");
  if (isStatic(declaration)) {
    t.apply(keywordListEdits(t, declaration));
    if (declarators.some(({ type }) => involvesObjects(type) && !isObjectPointer(type)))
      refuse(`\`${declarators[0]?.name.text}\` holds pointers to objects`);
  } else if (isUniform && !(computes && hasObjects)) {
    // A later declarator may use an earlier one, so nothing of it can be computed before the declaration.
    t.edits.before(
      declaration,
      t.within(declaration, () => t.apply(declarationEdits(t, declaration))),
    );
  } else {
    const lines = declarators.flatMap((declarator) => {
      let own: readonly string[] = [];
      const before = t.within(declaration, () => {
        own = declaratorLines(t, declarator);
      });
      return [...before, ...own];
    });
    t.edits.replace(declaration, [...commentsIn(sourceOf(declaration)), ...lines]);
  }
}

function isStatic({ declarators: [first] }: Declaration): boolean {
  return first?.symbol.kind === "variable" && first.symbol.storage === "static";
}

/** HPy's keyword lists are `const`. */
function keywordListEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  const [only, another] = declaration.declarators;
  const uses = only ? t.index.referencesTo(only.symbol) : [];
  const word = tokensIn(t.index.unit, declaration.specifiers).find(({ text }) => text === "char");
  const element = only?.type.kind === "array" ? pointee(only.type.element) : undefined;
  const isList =
    uses.length > 0 && uses.every(({ node }) => nameCalled(t.index.parentOf(node)) === "PyArg_ParseTupleAndKeywords");
  if (!isList || another || !word || word.expansion || !element || element.isConst) return [];
  t.constLists.add(only?.symbol as Variable);
  return replaced(tokenRange(word), "const char");
}

/** A handle that the loop leaves open is closed after it, so it is declared before it, unless its name is used again. */
function loopDeclarationEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  const [only, another] = declaration.declarators;
  const names = descendants(t.fn.body).flatMap((node) =>
    node.kind === "declaration" ? node.declarators.map(({ name }) => name.text) : [],
  );
  const isUnique =
    [...names, ...t.fn.parameters.map(({ name }) => name)].filter((name) => name === only?.name.text).length === 1;
  if (!only?.initializer || another || !isUnique || !isObjectPointer(only.type))
    return declarationEdits(t, declaration);
  t.hoist(`HPy ${only.name.text};`);
  return declarationEdits(t, declaration).map((edit) =>
    edit.start === spanOf(declaration).start ? { ...edit, text: "" } : edit,
  );
}

/** For a declaration of handles alone, or of no objects. */
function declarationEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  return declaration.declarators.flatMap((declarator, position) => {
    const { symbol, initializer, name, type } = declarator;
    const inOrder = <T>(run: () => T): T => (position === 0 ? run() : t.conditionally(run));
    if (!involvesObjects(type))
      return [...keywordListEdits(t, declaration), ...(initializer ? inOrder(() => editsIn(t, initializer)) : [])];
    if (t.forms.get(symbol as Variable)?.kind !== "handle" || initializer?.kind === "list")
      refuse(`\`${name.text}\` is declared in a way that is not translated`);
    const { file, start } = spanOf(position === 0 ? declaration : declarator);
    const end = spanOf(tokenRange(name)).start;
    const column = position === 0 && / {2,}/.test(file.text.slice(start, end)) ? end - start : 0;
    const head = { file, start, end, text: position === 0 ? "HPy ".padEnd(column) : "" };
    return [
      head,
      ...(initializer
        ? replaced(
            initializer,
            inOrder(() => storedText(t, symbol as Variable, initializer)),
          )
        : []),
    ];
  });
}

function declaratorLines(
  t: Translation,
  { symbol, initializer, name: { text: name }, type }: Declarator,
): readonly string[] {
  const variable = symbol as Variable;
  const form = t.forms.get(variable);
  if (type.kind === "array" && isObjectPointer(type.element) && type.length) {
    const items =
      initializer?.kind === "list"
        ? initializer.entries.map((entry) => handle(t, entry.value as Expression))
        : undefined;
    return [`HPy ${name}[${type.length}]${items ? ` = {${items.join(", ")}}` : ""};`];
  }
  if (!form && !involvesObjects(type))
    return [`${typeText(type, name)}${initializer ? ` = ${code(t, initializer)}` : ""};`];
  if (!form || initializer?.kind === "list") refuse(`\`${name}\` holds or takes pointers to objects`);
  const given = initializer ? ` = ${storedText(t, variable, initializer)}` : "";
  const declared = asDeclared(variable);
  if (form.kind === "pair")
    return [`${declared}${initializer && isNull(initializer) ? " = NULL" : ""};`, `HPy ${form.handle}${given};`];
  return [`${form.kind === "view" ? declared : `HPy ${name}`}${given};`];
}

/** With the star where the author puts it. */
function asDeclared(variable: Variable): string {
  const text = typeText(variable.type, variable.name);
  const { file, start } = variable.token.spelling;
  return /\S\* $/.test(file.text.slice(Math.max(start - 3, 0), start)) ? text.replace(" *", "* ") : text;
}

function finishBuffer(t: Translation, variable: Variable, { name, size, start, end }: ByteBuffer): void {
  const declared = start.kind === "declaration" && declaresLate(t) ? "HPy " : "";
  t.edits.after(end, [`${declared}${variable.name} = ${t.call(t.batch.support.bytesOfBuffer, name, size)};`]);
}

function translateBuilderPart(t: Translation, statement: Statement): boolean {
  for (const [variable, { name, size, start, creation }] of t.buffers) {
    if (statement !== start) continue;
    rewrite(t, statement, () => [
      ...(statement.kind === "declaration" && !declaresLate(t) ? [`HPy ${variable.name} = HPy_NULL;`] : []),
      `HPy_ssize_t ${size} = ${code(t, creation.arguments[1] ?? creation)};`,
      `char *${name} = ${t.call(t.batch.support.newBuffer, size)};`,
    ]);
    return true;
  }
  for (const [variable, { name, kind, start, test, creation }] of t.builders) {
    if (statement === test) t.edits.replace(statement, []);
    else if (statement === start && name) {
      const declared = statement.kind === "declaration" && !declaresLate(t) ? [`HPy ${variable.name} = HPy_NULL;`] : [];
      rewrite(t, statement, () => [
        ...declared,
        `HPy${kind}Builder ${name} = ${t.call(`HPy${kind}Builder_New`, code(t, creation.arguments[0] ?? creation))};`,
      ]);
    } else continue;
    return true;
  }
  return false;
}

function declaresLate(t: Translation): boolean {
  return !descendants(t.fn.body).some(({ kind }) => kind === "label");
}

function finishBuilder(t: Translation, { name: variable }: Variable, builder: Builder): void {
  const { name, kind, start, end } = builder;
  if (!name) {
    t.edits.after(end, [`${variable} = ${t.call(t.batch.support.tupleOf, variable)};`]);
    return;
  }
  const lines = [
    `${start.kind === "declaration" && declaresLate(t) ? "HPy " : ""}${variable} = ${t.call(`HPy${kind}Builder_Build`, name)};`,
  ];
  const jump = failureJump(t, builder);
  const block = t.index.parentOf(end);
  const rest = block?.kind === "block" ? block.statements.slice(block.statements.indexOf(end) + 1) : [];
  const next = rest.find((each) => each.kind !== "expression" || !isCallOf(each.expression, RELEASES));
  const isReturned = next?.kind === "return" && variableIn(next.value)?.name === variable;
  if (jump && !isReturned) lines.push(`if (HPy_IsNull(${variable}))`, `\t${jump}`);
  t.edits.after(end, lines);
}

/** `while (PyDict_Next(…))` goes over a list of the pairs. */
function dictLoopEdits(t: Translation, { kind, condition, body }: While): readonly Edit[] | undefined {
  const [guard, call] =
    condition.kind === "logical" && condition.operator === "&&"
      ? [condition.left, condition.right]
      : [undefined, condition];
  if (kind !== "while" || !isCallOf(call, /^PyDict_Next$/)) return undefined;
  const [dict, ...places] = call.arguments;
  const [position, key, item] = places.map((each) => variableIn(placeAt(each)));
  const isUsable = places
    .slice(1)
    .every((each) => isNull(each) || t.forms.get(variableIn(placeAt(each)) as Variable)?.kind === "handle");
  if (!dict || !position || !isUsable) refuse("`PyDict_Next` is not given plain locals");
  const { dictPairs, knownItem, knownLength } = t.batch.support;
  const pairs = t.hold({ text: t.call(dictPairs, handle(t, dict)), fresh: "pairs" }).text;
  const pair = t.local("pair");
  const taken = [key, item].flatMap((each, at) =>
    each ? [`${each.name} = ${t.call(knownItem, pair, String(at))};`] : [],
  );
  t.edits.before(body.kind === "block" ? (body.statements[0] ?? refuse("the loop is empty")) : body, [
    `HPy ${pair} = ${t.call(knownItem, pairs, `${position.name}++`)};`,
    ...taken,
  ]);
  const more = `${position.name} < ${t.call(knownLength, pairs, `${t.ctx}->h_ListType`)}`;
  return [...(guard ? t.conditionally(() => testEdits(t, guard)) : []), ...replaced(call, more)];
}

function richCompareEdits(t: Translation, statement: Statement): readonly Edit[] {
  const isWritten = (node: Node): boolean =>
    "type" in node && macrosOf(node.first).at(-1) !== macrosOf(statement.first).at(-1);
  const given = descendants(statement, (node) => !isWritten(node)).filter(isWritten);
  const { file, start } = spanOf(statement);
  return [
    { file, start, end: file.text.indexOf("(", start) + 1, text: `HPy_RETURN_RICHCOMPARE(${t.ctx}, ` },
    ...given.flatMap((node) => editsIn(t, node)),
  ];
}

const THREAD_MACROS: Readonly<Record<string, string>> = {
  Py_BEGIN_ALLOW_THREADS: "HPy_BEGIN_LEAVE_PYTHON(ctx)",
  Py_END_ALLOW_THREADS: "HPy_END_LEAVE_PYTHON(ctx)",
  Py_BLOCK_THREADS: "HPy_ReenterPythonExecution(ctx, _token);",
  Py_UNBLOCK_THREADS: "_token = HPy_LeavePythonExecution(ctx);",
};

function translateThreadMacro(t: Translation, statement: Statement, macro: string): boolean {
  const text = THREAD_MACROS[macro];
  if (!text) return false;
  if (statement.kind !== "block") {
    t.editor.replaceSpan(spanOf(tokenRange(statement.first)), text.replace("ctx", t.ctx));
    return true;
  }
  const nodes = descendants(statement);
  const reenters = nodes.some(({ first }) => producerOf(first)?.macro.name === "Py_BLOCK_THREADS");
  const needsContext = (node: Node): boolean =>
    t.forms.get(variableIn(node) as Variable)?.kind === "handle" ||
    (node.kind === "call" && childrenOf(node).some((each) => each.kind === "name" && each.symbol.name === t.ctx));
  const use = reenters ? undefined : nodes.find(needsContext);
  if (use) refuse(`it uses \`${textOf(use)}\` without the GIL, and HPy needs the context for that`);
  return false;
}
