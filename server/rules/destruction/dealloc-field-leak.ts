import { apiFacts } from "../../../runtime/api";
import { type FunctionDefinition, type Node, pathOffset, tokenRange, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiName, isCollected, type OwnedField, ownedFields, roleOf, type Teardown, teardownOf } from "../../flow";
import {
  ancestorsOf,
  evaluatedNodes,
  isSelf,
  type Model,
  nodesOfKind,
  type Part,
  pathText,
  perDefinition,
  type TracedCall,
  type TypeDefinition,
} from "../../model";
import { deallocBaseFix, releaseFieldsFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { code, listed } from "../wording";
import { deallocName, dies, eachTeardown, freesOf, operands, ownDeallocName, slotNote } from "./teardowns";

const example = (release: string): string => `
    typedef struct {
        PyObject_HEAD
        PyObject *handler;
    } Route;

    static PyObject *Route_bind(Route *self, PyObject *handler)
    {
        Py_XSETREF(self->handler, Py_NewRef(handler));
        Py_RETURN_NONE;
    }

    static void Route_dealloc(Route *self)
    {${release}
        Py_TYPE(self)->tp_free(self);
    }`;

export const deallocFieldLeak = defineRule({
  id: "dealloc-field-leak",
  summary: "A type owns an object field that its `tp_dealloc` never releases.",
  why: `
    Freeing an object's memory releases nothing that it points to, and CPython does not call \`tp_clear\` for it. Each
    instance leaks the field's object, and all that this holds. A subtype with a dealloc of its own must release its
    base's fields too, or call the base's dealloc. A heap type with no dealloc has only its dict and its writable
    \`T_OBJECT_EX\` members released, and only if it is a GC type.

    A field counts as owned when some code leaves a new reference in it, \`tp_clear\` clears it, or Python can assign it.
    One that only ever holds a borrowed pointer is not reported.`,
  wrong: example(""),
  right: example("\n        Py_CLEAR(self->handler);"),
  fix: `
    \`Py_CLEAR\` the field after untracking the object and before freeing it. The quick-fix writes a dealloc for a type
    that has none, or shares one with types that lack the field. Over a built-in container, it replaces \`tp_free\` with
    the container's dealloc.`,

  check: (context) => eachTeardown(context, (teardown) => report(context.model, teardown)),
});

/** The fix that makes the type's dealloc release the fields that it leaks; undefined if it leaks none. */
export function fieldLeakFix(model: Model, type: TypeDefinition): Fix | undefined {
  return [...report(model, teardownOf(model, type))].at(-1)?.fixes?.()[0];
}

/** The built-in types that hold objects. */
const CONTAINERS = /^(list|dict|tuple|set|frozenset|type|module|property|OrderedDict|\w*(Error|Exception|Warning))$/;

function* report(model: Model, teardown: Teardown): Iterable<Report> {
  const { type, owner, slot, chained, outerBase } = teardown;
  const name = ownDeallocName(teardown);
  const relied = name ? chained : ancestorsOf(type).slice(0, 1);
  const theirs = relied.flatMap((base) => leakedFields(model, teardownOf(model, base)));
  const fields = leakedFields(model, teardown).filter(
    ({ member, offset }) => !theirs.some((other) => other.member === member || other.offset === offset),
  );
  const freed = freesOf(teardown).map(({ node }) => ({ at: node, message: "the object is freed here" }));
  const [first] = fields;
  if (name && outerBase.kind === "builtin" && chained.length === 0 && skipsContainer(teardown, outerBase.name)) {
    yield {
      at: name,
      message: `${deallocName(teardown)} frees a ${code(type.label)} without running the dealloc of its base ${code(outerBase.name)}, so all that the ${outerBase.name} holds is leaked. Call that dealloc in place of \`tp_free\`.`,
      notes: [...freed, ...slotNote(teardown)],
      fixes: () => [deallocBaseFix(model, teardown, outerBase.name)],
    };
  }
  if (!first) return;
  const names = listed(fields.map(({ path, many }) => `${many ? "the elements of " : ""}${code(pathText(path))}`));
  const them = fields.length > 1 || first.many ? "them" : "it";
  const helper = name && cleanUpHelperOf(teardown);
  const who = helper
    ? `neither ${deallocName(teardown)} nor ${code(helper.symbol.name)}, which releases its other fields, releases ${them}`
    : name
      ? `${deallocName(teardown)} never releases ${them}`
      : owner && slot
        ? `${deallocName(teardown)}, which it inherits, does not release ${them}`
        : `it has no \`tp_dealloc\` to release ${them}`;
  yield {
    at: helper ? tokenRange(helper.name) : (name ?? tokenRange(first.member.token)),
    message: `${code(type.label)} owns ${names}, and ${who}, so each instance leaks ${them}. \`Py_CLEAR\` ${them} ${name ? "before the object is freed" : "in a dealloc of its own"}.`,
    notes: [
      ...fields.flatMap(({ member, path, evidence }) => [
        ...(name || member !== first.member
          ? [{ at: tokenRange(member.token), message: `${code(pathText(path))} is declared here` }]
          : []),
        { at: evidence, message: `this shows that ${code(pathText(path))} owns its object` },
      ]),
      ...freed,
      ...slotNote(teardown),
    ],
    fixes: () => [releaseFieldsFix(model, teardown, fields)],
  };
}

/** Fewer releases than this do not make a helper the place to look. */
const LONG_LIST = 4;

/** The helper that makes most of a dealloc's releases, if they are a long list. */
function cleanUpHelperOf({ calls, slot }: Teardown): FunctionDefinition | undefined {
  const releasers = calls.filter((call) => partsGivenUp(call).length > 0).map(({ frame }) => frame.function);
  const countOf = (fn: FunctionDefinition): number => releasers.filter((each) => each === fn).length;
  return releasers.find((fn) => fn !== slot?.definition && countOf(fn) >= Math.max(LONG_LIST, releasers.length / 2));
}

/** It frees the object, and does nothing that could empty the base's part. */
function skipsContainer(teardown: Teardown, base: string): boolean {
  if (!CONTAINERS.test(base) || teardown.reachesOuterBase || !dies(teardown)) return false;
  const touchesBase = teardown.paths?.steps.some(
    (step) =>
      step.kind === "access" && step.node.path[0]?.owner.builtin && !/^(ob_base|ob_type|tp_\w+)$/.test(step.node.name),
  );
  const usesInstance = (call: TracedCall): boolean =>
    ["other", "clear-base"].includes(roleOf(call)) && call.arguments.flat().some(isSelf);
  return !touchesBase && !teardown.calls.some(usesInstance);
}

function leakedFields(model: Model, teardown: Teardown): readonly OwnedField[] {
  const { type, owner, slot, defaulted, calls } = teardown;
  // In an HPy type, a field that dealloc does not release is for traverse to visit.
  if (teardown.uncertain || !dies(teardown) || (!slot && (owner || type.api === "hpy"))) return [];
  const given = calls.flatMap(partsGivenUp);
  const bodies = [
    teardown.slot?.definition,
    ...calls.map(({ frame }) => frame.function),
    ...calls.map(({ callee }) => callee?.definition),
  ];
  const functions = [...new Set(bodies)].filter((fn) => fn !== undefined);
  if (given.some(({ path }) => path[0] === "element") || walksFields(functions)) return [];
  const handedOn = functions.flatMap(membersStoredIn);
  return ownedFields(model, type).filter((field) => {
    const byDefault = field.declared && isCollected(type) && defaulted.includes(field.holder);
    return !byDefault && !handedOn.includes(field.member.name ?? "") && !given.some((part) => covers(part, field));
  });
}

/** The parts of the instance that a call releases, or may. */
function partsGivenUp(call: TracedCall): readonly Part[] {
  if (call.callee?.definition) return [];
  const facts = apiFacts(apiName(call));
  const takes = (index: number): boolean =>
    !facts ||
    [facts.releases, facts.steals, facts.stealsOnSuccess].some((list) => list.includes(index)) ||
    call.node.arguments.some((argument) => argument.kind === "string" && /^[\w(]*N[\w)]*$/.test(argument.text));
  return call.arguments
    .flatMap((_, index) => (takes(index) ? operands(call, index) : []))
    .filter((meaning): meaning is Part => meaning.kind === "part" && !isSelf(meaning));
}

/** By offset, as a base's dealloc may know the same bytes by other names; by name where that cannot tell. */
function covers({ path }: Part, field: OwnedField): boolean {
  const accesses = path.filter((step) => step !== "element");
  const last = accesses.at(-1);
  if (!last || accesses.slice(1).some(({ arrow }) => arrow)) return false;
  const offset = accesses.every((access) => access.path.length > 0)
    ? pathOffset(accesses.flatMap((access) => access.path))
    : undefined;
  const holdsIt = field.path.slice(0, -1).some(({ name }) => name === last.name);
  const byName = last.name === field.member.name && (accesses.length === 1 || offset === undefined);
  return holdsIt || byName || (offset !== undefined && offset === field.offset);
}

const membersStoredIn = perDefinition((fn) => nodesOfKind(fn, "assignment").flatMap(memberStoredBy));

/** `cache = self->item`: the reference lives on somewhere else. */
function memberStoredBy(node: Node): readonly string[] {
  if (node.kind !== "assignment") return [];
  const { target } = node;
  const isLocal = target.kind === "name" && target.symbol.kind === "variable" && target.symbol.storage !== "static";
  const value = withoutCasts(node.value);
  return !isLocal && value.kind === "member" ? [value.name] : [];
}

/** `PyObject **p = &self->first;` and a loop: which fields that reaches is not worked out. */
function walksFields(functions: readonly FunctionDefinition[]): boolean {
  const loops = (fn: FunctionDefinition): boolean =>
    nodesOfKind(fn, "for").length + nodesOfKind(fn, "while").length > 0;
  return functions.some(loops) && functions.some(takesFieldAddress);
}

const takesFieldAddress = perDefinition((fn) =>
  evaluatedNodes(fn).some((node) => {
    if (node.kind === "declaration") return node.declarators.some(({ initializer }) => isFieldAddress(initializer));
    if (node.kind === "subscript") return isFieldAddress(node.array);
    return node.kind === "assignment" && isFieldAddress(node.value) && node.target.kind === "name";
  }),
);

function isFieldAddress(node: Node | undefined): boolean {
  const inner = node?.kind === "cast" ? withoutCasts(node) : node;
  return inner?.kind === "address" && inner.operand.kind === "member" && inner.operand.type.kind === "pointer";
}
