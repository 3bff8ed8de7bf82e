// Translates a function, statement by statement. The result has every handle in a variable, but is not yet balanced.

import {
  descendants,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  macrosOf,
  type Node,
  type Return,
  type Statement,
  textOf,
  typeText,
  type Variable,
  type While,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { isHandle } from "../handles/lifetimes";
import { finishBuffer, finishBuilder, translateBuilderPart } from "./builder-statements";
import { fillLines, findBuilders, isBuilderAt, isNullTested } from "./builders";
import { bufferAt, findByteBuffers } from "./bytes";
import { fieldStore } from "./calls";
import { loopDeclarationEdits, translateDeclaration } from "./declarations";
import { editsIn, effectEdits, handle, store, testEdits, value } from "./expressions";
import {
  ACQUIRES,
  asWritten,
  instanceRecord,
  isCallOf,
  isNull,
  nameCalled,
  placeAt,
  RELEASES,
  REPLACES,
  variableIn,
} from "./objects";
import { rewriteHeaders } from "./signatures";
import { onlyMarksModified } from "./special-cases";
import { richCompareEdits, translateThreadMacro } from "./statement-macros";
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
        ...(condition
          ? (dictLoopEdits(t, { ...statement, condition }) ?? t.conditionally(() => testEdits(t, condition)))
          : []),
        ...(step ? t.conditionally(() => effectEdits(t, step)) : []),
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
export function rewrite(t: Translation, statement: Statement, lines: () => readonly string[]): void {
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
    if (isCallOf(call, ACQUIRES) || onlyMarksModified(t, call) || t.roleOf(variableIn(call)) === "dropped") return [];
    if (first && isCallOf(call, RELEASES)) {
      if (bufferAt(t, first) || isBuilderAt(t, first)) return [];
      const { text } = value(t, first);
      return variableIn(first)?.storage === "static" || !/^\w+$|\)$/.test(text)
        ? []
        : [`${t.call("HPy_Close", text)};`];
    }
    const joiner = /^Py(Unicode_Append|Bytes_Concat)(AndDel)?$/.exec(nameCalled(call))?.[1];
    const text = joiner ? variableIn(placeAt(first)) : undefined;
    if (text && second && t.forms.get(text)?.kind === "handle") {
      const type = `${t.ctx}->h_${joiner?.startsWith("Bytes") ? "Bytes" : "Unicode"}Type`;
      return [`${text.name} = ${t.call(t.batch.support.appended, type, text.name, handle(t, second))};`];
    }
    const place = isCallOf(call, REPLACES) ? placeAt(first) : undefined;
    if (isBuilderAt(t, place)) return [];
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

/** Whether an entry point's local only ever holds a field's object, and nothing looks at whether there is one. */
function isUntestedField(t: Translation, variable: Variable | undefined, seen: readonly Variable[] = []): boolean {
  if (variable?.storage !== "automatic" || seen.includes(variable) || !t.signature.shim || isNullTested(t, variable))
    return false;
  const assigned = descendants(t.fn.body).flatMap((node) =>
    node.kind === "assignment" && variableIn(node.target) === variable ? [node.value] : [],
  );
  const stored = [...assigned, ...(variable.initializer ? [variable.initializer] : [])];
  const isField = (given: Initializer | undefined): boolean => {
    const inner = given?.kind === "cast" ? withoutCasts(given) : given;
    if (isCallOf(inner, /^Py_X?NewRef$/)) return isField(inner.arguments[0]);
    return nameCalled(inner) === t.batch.helpers.peek || isUntestedField(t, variableIn(inner), [...seen, variable]);
  };
  return stored.length > 0 && stored.every(isField);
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
    const checked = isUntestedField(t, variableIn(result)) ? t.call(t.batch.support.requiredValue, text) : text;
    return [statement.first.expansion ? `return ${checked};` : edited(statement, replaced(result, checked))];
  });
}

/** `while (PyDict_Next(…))` goes over a list of the pairs. */
function dictLoopEdits(
  t: Translation,
  { kind, condition, body }: Pick<While, "condition" | "body"> & Pick<Statement, "kind">,
): readonly Edit[] | undefined {
  const [guard, call] =
    condition.kind === "logical" && condition.operator === "&&"
      ? [condition.left, condition.right]
      : [undefined, condition];
  if (kind === "do" || !isCallOf(call, /^PyDict_Next$/)) return undefined;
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
