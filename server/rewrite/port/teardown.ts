// Takes out of a dealloc, and the helpers that only it uses, everything that HPy does itself. The rest becomes destroy.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isEvaluated,
  isNullConstant,
  type Node,
  type Statement,
  spanOf,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import {
  append,
  chainTo,
  inheritedSlot,
  isSelf,
  ownSlot,
  type Step,
  type TracedCall,
  type TypeDefinition,
  traceFrom,
} from "../../model";
import { applyEdits } from "../editor";
import { refuse } from "../refusal";
import { unindented } from "../style";
import { localsIn, removeStatements } from "../syntax";
import { isFieldPlace, type Plan, RELEASE } from "./plan";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

const DONE_BY_HPY = /^PyObject_(GC_UnTrack|GC_Del|Free|Del|CallFinalizerFromDealloc)$/;
/** These only read the type or the header, to decide or to do what HPy does. */
const QUERIES = /^(Py_TYPE|Py_IS_TYPE|Py_REFCNT|PyType_(GetSlot|HasFeature|IS_GC|GetFlags)|PyObject_(GC_Is\w+|IS_GC))$/;
const TEARDOWN_SLOTS = ["tp_dealloc", "tp_clear", "tp_traverse"];
/** Each copy of a shared helper is one step. */
const MOST_COPIES = 8;

/** The legacy dealloc, clear and traverse of the types. */
export function teardownFunctions(types: readonly TypeDefinition[]): ReadonlySet<FunctionDefinition> {
  const slots = types.flatMap((type) => TEARDOWN_SLOTS.flatMap((name) => ownSlot(type, name) ?? []));
  return new Set(slots.flatMap(({ api, definition }) => (api === "capi" && definition ? [definition] : [])));
}

export function stripTeardown(revision: Revision, plan: Plan): void {
  for (let copies = 0; ; copies++) {
    const teardown = new Teardown(revision, plan);
    const shared = teardown.firstSharedCall();
    if (!shared) {
      teardown.strip();
      return;
    }
    if (copies === MOST_COPIES) refuse("too many of the dealloc's helpers are also used by other code");
    copyHelper(revision, shared);
  }
}

/** Gives the dealloc a copy of its own of a helper that both releases and frees, and that live code calls too. */
function copyHelper(revision: Revision, { node, callee }: TracedCall): void {
  const { unit } = revision;
  const fn = callee?.definition;
  if (!fn || calleeOf(node) !== fn.symbol || revision.model.program.unitOf(fn) !== unit) {
    refuse(`\`${textOf(node)}\` both releases objects and does native work, and cannot be split`);
  }
  revision.step((editor) => {
    const name = editor.freshName(unit, `${fn.symbol.name}_native`);
    const span = editor.span(unit, fn);
    const written = editor.span(unit, tokenRange(fn.name));
    const renamed = applyEdits(spanText(span), [
      { start: written.start - span.start, end: written.end - span.start, text: name },
    ]);
    const lines = unindented(fn.symbol.linkage === "internal" ? renamed : `static ${renamed}`, "");
    const caller = UnitIndex.of(revision).ancestorsOf(node).at(-1);
    if (caller?.kind !== "function" || spanOf(caller).start < span.start)
      refuse(`\`${fn.symbol.name}\` is defined below the code that tears down`);
    editor.insertBelow(unit, fn, lines);
    editor.rename(withoutCasts(node.callee).first, name);
  });
}

class Teardown {
  readonly #steps: Step[] = [];
  readonly #deallocs = new Set<FunctionDefinition>();
  /** Calls that HPy makes needless, and those of helpers that do nothing else. */
  readonly #needless = new Set<Node>();
  readonly #index: UnitIndex;
  readonly #types: readonly TypeDefinition[];

