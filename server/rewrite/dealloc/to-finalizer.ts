// Moves a dealloc's interpreter work to a `tp_finalize`, which HPy has too.
import { descendants, type Node, spanOf, textOf, typeText } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiName, isCollected, type Paths, roleOf, type Teardown, teardownOf } from "../../flow";
import {
  inheritedSlot,
  isSelf,
  type Model,
  ownSlot,
  type Step,
  type TracedCall,
  type TypeDefinition,
} from "../../model";
import { buildFix, type Editor } from "../editor";
import { copiedLines, keepingException, returnsEarly } from "../finalizer";
import { refuse } from "../refusal";
import { type Extract, extractsOf } from "../split-destroy";
import { functionLines } from "../style";
import { comesBefore, itemAt, removeStatements } from "../syntax";
import { othersServedBy } from "./add-step";
import { Body } from "./body";
import { HANDLES_ERROR } from "./keep-exception";
import { finalizes } from "./lines";
import { registerSlot, slotFunctionName } from "./new-dealloc";

const SAVES = /^PyErr_(Fetch|GetRaisedException)$/;

/** `work` is what the dealloc must not do, with the handling of its errors. */
export function deallocFinalizerFix(model: Model, teardown: Teardown, paths: Paths, work: readonly Step[]): Fix {
  return buildFix(model.program, { title: "Move the interpreter work to a finalizer", safe: false }, (editor) => {
    const { type } = teardown;
    const body = new Body(editor, paths);
    const { unit, function: dealloc } = body;
    const sharers = typesToRegister(model, teardown);
    if (type.form === "implied" || unit !== type.unit)
      refuse(`the definition of \`${type.label}\` is not in the dealloc's file`);
    if (!unit.lookup("PyObject_CallFinalizerFromDealloc"))
      refuse("this build's API cannot run a finalizer from a dealloc");
    const revives = paths.steps.find((step) =>
      step.kind === "access"
        ? step.node.name === "ob_refcnt"
        : /^Py_(SET_REFCNT|INCREF)$/.test(apiName(step)) && step.arguments[0]?.some(isSelf),
    );
    if (revives)
      refuse(
        `\`${textOf(revives.node)}\` revives the object by hand, which a finalizer does by itself: take that out first`,
      );

    const weak = work.find((step) => step.kind === "call" && apiName(step).startsWith("PyWeakref_"));
    if (weak && paths.calls.some((call) => roleOf(call) === "clear-weakrefs")) {
      refuse(`\`${textOf(weak.node)}\` may count on the weak references being dead, and in a finalizer they are not`);
    }

    const dropped = new Set<Node>(body.statements.filter((statement) => body.does(statement, "finalize")));
    const extracts = extractsOf({ model, steps: paths.steps, work, dropped, stays: staysInDealloc }, paths.root);
    if (extracts.some((extract) => model.program.unitOf(extract.function) !== unit))
      refuse("the work is in another file");
    const earlier = ownSlot(type, "tp_finalize")?.symbol;
    const name = slotFunctionName(editor, type, "finalize");
    const table = sharers
      .map((each) => itemAt(unit, registerSlot(editor, model, each, "tp_finalize", name).first))
      .reduce((left, right) => (comesBefore(unit, left.first, right.first) ? left : right));
    const sources = [
      ...extracts.map((extract) => extract.function),
      dealloc,
      ...(earlier?.definition ? [earlier.definition] : []),
    ];
    const last = sources.reduce((left, right) => (comesBefore(unit, left.last, right.last) ? right : left));
    const style = editor.style(unit, spanOf(last).file);

    const helpers: string[] = [];
    const opening: string[] = [];
    const taken = new Set(
      extracts.flatMap(({ function: fn }) => [
        ...fn.parameters.map((each) => each.name),
        ...descendants(fn.body).flatMap((node) => (node.kind === "name" ? [node.symbol.name] : [])),
      ]),
    );
    const local = (...choices: readonly string[]): string =>
      choices.find((each) => !taken.has(each)) ?? editor.freshName(unit, `${choices[0]}_`);
    const [only, another] = extracts;
    const direct = only?.self && !another && typeText(only.self.type) === "PyObject *" ? only.self.name : undefined;
    const object = direct ?? local("op", "obj");
    const saves = work.some((step) => step.kind === "call" && SAVES.test(apiName(step)));
    const moved = extracts.flatMap((extract) => {
      const lines = [...instanceLines(extract, object), ...copiedLines(editor, unit, extract, [])];
      if (!another && (saves || !returnsEarly(extract))) {
        opening.push(...instanceLines(extract, object));
        return lines.slice(opening.length);
      }
      const helper = editor.freshName(unit, name.replace(/finalize\d*$/, "finish"));
      helpers.push(...functionLines(style, "static void", `${helper}(PyObject *${object})`, lines), "");
      return [`${helper}(${object});`];
    });
    const handled = work.some((step) => step.kind === "call" && HANDLES_ERROR.test(apiName(step)));
    const kept = saves
      ? moved
      : keepingException(moved, [local("exc_type"), local("exc_value"), local("exc_traceback")], handled);
    const parameter = earlier?.type.parameters[0]?.type;
    const first =
      earlier && parameter
        ? [`${earlier.name}(${typeText(parameter) === "PyObject *" ? "" : `(${typeText(parameter)})`}${object});`]
        : [];
    const head = `${name}(PyObject *${object})`;
    editor.insertBelow(unit, last, [
      ...helpers,
      ...functionLines(style, "static void", head, [...opening, ...first, ...kept]),
    ]);
    if (!comesBefore(unit, last.last, table.first)) editor.insertAbove(unit, table, [`static void ${head};`]);

    if (!finalizes(teardown)) callFinalizer(editor, body, extracts);
    for (const extract of extracts) removeStatements(editor, extract.function, [], extract.moved);
    return "Python sees the finalizer as `__del__`: it can call it twice, and a subclass can replace it.";
  });
}

