// Fixes that add releases: for a leak, and for a borrowed reference that must be held.
import { formatCall } from "../../../runtime/api";
import {
  type Call,
  calleeOf,
  descendants,
  isNamed,
  type Node,
  typeText,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import {
  type Change,
  type Defect,
  defectsAfter,
  holdingsAt,
  holdingsAtEach,
  type OwnershipAnalysis,
  type Point,
  unitsIn,
} from "../../flow/ownership";
import { Refusal, refuse } from "../refusal";
import { isPure, localsIn } from "../syntax";
import { type Body, bodyFix, mentions } from "./body";

const CLOSERS = {
  HPy: "HPy_Close",
  HPyTracker: "HPyTracker_Close",
  HPyListBuilder: "HPyListBuilder_Cancel",
  HPyTupleBuilder: "HPyTupleBuilder_Cancel",
};

function releaseText(body: Body, { name, type }: Pick<Variable, "name" | "type">, mayBeNull: boolean): string {
  const closer = Object.entries(CLOSERS).find(([kind]) => isNamed(type, kind))?.[1];
  if (closer) return `${closer}(${body.context}, ${name});`;
  if (isNamed(type, "Py_buffer")) return `PyBuffer_Release(&${name});`;
  if (type.kind !== "pointer") refuse(`it is kept inside \`${name}\``);
  return `Py_${mayBeNull ? "X" : ""}DECREF(${name});`;
}

/** The line that releases the variable at each point, where every path must own it or have it null. */
export function releasesAt(body: Body, variable: Variable, points: readonly Point[]): readonly string[] {
  if (points.some(({ node }) => !body.isInScope(variable, node)))
    refuse(`\`${variable.name}\` is out of scope where it is lost`);
  return holdingsAtEach(body.analysis, body.fn, variable, points).map((holdings) => {
    if (holdings.length === 0 || holdings.some(({ status }) => status !== "owned" && status !== "null"))
      refuse(`other paths reach that line without owning \`${variable.name}\``);
    return releaseText(
      body,
      variable,
      holdings.some(({ mayBeNull }) => mayBeNull),
    );
  });
}

export function releaseFix(analysis: OwnershipAnalysis, defect: Defect<"leak">): Fix[] {
  const { reference, places, function: fn } = defect;
  const { variable, origin, resource } = reference;
  const title = resource === "reference" || resource === "buffer" ? "Release" : "Close";
  if (places.length === 0) return [];
  if (!variable) {
    if (origin !== defect.node || origin.kind !== "call") return [];
    return bodyFix(analysis, fn, { title: `${title} the result`, safe: false }, (body) =>
      releaseTemporary(body, origin),
    );
  }
  const safe =
    places.every((exit) => exit.kind === "return" && (!exit.value || !mentionsLocals(exit.value))) &&
    !defect.everywhere;
  return bodyFix(analysis, fn, { title: `${title} \`${variable.name}\``, safe }, (body) =>
    addReleases(body, variable, defect, []),
  );
}

function mentionsLocals(root: Node): boolean {
  return localsIn(root).size > 0 || !isPure(root);
}

/** Takes a reference where it is borrowed, and releases it as a leak would be. */
export function holdFix(
  analysis: OwnershipAnalysis,
  { reference, function: fn }: Defect<"borrowed-invalidated">,
): Fix[] {
  const { variable, origin } = reference;
  if (!variable) return [];
  return bodyFix(analysis, fn, { title: `Hold a strong reference to \`${variable.name}\``, safe: false }, (body) => {
    const source =
      origin.kind === "call" && body.parents.get(origin)?.kind === "dereference" ? body.parents.get(origin) : origin;
    const { statement } =
      body.assignmentOf(source ?? origin) ?? refuse(`\`${variable.name}\` is not borrowed in a statement of its own`);
    const taking: Change = { node: statement, after: true, action: "acquire" };
    const lost = defectsAfter(analysis, fn, variable, [taking]).find(
      (each) => each.kind === "leak" && each.node === statement,
    );
    const mayBeNull = holdingsAt(analysis, fn, variable, taking).some((holding) => holding.mayBeNull);
    body.surround(statement, [], [`Py_${mayBeNull ? "X" : ""}INCREF(${variable.name});`]);
    if (lost?.kind === "leak") addReleases(body, variable, lost, [taking]);
  });
}

/** Tries the places where the reference is lost, and then the place after its last use, which may serve them all. */
function addReleases(body: Body, variable: Variable, defect: Defect<"leak">, earlier: readonly Change[]): void {
  const { analysis, fn } = body;
  const before = analysis
    .ownDefectsOf(fn)
    .filter(({ kind }) => kind !== "borrowed-invalidated" || earlier.length === 0);
  const plans = [
    (): readonly Point[] => defect.places.map((exit) => pointFor(body, exit)),
    (): readonly Point[] => [afterLastUse(body, variable)],
  ];
  let refusal = new Refusal("no one place is right for every path");
  for (const plan of defect.everywhere && defect.places.length > 1 ? plans.toReversed() : plans) {
    try {
      const points = plan();
      const tried = points.map((point): Change => ({ ...point, action: "release" }));
      const lines =
        earlier.length > 0 ? points.map(() => releaseText(body, variable, true)) : releasesAt(body, variable, points);
      if (points.some(({ node }) => !body.isInScope(variable, node))) continue;
      // A return that uses the variable is rewritten to release it last, which the trial cannot show.
      const usesIt = (node: Node): boolean =>
        points.some((point) => point.node.kind === "return" && body.statementOf(node) === point.node);
      const after = defectsAfter(analysis, fn, variable, [...earlier, ...tried]).filter(
        ({ kind, node }) => kind === "leak" || !usesIt(node),
      );
      const isNew = ({ kind, node }: Defect): boolean =>
        node === defect.node || !before.some((old) => old.kind === kind && old.node === node);
      if (after.some(isNew)) continue;
      for (const [index, point] of points.entries()) insertRelease(body, point, lines[index] ?? "");
      return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

function pointFor(body: Body, exit: Node): Point {
  if (exit.kind === "assignment") return { node: body.statementOf(exit) };
  if (exit === body.fn.body || exit.kind === "return" || exit.kind === "goto" || exit.kind === "continue")
    return { node: exit };
  return refuse("it is lost where a loop goes round");
}

function afterLastUse(body: Body, variable: Variable): Point {
  const blocks = [...new Set(body.parents.values())].filter((node) => node.kind === "block");
  const uses = blocks.map(({ statements }) => statements.filter((statement) => mentions(statement, variable)));
  // The innermost block that holds every use.
  const total = descendants(body.fn.body).filter((node) => node.kind === "name" && node.symbol === variable).length;
  const count = (statements: readonly Node[]): number =>
    statements.flatMap((each) => descendants(each)).filter((node) => node.kind === "name" && node.symbol === variable)
      .length;
  const index = uses.findLastIndex(
    (statements, position) =>
      count(statements) === total &&
      (statements.length > 1 ||
        position === 0 ||
        blocks[position]?.statements.some(
          (each) => each.kind === "declaration" && each.declarators.some(({ symbol }) => symbol === variable),
        )),
  );
  const [statements, last] = [blocks[index]?.statements ?? [], uses[index]?.at(-1)];
  if (last?.kind === "return") return { node: last };
  const next = last && statements[statements.indexOf(last) + 1];
  if (next && next.kind !== "label" && last.kind !== "expression" && last.kind !== "declaration") return { node: next };
  const isSimple =
    last?.kind === "declaration" ||
    (last?.kind === "expression" && last.expression.kind !== "logical" && last.expression.kind !== "conditional");
  return last && isSimple ? { node: last, after: true } : refuse("there is no statement after its last use");
}

function insertRelease(body: Body, { node, after }: Point, line: string): void {
  if (node.kind === "block") {
    const last = node.statements.at(-1) ?? refuse("the function is empty");
    body.surround(last, [], [line]);
  } else if (node.kind === "return" && node.value && !isPure(node.value)) {
    const name = body.localName("result");
    const declared = `${typeText(body.fn.type.result, name)} = ${body.text(node.value)};`;
    body.surround(node, [declared, line]);
    body.replace(node.value, name);
  } else if (
    node.kind === "return" &&
    node.value &&
    localsIn(node.value).size > 0 &&
    descendants(node.value).some(
      (each) =>
        each.kind === "member" || each.kind === "dereference" || each.kind === "subscript" || each.kind === "call",
    )
  ) {
    refuse("the returned value may be read from the object");
  } else body.surround(node, after ? [] : [line], after ? [line] : []);
}

/** A new reference that no variable holds: it is dropped, or is an argument of another call. */
function releaseTemporary(body: Body, made: Call): void {
  const user = body.userOf(made);
  const statement = body.statementOf(made);
  const dropped = { name: body.text(made), type: made.type };
  if (user === statement && statement.kind === "expression") {
    body.replace(statement, releaseText(body, dropped, true));
    return;
  }
  if (user?.kind !== "call") refuse("its value is only tested");
  if (stealInstead(body, user, made)) return;
  if (!body.runsFirst(made)) refuse("the call is made only under a condition, or after another");
  const name = body.localName("item");
  const release = releaseText(body, { name, type: made.type }, true);
  const declared = `${typeText(made.type, name)} = ${dropped.name};`;
  if (statement.kind === "expression" || statement.kind === "declaration") {
    body.surround(statement, [declared], [release]);
    body.replace(made, name);
    return;
  }
  const result = body.localName(user.type.kind === "integer" ? "status" : "result");
  const [outer, inner] = [body.editor.span(body.unit, user), body.editor.span(body.unit, made)];
  const call = outer.file.text.slice(outer.start, inner.start) + name + outer.file.text.slice(inner.end, outer.end);
  body.surround(statement, [declared, `${typeText(user.type, result)} = ${call};`, release]);
  body.replace(user, result);
}

/** Changes the `O` of a format to `N`. False if the call has no such unit. */
function stealInstead(body: Body, call: Call, made: Call): boolean {
  const name = calleeOf(call)?.name ?? "";
  const usage = formatCall(name);
  const position = call.arguments.findIndex((argument) => withoutCasts(argument) === made);
  const unit = unitsIn(call, name)?.find((each) => each.text === "O" && each.arguments[0]?.index === position);
  const format = usage?.family === "capi" && usage.grammar === "build" ? call.arguments[usage.format] : undefined;
  if (!unit || format?.kind !== "string" || body.text(format) !== `"${format.text}"`) return false;
  const { file, start } = body.editor.span(body.unit, format);
  body.editor.replaceSpan({ file, start: start + 1 + unit.offset, end: start + 2 + unit.offset }, "N");
  return true;
}