  constructor(
    private readonly revision: Revision,
    private readonly plan: Plan,
  ) {
    this.#index = UnitIndex.of(revision);
    this.#types = revision.types([...plan.types.keys()]);
    for (const type of this.#types) {
      const definition = ownSlot(type, "tp_dealloc")?.definition;
      if (!definition) continue;
      this.#deallocs.add(definition);
      this.#steps.push(...traceFrom(revision.model, { definition, instances: [type] }));
    }
    for (const step of this.#steps) if (step.kind === "call" && this.#isDoneByHpy(step)) this.#needless.add(step.node);
    // A helper's steps come after its call, so going backwards settles callees first.
    for (const step of this.#steps.toReversed()) {
      const helper = step.kind === "call" ? step.callee?.definition : undefined;
      if (helper && this.#isInert(helper.body, true) && this.#doesNeedless(helper.body)) this.#needless.add(step.node);
    }
    for (const type of this.#types) this.#requireChained(type);
  }

  #isDoneByHpy(step: TracedCall): boolean {
    const { callee, slot, node } = step;
    const [first = []] = step.arguments;
    if (slot === "tp_dealloc" || (callee?.definition && this.#deallocs.has(callee.definition)))
      return first.some(isSelf);
    if (callee?.definition) return false;
    const name = callee?.symbol.name ?? "";
    if (slot === "tp_free" || DONE_BY_HPY.test(name)) {
      if (first.some(isSelf) && name !== "PyObject_CallFinalizerFromDealloc") this.#requireAlways(step, false);
      return first.some(isSelf);
    }
    if (!RELEASE.test(name)) return false;
    const meanings = first.map((meaning) => (meaning.kind === "bundle" ? meaning.inner : meaning));
    if (!meanings.some((meaning) => meaning.kind === "type" || (meaning.kind === "part" && !isSelf(meaning))))
      return false;
    const replacement = node.arguments[1];
    if (replacement && !isNullConstant(replacement)) refuse(`\`${textOf(node)}\` stores into an object that is dying`);
    if (meanings.some(({ kind }) => kind === "part")) this.#requireAlways(step, true);
    return true;
  }

  /** HPy releases every field and frees every object, so the dealloc may not do either only sometimes. */
  #requireAlways(step: TracedCall, isRelease: boolean): void {
    for (const { node } of [...chainTo(step), step]) {
      for (const outer of this.#index.ancestorsOf(node)) {
        const condition = "condition" in outer ? outer.condition : outer.kind === "logical" ? outer.left : undefined;
        const decider = outer.kind === "switch" ? outer.subject : condition;
        if (!decider || descendants(decider).includes(node) || !this.#readsOtherState(decider)) continue;
        const what = isRelease ? "releases a field" : "untracks or frees the object";
        refuse(`the dealloc ${what} only if \`${textOf(decider)}\`, and HPy always would`);
      }
    }
  }

  #readsOtherState(condition: Expression): boolean {
    const isSettled = (node: Node): boolean =>
      isFieldPlace(node, this.plan.fields) ||
      (node.kind === "member" && node.name.startsWith("tp_")) ||
      (node.kind === "call" && QUERIES.test(calleeOf(node)?.name ?? ""));
    return descendants(condition, (node) => isEvaluated(node) && !isSettled(node)).some((node) => {
      if (node.kind === "name") return node.symbol.kind === "variable" && node.symbol.linkage !== "none";
      return (node.kind === "member" || node.kind === "call") && !isSettled(node);
    });
  }

  /** HPy runs every destroy of the chain, so a dealloc that skipped its base's native work would start doing it. */
  #requireChained(type: TypeDefinition): void {
    const own = ownSlot(type, "tp_dealloc")?.definition;
    const base = type.bases.flatMap((each) =>
      each.kind === "defined" ? [inheritedSlot(each.type, "tp_dealloc")?.definition] : [],
    )[0];
    if (!own || !base || own === base || this.#isInert(base.body, true)) return;
    const calls = traceFrom(this.revision.model, { definition: own, instances: [type] });
    if (calls.some((step) => step.kind === "call" && step.callee?.definition === base)) return;
    refuse(
      `\`${own.symbol.name}\` does not call \`${base.symbol.name}\`, whose native work HPy would then run as well`,
    );
  }

  #doesNeedless(root: Node): boolean {
    return descendants(root).some((node) => this.#needless.has(node) || this.#isBookkeeping(node));
  }

  /** Emptying a field, or keeping it or the type in a local. */
  #isBookkeeping(node: Node): boolean {
    if (node.kind === "call") return QUERIES.test(calleeOf(node)?.name ?? "");
    if (node.kind === "declaration")
      return node.declarators.some(({ initializer }) => initializer && this.#isFieldValue(initializer));
    if (node.kind !== "assignment") return false;
    return (
      isFieldPlace(node.target, this.plan.fields) || (node.target.kind === "name" && this.#isFieldValue(node.value))
    );
  }

  #isFieldValue(value: Node): boolean {
    return isFieldPlace(value.kind === "cast" ? withoutCasts(value) : value, this.plan.fields);
  }

  /** Whether the code has no effect, but on locals and through what is needless. */
  #isInert(root: Node, mayReturn: boolean): boolean {
    const isLocal = (target: Expression): boolean =>
      target.kind === "name" && target.symbol.kind === "variable" && target.symbol.storage !== "static";
    return descendants(root, (node) => isEvaluated(node) && !this.#isResurrectionTest(node)).every((node) => {
      if (node.kind === "call")
        return this.#needless.has(node) || this.#isBookkeeping(node) || calleeOf(node)?.name === "__assert_fail";
      if (node.kind === "increment") return isLocal(node.operand);
      if (node.kind === "assignment")
        return isLocal(node.target) || (isFieldPlace(node.target, this.plan.fields) && this.#isNull(node.value));
      return mayReturn || !["return", "goto", "label", "break", "continue"].includes(node.kind);
    });
  }

  #isNull(value: Expression): boolean {
    return isNullConstant(value) || (value.kind === "assignment" && this.#isNull(value.value));
  }

  /** `if (PyObject_CallFinalizerFromDealloc(self) < 0) return;` */
  #isResurrectionTest(node: Node): boolean {
    if (node.kind !== "if" || node.whenFalse) return false;
    const finalizes = (inner: Node): inner is Call =>
      inner.kind === "call" && calleeOf(inner)?.name === "PyObject_CallFinalizerFromDealloc";
    return (
      descendants(node.condition).some(finalizes) &&
      descendants(node.whenTrue).every(({ kind }) => kind === "block" || kind === "return")
    );
  }

  /** The calls that stay, of helpers that hold something which goes. */
  #mixedCalls(): readonly TracedCall[] {
    const holdsNeedless = (fn: FunctionDefinition): boolean =>
      [...this.revision.model.calls.reachableFrom(fn)].some((each) => this.#doesNeedless(each.body));
    return this.#steps.filter(
      (step): step is TracedCall =>
        step.kind === "call" &&
        step.callee?.definition !== undefined &&
        ![...chainTo(step), step].some(({ node }) => this.#needless.has(node)) &&
        holdsNeedless(step.callee.definition),
    );
  }

  firstSharedCall(): TracedCall | undefined {
    const mixed = this.#mixedCalls();
    const doomed = teardownFunctions(this.#types);
    const registrations = new Set<Node>(
      this.#types.flatMap(({ slots }) =>
        slots.filter(({ name }) => TEARDOWN_SLOTS.includes(name)).flatMap(({ node }) => descendants(node)),
      ),
    );
    const isPrivate = (fn: FunctionDefinition, seen: readonly FunctionDefinition[] = []): boolean =>
      seen.includes(fn) ||
      (!(fn.symbol.linkage === "external" && this.revision.isUsedElsewhere(fn.symbol.name)) &&
        this.#index.referencesTo(fn.symbol).every(({ node, item }) => {
          if (registrations.has(node)) return true;
          const tearsDown =
            item.kind === "function" && (doomed.has(item) || mixed.some(({ callee }) => callee?.definition === item));
          return tearsDown && this.#index.isCalled(node) && isPrivate(item, [...seen, fn]);
        }));
    const called = [...this.#deallocs].find((fn) => !isPrivate(fn));
    if (called) refuse(`other code uses \`${called.symbol.name}\` too`);
    return mixed.find(({ callee }) => callee?.definition && !isPrivate(callee.definition));
  }