/** The steps of the object's own teardown. */
function staysInDealloc(step: TracedCall): boolean {
  const role = roleOf(step);
  if (role !== "release") return !["other", "helper", "query"].includes(role);
  const ownsIt = step.arguments[0]?.some((meaning) =>
    ["part", "type"].includes((meaning.kind === "bundle" ? meaning.inner : meaning).kind),
  );
  // `Py_CLEAR` leaves nothing to release a second time.
  return (ownsIt ?? false) && (apiName(step) !== "Py_CLEAR" || step.frame.entry === undefined);
}

function instanceLines({ self, statements, omitted }: Extract, object: string): readonly string[] {
  const nodes = statements.flatMap((statement) =>
    descendants(statement, (node) => !omitted.some((each) => each === node)),
  );
  if (!self || self.name === object || !nodes.some((node) => node.kind === "name" && node.symbol === self)) return [];
  const type = typeText(self.type);
  return [`${type}${self.name} = ${/^(PyObject|void) \*$/.test(type) ? "" : `(${type})`}${object};`];
}

function callFinalizer(editor: Editor, body: Body, extracts: readonly Extract[]): void {
  const moved = extracts.flatMap((extract) => extract.moved);
  const { statements } = body.function.body;
  const anchor =
    statements.find((each) => each.kind !== "declaration" || moved.includes(each)) ?? refuse(`${body.name} is empty`);
  const call = `PyObject_CallFinalizerFromDealloc(${body.instanceAs("PyObject", anchor)})`;
  // A local that is read from a field could be stale after the finalizer, so the call goes before such a declaration.
  const reads = statements
    .slice(0, statements.indexOf(anchor))
    .some((each) => descendants(each).some(({ kind }) => kind === "member"));
  if (reads)
    editor.prepend(body.unit, body.function.body, statements[0], [
      `if (PyObject_CallFinalizerFromDealloc(${body.instanceAs("PyObject", statements[0] ?? anchor)}) < 0)`,
      "\treturn;",
    ]);
  else body.surround(anchor, [`if (${call} < 0)`, "\treturn;"]);
}

/** Only the most derived finalizer runs, and every type that shares the dealloc needs the work done. */
function typesToRegister(model: Model, teardown: Teardown): readonly TypeDefinition[] {
  const { type, slot } = teardown;
  const served = othersServedBy(model, teardown).map((other) => other.type);
  const isPeer = (other: TypeDefinition): boolean =>
    other.unit === type.unit &&
    ownSlot(other, "tp_dealloc")?.definition === slot?.definition &&
    !inheritedSlot(other, "tp_finalize") &&
    !inheritedSlot(type, "tp_finalize");
  const peers = [...new Map([...served.filter(isPeer), type].map((each) => [each.list, each])).values()];
  const subtypes = peers.flatMap((peer) => model.subtypesOf(peer));
  const stranger = served.find((other) => !subtypes.includes(other) && !peers.some(({ list }) => list === other.list));
  if (stranger) refuse(`\`${slot?.symbol?.name}\` also serves \`${stranger.label}\``);
  const apart = subtypes.find((other) => !served.includes(other) || ownSlot(other, "tp_finalize"));
  if (apart) refuse(`its subtype \`${apart.label}\` has a finalizer of its own, or does not run this dealloc`);
  const twice = subtypes.find((other) => !isCollected(other) && teardownOf(model, other).defaulted.length > 0);
  if (twice) refuse(`the default dealloc of \`${twice.label}\` would run the finalizer as well`);
  const existing = inheritedSlot(type, "tp_finalize");
  if (existing && (existing !== ownSlot(type, "tp_finalize") || existing.api === "hpy" || !finalizes(teardown))) {
    refuse(
      `\`${type.label}\` already has the finalizer \`${existing.symbol?.name}\`, and only one runs: move the work into it`,
    );
  }
  return peers;
}
