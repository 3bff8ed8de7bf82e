// Puts the uses of shared state under a `PyMutex` or a critical section.
import { apiFacts } from "../../../runtime/api";
import {
  descendants,
  type FunctionDefinition,
  type Node,
  type Statement,
  type TranslationUnit,
  tokenRange,
  typeText,
  withoutCasts,
} from "../../../runtime/c";
import { apiCalled, Bindings, type Site, variableOf } from "../../flow";
import { phasesOf, type StateUse } from "../../flow/targets";
import { append, functionsOf, type Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { itemAt, requireParsed } from "../syntax";
import { sourceOf } from "../usage";
import { surround } from "./statements";

/** Renames the function, and gives its name to one that calls it inside a critical section. So no `return` can skip the end. */
function wrap(editor: Editor, fn: FunctionDefinition, begin: (first: string) => string): void {
  const unit = editor.program.unitOf(fn);
  const { name } = fn.symbol;
  const isRecursive = descendants(fn.body).some((node) => node.kind === "name" && node.symbol === fn.symbol);
  if (isRecursive || fn.type.variadic) refuse(`\`${name}\` cannot be wrapped: it names itself, or is variadic`);
  const inner = editor.freshName(unit, `${name}_locked`);
  editor.replace(unit, tokenRange(fn.name), inner);
  const names = fn.parameters.map((parameter) => parameter.name.replace(/^_unused_/, ""));
  const declared = fn.parameters.map(({ type }, index) => typeText(type, names[index])).join(", ") || "void";
  const call = `${inner}(${names.join(", ")});`;
  const result = names.includes("result") ? "outcome" : "result";
  const section = (statement: string): string[] => [begin(names[0] ?? ""), statement, "Py_END_CRITICAL_SECTION();"];
  const body =
    fn.type.result.kind === "void"
      ? section(call)
      : [`${typeText(fn.type.result, result)};`, ...section(`${result} = ${call}`), `return ${result};`];
  const style = editor.style(unit, fn.name.spelling.file);
  const head = `${fn.symbol.linkage === "internal" ? "static " : ""}${typeText(fn.type.result)}`;
  editor.insertBelow(unit, fn, functionLines(style, head, `${name}(${declared})`, body));
}

/** Whether the object is its function's first argument, or that one's struct or state. */
function isFirstArgument(bindings: Bindings, { node, fn }: Site): boolean {
  const value = withoutCasts(node);
  if (value.kind === "call")
    return (
      value.arguments.length > 0 &&
      value.arguments.slice(0, 1).every((each) => isFirstArgument(bindings, { node: each, fn }))
    );
  const variable = variableOf(value);
  if (!variable || variable.storage === "parameter") return variable === fn.parameters[0];
  const values = bindings.valuesOf(variable);
  return (
    values.length > 0 &&
    values.every((each) => each.node.kind !== "list" && isFirstArgument(bindings, { node: each.node, fn }))
  );
}

/** Runs each method that reaches the uses inside a critical section on its object or module. */
export function lockObjects(editor: Editor, model: Model, uses: readonly StateUse[]): void {
  const bindings = Bindings.of(model);
  for (const { place, fn } of uses)
    if (place.kind === "member" && !isFirstArgument(bindings, place.object))
      refuse(`\`${fn.symbol.name}\` uses \`${place.member.name}\` of another object than its first argument`);
  const users = new Set(uses.map(({ fn }) => fn));
  const record = uses[0]?.place.member?.owner;
  const owners = [
    ...model.types
      .filter(({ struct }) => struct?.record === record)
      .flatMap((type) => [type, ...model.subtypesOf(type)]),
    ...model.modules.filter(({ state }) => state?.record === record),
  ];
  const own = new Set(owners.filter(({ api }) => api === "capi").flatMap(functionsOf));
  const entries = [...phasesOf(model).inUse.entries].filter((fn) =>
    [...model.calls.reachableFrom(fn)].some((each) => users.has(each)),
  );
  const stranger = entries.find((fn) => !own.has(fn));
  if (stranger) refuse(`\`${stranger.symbol.name}\` reaches it too, and is not called on the object that holds it`);
  requireParsed(entries);
  for (const fn of entries) wrap(editor, fn, (first) => `Py_BEGIN_CRITICAL_SECTION(${first});`);
}

/** The run of statements, in one block, that holds all the nodes. */
function stretchOver(bindings: Bindings, fn: FunctionDefinition, nodes: readonly Node[]): readonly Statement[] {
  const chains = nodes.map((node) => bindings.ancestorsOf({ node, fn }));
  const block = chains[0]?.find((outer) => outer.kind === "block" && chains.every((chain) => chain.includes(outer)));
  const statements = block?.kind === "block" ? block.statements : [];
  const holds = (statement: Statement): boolean => chains.some((chain) => chain.includes(statement));
  return statements.slice(statements.findIndex(holds), statements.findLastIndex(holds) + 1);
}

/** A plain lock will do if nothing jumps past the unlock, and nothing can come back for the same lock. */
function suitsMutex(stretch: readonly Statement[]): boolean {
  return stretch
    .flatMap((statement) => descendants(statement))
    .every((node) => {
      if (node.kind === "call") return apiFacts(apiCalled(node))?.runsCode === false;
      return node === stretch.at(-1) || !/^(?:return|goto|break|continue|label|case)$/.test(node.kind);
    });
}

function lockStretch(
  editor: Editor,
  model: Model,
  fn: FunctionDefinition,
  stretch: readonly Statement[],
  mutex: string,
): void {
  const unit = model.program.unitOf(fn);
  const [first, last] = [stretch[0], stretch.at(-1)];
  if (!first || !last) refuse(`the uses in \`${fn.symbol.name}\` are not in one block`);
  const [lock, unlock] = [[`PyMutex_Lock(&${mutex});`], `PyMutex_Unlock(&${mutex});`];
  if (first !== last) surround(editor, model, { node: first, fn }, { before: lock });
  const before = first === last ? lock : [];
  if (last.kind !== "return" || !last.value) {
    surround(editor, model, { node: last, fn }, { before, after: [unlock] });
    return;
  }
  const result = editor.freshName(unit, "result");
  const kept = `${typeText(fn.type.result, result)} = ${sourceOf(editor, unit, last.value)};`;
  surround(editor, model, { node: last, fn }, { before, instead: [kept, unlock, `return ${result};`] });
}

function declareMutex(editor: Editor, unit: TranslationUnit, uses: readonly StateUse[]): string {
  const variables = uses.flatMap(({ place }) => (place.kind === "global" ? [place.variable] : []));
  const earliest =
    unit.globals.find((variable) => variables.includes(variable)) ?? refuse("it is defined in another file");
  const mutex = editor.freshName(unit, `${earliest.name}_lock`);
  const item = itemAt(unit, earliest.token);
  if (item.kind === "function") editor.insertAbove(unit, item, [`static PyMutex ${mutex};`]);
  else editor.insertBefore(unit, item, [`static PyMutex ${mutex};`]);
  return mutex;
}

/** Guards the uses of some globals with one new mutex. */
export function lockGlobals(editor: Editor, model: Model, uses: readonly StateUse[]): void {
  const bindings = Bindings.of(model);
  const byFunction = new Map<FunctionDefinition, Node[]>();
  for (const { fn, node } of uses) append(byFunction, fn, node);
  const [unit, another] = new Set([...byFunction.keys()].map((fn) => model.program.unitOf(fn)));
  if (!unit || another) refuse("it is used in several files");
  requireParsed(byFunction.keys());
  const mutex = declareMutex(editor, unit, uses);
  const stretches = [...byFunction].map(([fn, nodes]) => [fn, stretchOver(bindings, fn, nodes)] as const);
  const awkward = stretches.find(([, stretch]) => !suitsMutex(stretch));
  if (awkward && !unit.macro("Py_BEGIN_CRITICAL_SECTION_MUTEX"))
    refuse(
      `\`${awkward[0].symbol.name}\` calls or jumps between its uses, which takes a critical section on a mutex (Python 3.14)`,
    );
  for (const [fn, stretch] of stretches) {
    if (awkward) wrap(editor, fn, () => `Py_BEGIN_CRITICAL_SECTION_MUTEX(&${mutex});`);
    else lockStretch(editor, model, fn, stretch, mutex);
  }
}
