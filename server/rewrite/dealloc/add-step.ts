// Adds a missing step to a dealloc, in its place in the order: finalize, untrack, clear weak references, release the
// fields, free the memory, release the type.
import { calleeOf, descendants, type Node, type Statement, textOf, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import {
  aliasesOfSelf,
  hasFlag,
  isCollected,
  isHeapType,
  nodeIn,
  type OwnedField,
  type Paths,
  type Point,
  roleOf,
  type Teardown,
  teardownOf,
} from "../../flow";
import {
  ancestorsOf,
  chainTo,
  type Frame,
  type Model,
  pathText,
  recordOf,
  startsWith,
  type TracedCall,
} from "../../model";
import { buildFix, type Editor } from "../editor";
import { refuse } from "../refusal";
import { isPrivateTo } from "../split-destroy";
import { removeStatements } from "../syntax";
import { Body } from "./body";
import { baseNeedsTracking, releaseLines } from "./lines";
import { writeDealloc } from "./new-dealloc";

/** The teardowns of the other types whose instances go through the same function. */
export function othersServedBy(model: Model, { type, slot }: Teardown): readonly Teardown[] {
  const fn = slot?.definition;
  return model.types
    .filter((other) => fn && other !== type)
    .map((other) => teardownOf(model, other))
    .filter((other) => other.slot?.definition === fn || other.calls.some(({ callee }) => callee?.definition === fn));
}

function isEnd(point: Point): boolean {
  return point.kind === "stash" || ["free", "delegate"].includes(roleOf(point));
}

/** The dealloc's body, or that of a helper of its own in which all of these points lie. */
function bodyHolding(editor: Editor, model: Model, paths: Paths, points: readonly Point[]): Body {
  const deallocs = model.slotFunctions("tp_dealloc").map(({ definition }) => definition);
  const framesOf = (frame: Frame): readonly Frame[] =>
    frame.entry ? [...framesOf(frame.entry.frame), frame] : [frame];
  const frame = framesOf(points[0]?.frame ?? paths.root).findLast(
    (each) =>
      !each.entry ||
      (points.every((point) => nodeIn(each, point)) &&
        !deallocs.includes(each.function) &&
        aliasesOfSelf(each).length > 0 &&
        isPrivateTo(model, each)),
  );
  return new Body(editor, paths, frame);
}

/** The first statement that frees the object or gives it away. */
function endOf(body: Body): Statement {
  return (
    body.statements.find((statement) => body.pointsIn(statement).some(isEnd)) ??
    refuse(`${body.name} never frees the object`)
  );
}

/** Puts code that can run Python before a statement, with the object untracked meanwhile. */
function addUntracked(body: Body, teardown: Teardown, anchor: Statement, lines: readonly string[]): void {
  const [next] = body.pointsIn(anchor);
  const tracked = body.paths.statesBefore(true, (state, point) =>
    roleOf(point) === "untrack" ? false : state || roleOf(point) === "track",
  );
  const retracked = body.paths.calls.some((call) => roleOf(call) === "track");
  if (!isCollected(teardown.type) || (next && tracked(next).includes(false))) {
    body.surround(anchor, lines);
    return;
  }
  const object = body.instanceAs("PyObject", anchor);
  const again = baseNeedsTracking(teardown) && !retracked ? [`PyObject_GC_Track(${object});`] : [];
  body.surround(anchor, [`PyObject_GC_UnTrack(${object});`, ...lines, ...again]);
}

/** The statement before which the object is still whole but can no longer be revived or put off. */
function lastChance(body: Body): Statement {
  const end = endOf(body);
  const earlier = body.statements.slice(0, body.statements.indexOf(end));
  return earlier.find((statement) => body.does(statement, "track")) ?? end;
}

export function releaseFieldsFix(model: Model, teardown: Teardown, fields: readonly OwnedField[]): Fix {
  const names = fields.map(({ path }) => `\`${pathText(path)}\``);
  const title = `Release ${names.length > 2 ? `the ${names.length} fields` : names.join(" and ")} in the dealloc`;
  return buildFix(model.program, { title, safe: false }, (editor) => {
    const { paths, owner, type } = teardown;
    const hasFields = ({ type: other }: Teardown): boolean =>
      fields.every(({ struct }) =>
        [other, ...ancestorsOf(other)].some(({ struct: own }) => {
          const record = recordOf(struct);
          return own?.record && record && startsWith(own.record, record);
        }),
      );
    if (fields.some(({ holder }) => (holder.basicsize?.value ?? 0) < 0))
      refuse("the field is in type data, which takes its class to find");
    const others = othersServedBy(model, teardown);
    if (!paths || owner !== type || !others.every(hasFields)) {
      writeDealloc(editor, model, teardown, { fields });
      return undefined;
    }
    const body = bodyHolding(editor, model, paths, paths.points.filter(isEnd));
    const usesOf = (statement: Node, wanted: readonly OwnedField[]): readonly Node[] => {
      const nodes = new Set<Node | undefined>(descendants(statement));
      return paths.steps
        .filter((step) => step.kind === "access" && nodes.has(nodeIn(body.frame, step)))
        .flatMap(({ node }) =>
          node.kind === "member" && wanted.some(({ member }) => member.name === node.name) ? [node] : [],
        );
    };
    const empties = (statement: Statement): boolean =>
      statement.kind === "expression" &&
      statement.expression.kind === "assignment" &&
      usesOf(statement.expression.target, fields).length > 0;
    // An array has to be emptied before it is freed, and a field before it is overwritten.
    const last = lastChance(body);
    const earlier = body.statements.slice(0, body.statements.indexOf(last));
    const arrays = fields.filter(({ many }) => many);
    const anchor =
      earlier.find((each) => empties(each) || (body.does(each, "other") && usesOf(each, arrays).length > 0)) ?? last;
    const later = body.statements.slice(body.statements.indexOf(anchor)).filter((each) => !empties(each));
    const [use] = later.flatMap((each) =>
      usesOf(
        each,
        fields.filter(({ many }) => !many),
      ),
    );
    if (use) refuse(`\`${textOf(use)}\` is still used where the object is freed`);
    if (later.some((each) => body.does(each, "finalize")) && !isCollected(type))
      refuse("the finalizer runs later, and may need the field");
    const counter = body.freshLocal("i", "index");
    const lines = fields.flatMap((field) => releaseLines(model, field, body.instanceAs(field.struct, anchor), counter));
    if (later.some((each) => body.does(each, "finalize"))) {
      body.surround(anchor, [
        `if (PyObject_CallFinalizerFromDealloc(${body.instanceAs("PyObject", anchor)}) < 0)`,
        "\treturn;",
      ]);
    }
    addUntracked(body, teardown, anchor, lines);
    return undefined;
  });
}

export function clearWeakRefsFix(model: Model, teardown: Teardown): Fix {
  return buildFix(model.program, { title: "Clear the weak references first", safe: false }, (editor) => {
    const { paths, owner, type, slot } = teardown;
    if (owner && !slot)
      refuse("HPy has no step in which weak references can be cleared: export a Python subclass that has them");
    const others = othersServedBy(model, teardown);
    const hasList = ({ type: other }: Teardown): boolean =>
      [other, ...ancestorsOf(other)].some((each) => each.weaklistOffset || hasFlag(each, "MANAGED_WEAKREF"));
    if (!paths || owner !== type || !others.every(hasList)) {
      writeDealloc(editor, model, teardown, { weakrefs: true });
      return undefined;
    }
    const body = bodyHolding(
      editor,
      model,
      paths,
      paths.points.filter((point) => isEnd(point) || roleOf(point) === "release"),
    );
    const end = lastChance(body);
    const earlier = body.statements.slice(0, body.statements.indexOf(end));
    const settled = earlier.findLastIndex((each) => body.does(each, "untrack", "finalize") || isRevivalTest(each));
    const anchor = earlier.slice(settled + 1).find(({ kind }) => kind !== "declaration") ?? end;
    // The list does not own its first entry, so releasing it was the mistake, and emptying it would hide the rest.
    const offset = [type, ...ancestorsOf(type)].find((each) => each.weaklistOffset)?.weaklistOffset?.node;
    const list = offset && descendants(offset).find((node) => node.kind === "member")?.last.text;
    const wrong = body.statements.filter(
      (each) =>
        each.kind === "expression" &&
        (body.does(each, "clear-weakrefs")
          ? !body.does(each, "helper")
          : descendants(each).some((node) => node.kind === "member" && node.name === list)),
    );
    const late = body.statements.filter(
      (each) => each.kind === "if" && body.pointsIn(each).length === 1 && body.does(each, "clear-weakrefs"),
    );
    const gone = [...wrong, ...late];
    const target = body.statements.slice(body.statements.indexOf(anchor)).find((each) => !gone.includes(each)) ?? end;
    addUntracked(body, teardown, target, [`PyObject_ClearWeakRefs(${body.instanceAs("PyObject", target)});`]);
    for (const each of gone) editor.remove(body.unit, each);
    return undefined;
  });
}

/** `if (Py_REFCNT(self) > 0) return;` */
function isRevivalTest(statement: Statement): boolean {
  return statement.kind === "if" && /Py_REFCNT|ob_refcnt/.test(textOf(statement.condition));
}

export function untrackFix(model: Model, teardown: Teardown, release: TracedCall): Fix {
  const safe = !teardown.reachesOuterBase;
  return buildFix(model.program, { title: "Untrack the object first", safe }, (editor) => {
    const paths = teardown.paths ?? refuse("the type's dealloc is not one of the extension's functions");
    const finalizers = paths.calls.filter((call) => roleOf(call) === "finalize");
    const body = bodyHolding(editor, model, paths, finalizers.length > 0 ? [release, ...finalizers] : []);
    // A trashcan needs the object untracked too, so this looks at the statements as they are written.
    const { statements } = body.function.body;
    const holder = statements.findIndex((each) => body.pointsIn(each).includes(release));
    const settled = statements.findLastIndex((each) => body.does(each, "finalize") || isRevivalTest(each));
    const retracked = statements.slice(0, holder + 1).findLastIndex((each) => body.does(each, "track"));
    if (settled >= holder || retracked === holder)
      refuse("the finalizer, which needs the object tracked, does not run before the release");
    const start = Math.max(settled, retracked) + 1;
    const anchor = statements.slice(start, holder + 1).find(({ kind }) => kind !== "declaration") ?? statements[holder];
    if (!anchor) refuse(`the release is not in ${body.name}`);

    const self = aliasesOfSelf(body.frame)[0]?.name || refuse(`${body.name} has no name for the object`);
    const untrack = `PyObject_GC_UnTrack(${self});`;
    const mixed = [teardown, ...othersServedBy(model, teardown)].some(({ type }) => !isCollected(type));
    body.surround(anchor, mixed ? [`if (PyType_IS_GC(Py_TYPE(${self})))`, `\t${untrack}`] : [untrack]);
    const following = paths.following(release);
    const late = following
      .filter((point) => roleOf(point) === "untrack" && point.frame === body.frame)
      .map((point) => body.statementAround(point));
    const needless = late.filter((each) => each.kind === "expression" && statements.includes(each));
    if (!mixed) removeStatements(editor, body.function, needless);
    if (baseNeedsTracking(teardown) && !following.some((point) => roleOf(point) === "track")) {
      for (const point of following.filter((each) => roleOf(each) === "delegate" && nodeIn(body.frame, each))) {
        body.surround(body.statementAround(point), [`PyObject_GC_Track(${self});`]);
      }
    }
    return undefined;
  });
}

/** `ends` are the frees, and the stores into a free list, that no release of the type goes with. */
export function releaseTypeFix(model: Model, teardown: Teardown, ends: readonly Point[]): Fix {
  return buildFix(model.program, { title: "Release the type after freeing the object", safe: false }, (editor) => {
    const { paths, chained } = teardown;
    const others = othersServedBy(model, teardown);
    if (!paths || others.some(({ type }) => !isHeapType(type))) {
      writeDealloc(editor, model, teardown, { releasesType: true });
      return undefined;
    }
    const doubled = others.find(
      (other) =>
        other.slot?.definition !== paths.root.function &&
        other.paths?.calls.some((call) => releasesOwnType(call) && chainTo(call).length === 0),
    );
    if (doubled) refuse(`the dealloc of \`${doubled.type.label}\` calls this one and releases the type itself`);
    const body = bodyHolding(editor, model, paths, ends);
    const statements = new Set(ends.map((end) => body.statementAround(end)));
    for (const statement of statements) {
      const inner = body.pointsIn(statement);
      // A static base's trashcan acts only for its own instances.
      const spares = inner.find(
        (point) =>
          roleOf(point) === "finalize" ||
          (roleOf(point) === "trashcan" && chained.length === 0) ||
          (point.kind === "stash" && !ends.includes(point)),
      );
      if (spares || statement.kind === "return") refuse(`\`${textOf(statement)}\` does not always free the object`);
    }
    const saved = savedType(body);
    const name = saved ?? body.freshLocal("type", "tp");
    if (!saved)
      body.declare([
        `PyTypeObject *${name} = Py_TYPE(${aliasesOfSelf(body.frame)[0]?.name || refuse(`${body.name} has no name for the object`)});`,
      ]);
    for (const statement of statements) body.surround(lastOfStash(body, statement), [], [`Py_DECREF(${name});`]);
    return undefined;
  });
}

/** The statements that link an object into a free list stay together. */
function lastOfStash(body: Body, statement: Statement): Statement {
  const parent = body.parents.get(statement);
  if (parent?.kind !== "block" || !body.pointsIn(statement).some(({ kind }) => kind === "stash")) return statement;
  const rest = parent.statements.slice(parent.statements.indexOf(statement));
  const stop = rest.findIndex(({ kind }) => kind !== "expression");
  return rest.at(stop > 0 ? stop - 1 : stop < 0 ? -1 : 0) ?? statement;
}

function releasesOwnType(call: TracedCall): boolean {
  return (
    roleOf(call) === "release" &&
    (call.arguments[0]?.some((meaning) => meaning.kind === "type" && meaning.own) ?? false)
  );
}

/** A local that the function's first declarations set to the instance's type. */
function savedType(body: Body): string | undefined {
  const aliases = aliasesOfSelf(body.frame);
  const firstCode = body.statements.findIndex(({ kind }) => kind !== "declaration");
  return body.statements
    .slice(0, firstCode)
    .flatMap((statement) => (statement.kind === "declaration" ? statement.declarators : []))
    .find(({ initializer, symbol }) => {
      const call = initializer && initializer.kind !== "list" ? withoutCasts(initializer) : undefined;
      const object =
        call?.kind === "call" && calleeOf(call)?.name === "Py_TYPE" && call.arguments[0]
          ? withoutCasts(call.arguments[0])
          : undefined;
      const reassigned = descendants(body.function.body).some(
        (node) => node.kind === "assignment" && node.target.kind === "name" && node.target.symbol === symbol,
      );
      return object?.kind === "name" && aliases.some((alias) => alias === object.symbol) && !reassigned;
    })?.name.text;
}