  strip(): void {
    const functions = new Set([
      ...this.#deallocs,
      ...this.#mixedCalls().flatMap(({ callee }) => callee?.definition ?? []),
    ]);
    const doomed = new Map<FunctionDefinition, Statement[]>();
    for (const fn of functions) {
      const goes = (node: Node): boolean =>
        ["expression", "declaration", "if", "for", "while", "do"].includes(node.kind) &&
        this.#isInert(node, false) &&
        this.#doesNeedless(node);
      for (const node of descendants(fn.body, (inner) => !goes(inner))) {
        if (goes(node)) append(doomed, fn, node as Statement);
        else if (this.#needless.has(node))
          refuse(`\`${textOf(node)}\` cannot be taken out of the statement that holds it`);
      }
      this.#requireNoLaterUse(fn, doomed.get(fn) ?? []);
    }
    this.revision.step((editor) => {
      for (const [fn, statements] of doomed) removeStatements(editor, fn, statements);
    });
  }

  #requireNoLaterUse(fn: FunctionDefinition, statements: readonly Statement[]): void {
    const gone = new Set<Node>(statements);
    const staying = descendants(fn.body, (node) => !gone.has(node)).filter((node) => !gone.has(node));
    const copies = statements
      .flatMap((statement) => descendants(statement))
      .flatMap((node): readonly Variable[] =>
        node.kind === "assignment" && this.#doesNeedless(node) && node.target.kind === "name"
          ? [...localsIn(node.target)]
          : [],
      );
    const use = staying.find(
      (node) =>
        isFieldPlace(node, this.plan.fields) || (node.kind === "name" && copies.some((local) => local === node.symbol)),
    );
    if (use)
      refuse(
        `\`${fn.symbol.name}\` still needs \`${textOf(use)}\`, which HPy releases before destroy runs: move that work to a finalizer first`,
      );
  }
}

/** Whether what is left of a dealloc does anything that outlives the object. */
export function doesNativeWork(revision: Revision, fn: FunctionDefinition, type: TypeDefinition): boolean {
  const steps = traceFrom(revision.model, { definition: fn, instances: [type] });
  if (steps.some((step) => step.kind === "call" && !step.callee?.definition)) return true;
  const isOwn = (target: Expression): boolean =>
    (target.kind === "name" && target.symbol.kind === "variable" && target.symbol.storage !== "static") ||
    steps.some(
      (step) =>
        step.kind === "access" &&
        step.node === target &&
        step.meanings.every((meaning) => meaning.kind === "part" && meaning.path.length === 1),
    );
  return [...revision.model.calls.reachableFrom(fn)]
    .flatMap(({ body }) => descendants(body))
    .some(
      (node) =>
        node.kind === "asm" ||
        (node.kind === "assignment" && !isOwn(node.target)) ||
        (node.kind === "increment" && !isOwn(node.operand)),
    );
}
