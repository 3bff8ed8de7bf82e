// A list or tuple that is made with empty places and then filled. HPy has builders for that, which are no objects
// until they are finished.
import {
  type Call,
  constantValue,
  descendants,
  type Expression,
  type Node,
  type Statement,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { code, handle, value } from "./expressions";
import { asWritten, isCallOf, isNull, nameCalled, RELEASES, variableIn } from "./objects";
import type { Translation } from "./translation";

export interface Builder {
  readonly kind: "List" | "Tuple";
  /** Undefined where the object is looked at before it is full: it is then a list that starts out full of `None`. */
  readonly name: string | undefined;
  readonly creation: Call;
  readonly start: Statement;
  /** The test for a failed creation, which moves to where the builder is finished. */
  readonly test: Extract<Statement, { kind: "if" }> | undefined;
  /** The last statement that fills it. */
  readonly end: Statement;
  /** Those from its creation to that statement. */
  readonly nodes: readonly Node[];
}

const TUPLE_SIZE = /^PyTuple_(GET_SIZE|Size)$/;
const FILLS = /^Py(List|Tuple)_(SET_ITEM|SetItem)$/;

interface Site {
  readonly variable: Variable;
  readonly start: Statement;
  /** The rest of its block. */
  readonly later: readonly Statement[];
  /** Whether `start` does nothing else. */
  readonly isStatement: boolean;
}

/** Where a call's result goes into a local. */
export function creationSite({ index, forms }: Translation, creation: Call): Site | undefined {
  const parent = index.parentOf(creation);
  const declarators = parent?.kind === "declaration" ? parent.declarators : [];
  const declared = declarators.find(({ initializer }) => initializer === creation)?.symbol;
  const variable =
    declared?.kind === "variable" ? declared : parent?.kind === "assignment" ? variableIn(parent.target) : undefined;
  const ancestors = index.ancestorsOf(creation);
  const block = ancestors.find((node) => node.kind === "block");
  const start = block?.statements.find((statement) => ancestors.includes(statement));
  if (!variable || forms.get(variable)?.kind !== "handle" || !block || !start) return undefined;
  const isStatement =
    (start === parent && declarators.length === 1) || (start.kind === "expression" && start.expression === parent);
  return { variable, start, isStatement, later: block.statements.slice(block.statements.indexOf(start) + 1) };
}

export function findBuilders(t: Translation): void {
  const { index } = t;
  for (const creation of descendants(t.fn.body)) {
    if (
      !isCallOf(creation, /^Py(List|Tuple)_New$/) ||
      !creation.arguments[0] ||
      constantValue(creation.arguments[0]) === 0n
    )
      continue;
    const kind = nameCalled(creation) === "PyList_New" ? "List" : "Tuple";
    const site = creationSite(t, creation);
    if (!site || t.builders.has(site.variable)) continue;
    const { variable, start, later, isStatement } = site;
    const isFill = (node: Node): node is Call => isCallOf(node, FILLS) && variableIn(node.arguments[0]) === variable;
    const upToLastFill = (statements: readonly Statement[]): readonly Statement[] =>
      statements.slice(0, statements.findLastIndex((statement) => descendants(statement).some(isFill)) + 1);
    let region = upToLastFill(later);
    // In `if (tuple) { fill it; use it; }` it is full before the `if` ends.
    const guard = region.at(-1);
    const guarded =
      guard?.kind === "if" && !guard.whenFalse && guard.whenTrue.kind === "block" ? guard.whenTrue.statements : [];
    const isUsedInside = guarded
      .slice(upToLastFill(guarded).length)
      .some((each) => descendants(each).some((node) => variableIn(node) === variable));
    const endsInside =
      isUsedInside && upToLastFill(guarded).length > 0 && upToLastFill(region.slice(0, -1)).length === 0;
    if (endsInside) region = [...region.slice(0, -1), ...upToLastFill(guarded)];
    const nodes = region.flatMap((statement) => descendants(statement));
    const end = region.at(-1);
    if (!end || descendants(t.fn.body).some((node) => isFill(node) && !nodes.includes(node))) continue;
    const usesOf = (within: readonly Node[]): readonly Node[] =>
      within
        .filter((node) => node.kind === "name" && node.symbol === variable)
        .flatMap((node) => index.useOf(node).user ?? []);
    const isRelease = (user: Node): boolean =>
      isCallOf(user, RELEASES) || isCallOf(index.useOf(user).user, /^Py_CLEAR$/);
    // A jump out of the region may lead only to code that gives the object up.
    const all = descendants(t.fn.body);
    const targets = nodes.flatMap((node) =>
      node.kind === "goto" ? all.filter((each) => each.kind === "label" && each.label === node.target) : [],
    );
    const abandons = targets.every(
      (label) => !nodes.includes(label) && usesOf(all.slice(all.indexOf(label))).every(isRelease),
    );
    const [first] = region;
    const test = first && isFailureTest(first, variable) ? first : undefined;
    const others = usesOf(nodes.filter((node) => !test || !descendants(test).includes(node))).filter(
      (user) => !isFill(user) && !isRelease(user),
    );
    // A builder that is given up cannot be finished, so the path must leave.
    const leaves = (release: Node): boolean => {
      const ancestors = index.ancestorsOf(release);
      const block = ancestors.find((node) => node.kind === "block");
      const last = block?.statements.at(-1);
      const rest = block?.statements.slice(block.statements.findIndex((each) => ancestors.includes(each))) ?? [];
      return (
        (last?.kind === "return" || last?.kind === "goto") &&
        nodes.includes(last) &&
        !rest.flatMap((each) => descendants(each)).some(({ kind }) => kind === "break" || kind === "continue")
      );
    };
    const isPlain =
      isStatement &&
      !endsInside &&
      usesOf(nodes).filter(isRelease).every(leaves) &&
      abandons &&
      others.length === 0 &&
      !nodes.some((node) => node.kind === "label") &&
      nodes.filter(isFill).every((fill) => index.parentOf(fill)?.kind === "expression");
    const onlyTested = others.every(
      (user) =>
        isCallOf(user, TUPLE_SIZE) ||
        user.kind === "unary" ||
        user.kind === "logical" ||
        user.kind === "if" ||
        (user.kind === "binary" && isNull(user.right)) ||
        (user.kind === "assignment" && isNull(user.value)),
    );
    if (isPlain)
      t.builders.set(variable, {
        kind,
        name: t.names.fresh(`${variable.name}_builder`),
        creation,
        start,
        test,
        end,
        nodes,
      });
    else if (kind === "Tuple" && onlyTested && abandons)
      t.builders.set(variable, { kind, name: undefined, creation, start, test: undefined, end, nodes });
  }
}

/** `if (!list) return NULL;`, with at most releases before its jump. */
function isFailureTest(statement: Statement, variable: Variable): statement is Extract<Statement, { kind: "if" }> {
  if (statement.kind !== "if" || statement.whenFalse) return false;
  const { condition, whenTrue } = statement;
  const tested: Expression | undefined =
    condition.kind === "unary" && condition.operator === "!"
      ? condition.operand
      : condition.kind === "binary" && condition.operator === "==" && isNull(condition.right)
        ? condition.left
        : undefined;
  const body = whenTrue.kind === "block" ? whenTrue.statements : [whenTrue];
  const last = body.at(-1);
  const jumps =
    last?.kind === "goto" ||
    (last?.kind === "return" && (!last.value || isNull(last.value) || constantValue(last.value) !== undefined));
  return (
    variableIn(tested) === variable &&
    jumps &&
    body.slice(0, -1).every((each) => each.kind === "expression" && isCallOf(withoutCasts(each.expression), RELEASES))
  );
}

/** Whether a mention of a variable stands for its builder, which is cancelled on each path that leaves. */
export function isBuilderAt(t: Translation, mention: Node | undefined): boolean {
  const builder = t.builders.get(variableIn(mention) as Variable);
  return mention !== undefined && builder?.name !== undefined && builder.nodes.includes(mention);
}

/** The translation of a call that creates or fills a tuple by way of a list. */
export function fillCall(t: Translation, call: Call): string | undefined {
  const [first, position, item] = call.arguments.map(asWritten);
  const { listOfNone, setListItem } = t.batch.support;
  if (first && [...t.builders.values()].some(({ creation }) => creation === call))
    return t.call(listOfNone, code(t, first));
  if (first && TUPLE_SIZE.test(nameCalled(call)) && t.builders.get(variableIn(first) as Variable)?.nodes.includes(call))
    return t.call("HPy_Length", handle(t, first));
  if (!isCallOf(call, /^PyTuple_(SET_ITEM|SetItem)$/) || !first || !position || !item) return undefined;
  if (!t.builders.has(variableIn(first) as Variable))
    refuse("it fills a tuple away from where it is made, and HPy's tuples never change");
  return t.call(setListItem, handle(t, first), code(t, position), handle(t, item));
}

/** The lines of a statement that gives a builder an item. A builder does not take null, as a list's place does. */
export function fillLines(t: Translation, call: Expression): readonly string[] | undefined {
  const [first, position, item] = isCallOf(call, FILLS) ? call.arguments.map(asWritten) : [];
  const builder = t.builders.get(variableIn(first) as Variable);
  if (!builder?.name || !position || !item) return undefined;
  const given = value(t, item);
  const held = t.hold({ ...given, fresh: given.fresh && "item" }).text;
  const line = `${t.call(`HPy${builder.kind}Builder_Set`, builder.name, code(t, position), held)};`;
  const variable = variableIn(item);
  const mayBeNull = variable
    ? variable.storage === "automatic" && !isNullTested(t, variable) && isMade(t, variable)
    : mayFail(item);
  if (!mayBeNull) return [line];
  const jump = failureJump(t, builder);
  return jump ? [`if (HPy_IsNull(${held}))`, `\t${jump}`, line] : [`if (!HPy_IsNull(${held}))`, `\t${line}`];
}

/** Whether the size is a number from Python, and nothing compares that with a bound. */
export function mayBeNegative(t: Translation, size: Expression): boolean {
  return descendants(size).some((node) => {
    const variable = node.kind === "name" ? variableIn(node) : undefined;
    const users = variable ? t.index.referencesTo(variable).map((each) => t.index.parentOf(each.node)) : [];
    const converts = (value: Node | undefined): boolean =>
      !!value && descendants(value).some((each) => isCallOf(each, /^Py(Long|Number)_As/));
    const isGiven =
      converts(variable?.initializer) ||
      users.some((user) => user?.kind === "address" || (user?.kind === "assignment" && converts(user.value)));
    const isBounded = users.some(
      (user) =>
        user?.kind === "binary" &&
        /^[<>]=?$/.test(user.operator) &&
        [user.left, user.right].some((side) => constantValue(side) !== undefined),
    );
    return isGiven && !isBounded;
  });
}

/** What the author does when the container cannot be made. */
export function failureJump(t: Translation, { test }: Builder): string | undefined {
  const jump = test?.whenTrue.kind === "block" ? test.whenTrue.statements.at(-1) : test?.whenTrue;
  return jump && (jump.kind === "return" && isObjectPointer(t.fn.type.result) ? "return HPy_NULL;" : textOf(jump));
}

export function isNullTested({ index }: Translation, variable: Variable): boolean {
  return index.referencesTo(variable).some(({ node }) => {
    const { user } = index.useOf(node);
    const tester = user?.kind === "assignment" ? index.useOf(user).user : user;
    return (
      ["unary", "if", "while", "logical"].includes(tester?.kind ?? "") ||
      (tester?.kind === "binary" && isNull(tester.right))
    );
  });
}

function mayFail(value: Node): boolean {
  return descendants(value).some(
    (node) => node.kind === "call" && !/GET_ITEM$|NewRef$|^field_|^Py_TYPE$|^PyBool_|^HPyField_/.test(nameCalled(node)),
  );
}

/** Whether the local is ever given the result of a call that may fail. */
function isMade(t: Translation, variable: Variable): boolean {
  const stored = descendants(t.fn.body).flatMap((node) =>
    node.kind === "assignment" && variableIn(node.target) === variable ? [node.value] : [],
  );
  return [...stored, ...(variable.initializer ? [variable.initializer] : [])].some(mayFail);
}
