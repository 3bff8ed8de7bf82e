// A helper that is given a field's address, and only does what `Py_XSETREF` or `Py_CLEAR` does, is replaced by that.
import {
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  withoutCasts,
} from "../../../runtime/c";
import { isFieldPlace } from "./plan";
import { removeUnused, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf } from "./rows";

type Value = "old" | "new" | "null";

export function inlineSetters(revision: Revision, fields: ReadonlySet<string>): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const inlined = new Set<string>();
  revision.step((editor) => {
    for (const call of unit.functions.flatMap(({ body }) => descendants(body))) {
      if (call.kind !== "call" || index.parentOf(call)?.kind !== "expression") continue;
      const [address, value, more] = call.arguments;
      const slot = address && withoutCasts(address);
      const helper = calleeOf(call)?.definition;
      if (!helper || more || slot?.kind !== "address" || !isFieldPlace(slot.operand, fields)) continue;
      const effect = new Setter(helper).effect();
      if (!effect || (effect === "clear") !== !value || (effect === "copy" && !unit.lookup("Py_XNewRef"))) continue;
      const field = codeOf(editor, unit, slot.operand);
      const given = value && codeOf(editor, unit, value);
      const stored = effect === "copy" ? `Py_XNewRef(${given})` : given;
      editor.replace(unit, call, stored ? `Py_XSETREF(${field}, ${stored})` : `Py_CLEAR(${field})`);
      inlined.add(helper.symbol.name);
    }
  });
  removeUnused(revision, inlined);
}

/** Runs a helper's straight-line body on names for the old and the new value. */
class Setter {
  readonly #locals = new Map<unknown, Value>();
  readonly #counts = { old: 0, new: 0, null: 0 };
  #slot: Value = "old";
  #understood = true;

  constructor(private readonly helper: FunctionDefinition) {
    this.#locals.set(helper.parameters[1], "new");
  }

  effect(): "clear" | "steal" | "copy" | undefined {
    this.#run(this.helper.body);
    if (!this.#understood || this.#counts.old !== -1 || this.#slot === "old") return undefined;
    if (this.#slot === "null") return "clear";
    return (["steal", "copy"] as const)[this.#counts.new];
  }

  #run(node: Node): void {
    if (node.kind === "block") for (const statement of node.statements) this.#run(statement);
    else if (node.kind === "expression") this.#evaluate(node.expression);
    else if (node.kind === "declaration") {
      for (const { symbol, initializer } of node.declarators) {
        if (symbol.kind !== "variable" || symbol.storage === "static" || initializer?.kind === "list") this.#giveUp();
        else if (initializer) this.#locals.set(symbol, this.#evaluate(initializer));
      }
    } else if (node.kind === "if" && !node.whenFalse) this.#runGuarded(node.condition, node.whenTrue);
    else if (node.kind !== "empty") this.#giveUp();
  }

  /** A test for null may guard only what makes no difference to a null. */
  #runGuarded(condition: Expression, body: Node): void {
    const isComparison = condition.kind === "binary" && condition.operator === "!=" && isNullConstant(condition.right);
    const tested = this.#evaluate(isComparison ? condition.left : condition);
    const other = tested === "old" ? "new" : "old";
    const [slot, count] = [this.#slot, this.#counts[other]];
    this.#run(body);
    const keepsSlot = this.#slot === slot || (tested === slot && this.#slot === "null");
    if (tested === "null" || !keepsSlot || this.#counts[other] !== count) this.#giveUp();
  }

  #isPointer(node: Expression): boolean {
    return node.kind === "name" && node.symbol === this.helper.parameters[0];
  }

  #isSlot(node: Expression): boolean {
    return node.kind === "dereference" && this.#isPointer(node.operand);
  }

  #evaluate(expression: Expression): Value {
    const node = withoutCasts(expression);
    if (isNullConstant(expression)) return "null";
    if (this.#isSlot(node)) return this.#slot;
    if (node.kind === "name") return this.#locals.get(node.symbol) ?? this.#giveUp();
    if (node.kind === "assignment" && !node.operator) {
      const { target } = node;
      const value = this.#evaluate(node.value);
      if (this.#isSlot(target)) this.#slot = value;
      else if (target.kind === "name" && target.symbol.kind === "variable" && target.symbol.linkage === "none")
        this.#locals.set(target.symbol, value);
      else this.#giveUp();
      return value;
    }
    const [first, second] = node.kind === "call" ? node.arguments.map(withoutCasts) : [];
    const name = (node.kind === "call" && calleeOf(node)?.name) || "";
    if (first?.kind === "address" && this.#isSlot(first.operand) && /^Py_(CLEAR|X?SETREF)$/.test(name)) {
      const value = second ? this.#evaluate(second) : "null";
      this.#counts[this.#slot]--;
      this.#slot = value;
      return "null";
    }
    if (!first || !/^Py_X?(INCREF|DECREF|NewRef)$/.test(name)) return this.#giveUp();
    const value = this.#evaluate(first);
    this.#counts[value] += name.endsWith("DECREF") ? -1 : 1;
    return value;
  }

  #giveUp(): Value {
    this.#understood = false;
    return "null";
  }
}
