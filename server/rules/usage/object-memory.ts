// Instances that are allocated or freed in a way that their type's flags do not allow.
import { type Call, type Expression, type FunctionDefinition, textOf, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import {
  apiCalled,
  Bindings,
  hasFlag,
  isCollected,
  isHeapType,
  isMember,
  roleOf,
  type Site,
  teardownOf,
  variableOf,
} from "../../flow";
import { functionsOf, inheritedSlot, METH_CLASS, type Model, ownSlot, type TypeDefinition } from "../../model";
import { buildFix, refuse, removeStatements, statementOf } from "../../rewrite";
import { rewriteCall, writtenCall, writtenName } from "../../rewrite/usage";
import type { Report } from "../rule";
import { code } from "../wording";

const MAKERS = /^_?PyObject_(?:GC_)?New(?:Var)?$/;

/** Whether its GC flag is known, set or not. */
function isSettled(model: Model, type: TypeDefinition): boolean {
  const { outerBase, uncertain } = teardownOf(model, type);
  const flagsAreKnown = type.api === "capi" && type.form !== "implied" && type.flags?.value !== undefined;
  return flagsAreKnown && (isCollected(type) || (!uncertain && outerBase.kind === "builtin"));
}

/** Whether Python can make instances of a subclass, which the collector always tracks. */
function hasSubclassInstances(model: Model, type: TypeDefinition): boolean {
  const creator = inheritedSlot(type, "tp_new");
  if (!hasFlag(type, "BASETYPE") || hasFlag(type, "DISALLOW_INSTANTIATION")) return false;
  if (!creator) return isHeapType(type);
  const [subtype] = creator.definition?.parameters ?? [];
  return !subtype || Bindings.of(model).usesOf(subtype).length > 0;
}

function wrongFree(model: Model, type: TypeDefinition, name: string): Pick<Report, "message" | "severity"> | undefined {
  const [called, label] = [code(name), code(type.label)];
  if (isCollected(type)) {
    const message = `${label} is a GC type, whose instances start after the collector's header, but ${called} frees them as plain blocks.`;
    return name === "PyObject_GC_Del" ? undefined : { message };
  }
  if (name === "PyObject_GC_Del")
    return {
      message: `${label} is not a GC type, but ${called} frees its instances as if they had the collector's header.`,
    };
  return /^(?:free|PyMem_RawFree)$/.test(name) && !ownSlot(type, "tp_alloc") && !makesOwnMemory(model)
    ? { message: `Instances of ${label} come from Python's object allocator, but ${called} frees them.` }
    : undefined;
}

/** `PyObject_Init` turns memory from any allocator into an object. */
function makesOwnMemory(model: Model): boolean {
  return Bindings.of(model).callsTo(/^PyObject_Init/).length > 0;
}

function freeThroughType(model: Model, call: Call): Fix {
  return buildFix(model.program, { title: "Free it with the type's `tp_free`", safe: true }, (editor) => {
    rewriteCall(editor, writtenName(call.callee), "Py_TYPE($0)->tp_free($0)");
    return undefined;
  });
}

/** The mistakes in how a type's dealloc, or its `tp_free` slot, frees an instance. */
export function* wrongFrees(model: Model, type: TypeDefinition): Iterable<Report> {
  if (!isSettled(model, type)) return;
  const teardown = teardownOf(model, type);
  if (teardown.abstract) return;
  const slot = ownSlot(type, "tp_free");
  const registered = slot?.symbol?.origin === "builtin" && wrongFree(model, type, slot.symbol.name);
  const frees = (teardown.paths?.calls ?? []).filter((call) => roleOf(call) === "free");
  const isSlotUsed = !teardown.paths || frees.some((call) => call.slot === "tp_free");
  if (slot && registered && isSlotUsed) {
    const right = isCollected(type) ? "PyObject_GC_Del" : "PyObject_Free";
    const fix = (): Fix =>
      buildFix(model.program, { title: `Use ${code(right)}`, safe: true }, (editor) => {
        const named = slot.node.kind === "list" ? refuse("the slot is not a name") : withoutCasts(slot.node);
        editor.rename(writtenName(named), right);
        return undefined;
      });
    yield { at: slot.node, ...registered, fixes: () => [fix()] };
  }
  // A dealloc that also goes through `tp_free`, or has both kinds of free, tells its instances apart.
  if (new Set(frees.map(({ node }) => apiCalled(node))).size > 1) return;
  for (const { node } of frees.filter((call) => apiCalled(call.node) !== "")) {
    const name = apiCalled(node);
    const written = writtenName(node.callee).text;
    const breaksSubclass = name !== "PyObject_GC_Del" && hasSubclassInstances(model, type);
    const message = `Python can subclass ${code(type.label)}, and a subclass's instances have the collector's header, but ${code(name)} frees them as plain blocks.`;
    const mistake =
      wrongFree(model, type, name) ?? (breaksSubclass ? { message, severity: "warning" as const } : undefined);
    if (!mistake) continue;
    const notes = type.flags ? [{ at: type.flags.node, message: `the flags of ${code(type.label)}` }] : [];
    const reworded = mistake.message.replace(code(name), code(written));
    yield { ...mistake, at: node, message: reworded, notes, fixes: () => [freeThroughType(model, node)] };
  }
}

interface Made {
  readonly types: readonly TypeDefinition[];
  /** It is the type that Python asked for, or that of an instance, and so may be a subclass. */
  readonly isGiven: boolean;
}

const MOST_STEPS = 3;

function takesClass({ slots, methods }: TypeDefinition, fn: FunctionDefinition): boolean {
  return (
    slots.some(({ name, definition }) => name === "tp_new" && definition === fn) ||
    methods.some(({ definition, convention }) => definition === fn && (convention?.value ?? 0) & METH_CLASS)
  );
}

/** The types that an allocation's argument may be. */
function typesMade(model: Model, { node, fn }: Site, steps: number = MOST_STEPS): Made {
  const bindings = Bindings.of(model);
  const value = withoutCasts(node);
  const isFirst = (each: Expression | undefined): boolean =>
    each !== undefined && variableOf(each) === fn.parameters[0];
  const isOwnType = value.kind === "call" && apiCalled(value) === "Py_TYPE" && isFirst(value.arguments[0]);
  const owners = model.types.filter((type) =>
    isOwnType ? functionsOf(type).includes(fn) : isFirst(value) && takesClass(type, fn),
  );
  const place = bindings.placeOf(value);
  if (owners.length > 0 || !place) return { types: owners, isGiven: true };
  if (isMember(place) || place.storage === "static") return { types: model.typesIn(place), isGiven: false };
  const sources = steps > 0 ? [...bindings.valuesOf(place), ...bindings.argumentsOf(place)] : [];
  const made = sources.flatMap((source) =>
    source.node.kind === "list" ? [] : typesMade(model, { ...source, node: source.node }, steps - 1),
  );
  return {
    types: [...new Set(made.flatMap(({ types }) => types))],
    isGiven: made.some((each) => each.isGiven && each.types.length > 0),
  };
}

function trackingIn(model: Model, fn: FunctionDefinition): readonly Call[] {
  return model.program.nodesOfKind(fn, "call").filter((call) => apiCalled(call) === "PyObject_GC_Track");
}

function allocateThroughType(model: Model, { node, fn }: Site<Call>): Fix {
  return buildFix(model.program, { title: "Allocate it with the type's `tp_alloc`", safe: false }, (editor) => {
    const name = writtenName(node.callee);
    const [struct, type, count = "0"] = writtenCall(name).arguments;
    if (!type || name.text.startsWith("_")) refuse(`${code(name.text)} is not the public macro`);
    const member = /^&\w+$/.test(type) ? `${type.slice(1)}.` : /^[\w.>-]+$/.test(type) ? `${type}->` : `(${type})->`;
    editor.replaceSpan(writtenCall(name).span, `(${struct} *)${member}tp_alloc(${type}, ${count})`);
    const [tracking, another] = trackingIn(model, fn);
    if (another) refuse(`${code(fn.symbol.name)} tracks several objects`);
    if (tracking)
      removeStatements(editor, fn, [
        statementOf(fn, tracking) ?? refuse(`${code(textOf(tracking))} is not a statement`),
      ]);
    return "`tp_alloc` zeroes the instance, and tracks it if the type is a GC type.";
  });
}

/** The calls of `PyObject_New` and its kin that make a block of the wrong shape. */
export function* wrongAllocations(model: Model): Iterable<Report> {
  for (const site of Bindings.of(model).callsTo(MAKERS)) {
    const [argument] = site.node.arguments;
    if (!argument) continue;
    const { types, isGiven } = typesMade(model, { ...site, node: argument });
    const [type, another] = types;
    if (!type || another || !isSettled(model, type)) continue;
    const [name, label] = [code(writtenName(site.node.callee).text), code(type.label)];
    const hasHeader = apiCalled(site.node).includes("GC_");
    const report = { at: site.node, fixes: () => [allocateThroughType(model, site)] };
    if (hasHeader !== isCollected(type)) {
      const message = hasHeader
        ? `${label} is not a GC type, but ${name} puts the collector's header in front of its instance.`
        : `${label} is a GC type, but ${name} leaves no room for the collector's header.`;
      yield { ...report, message };
    } else if (isGiven && !hasHeader && hasSubclassInstances(model, type)) {
      const message = `Python can subclass ${label}, and a subclass's instances need the collector's header, for which ${name} leaves no room.`;
      yield { ...report, message, severity: "warning" };
    }
  }
}
