// Turns a borrowing call into its strong twin, and releases the reference wherever the code is done with it.
import {
  type Call,
  descendants,
  type FunctionDefinition,
  type Node,
  type Statement,
  typeText,
  type Variable,
} from "../../../runtime/c";
import { apiCalled, Bindings, type Site, variableOf } from "../../flow";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { removeStatements } from "../syntax";
import { sourceOf, writtenCall, writtenName } from "../usage";
import { branchesOn, leaves } from "./null-tests";
import { type Surroundings, surround } from "./statements";

export interface StrongTwin {
  readonly name: string;
  /** Statements that leave the reference in `$x`, given the call as `$call`; absent if the twin returns it. */
  readonly filling?: readonly string[];
}

/** The old calls hid a failed look-up, and the weak reference's gave `None` for a dead referent. */
const HIDING_ERRORS = ["if ($call < 0)", "\tPyErr_Clear();"];
const OR_NONE = ["if ($call == 0)", "\t$x = Py_NewRef(Py_None);"];

export const STRONG_TWINS: Readonly<Record<string, StrongTwin>> = {
  PyList_GetItem: { name: "PyList_GetItemRef" },
  PyList_GET_ITEM: { name: "PyList_GetItemRef" },
  PySequence_Fast_GET_ITEM: { name: "PySequence_GetItem" },
  PyCell_GET: { name: "PyCell_Get" },
  PyImport_AddModule: { name: "PyImport_AddModuleRef" },
  PyDict_GetItem: { name: "PyDict_GetItemRef", filling: HIDING_ERRORS },
  PyDict_GetItemString: { name: "PyDict_GetItemStringRef", filling: HIDING_ERRORS },
  PyDict_GetItemWithError: { name: "PyDict_GetItemRef", filling: ["(void)$call;"] },
  PyDict_SetDefault: { name: "PyDict_SetDefaultRef", filling: ["(void)$call;"] },
  PyWeakref_GetObject: { name: "PyWeakref_GetRef", filling: OR_NONE },
  PyWeakref_GET_OBJECT: { name: "PyWeakref_GetRef", filling: OR_NONE },
};

const COUNTS = /^Py_X?(?:INCREF|NewRef)$/;
const LOOPS = /^(?:for|while|do|unknown-loop)$/;

const mentions = (root: Node, variable: Variable): boolean =>
  descendants(root).some((node) => node.kind === "name" && node.symbol === variable);

/** What a function returns when it fails. */
function failure({ type: { result }, symbol }: FunctionDefinition): string {
  if (result.kind === "pointer") return "return NULL;";
  return result.kind === "integer" && result.signed
    ? "return -1;"
    : refuse(`\`${symbol.name}\` has no way to report that the item is gone`);
}

class Strengthening {
  readonly #bindings: Bindings;
  readonly #fn: FunctionDefinition;
  readonly #name: string;
  #result: string | undefined;

  constructor(
    readonly editor: Editor,
    readonly model: Model,
    readonly site: Site<Call>,
    readonly twin: StrongTwin,
  ) {
    this.#bindings = Bindings.of(model);
    this.#fn = site.fn;
    this.#name = apiCalled(site.node);
  }

  run(): void {
    const unit = this.model.program.unitOf(this.#fn);
    const around = this.#bindings.ancestorsOf(this.site);
    const borrowed: Node = around[0]?.kind === "dereference" ? around[0] : this.site.node;
    const counter = this.#bindings.userOf({ node: borrowed, fn: this.#fn });
    const isCounted = /^Py_X?NewRef$/.test(apiCalled(counter));
    const value = isCounted && counter ? counter : borrowed;
    const written = writtenCall(writtenName(this.site.node.callee)).arguments.join(", ");
    if (isCounted && !this.twin.filling && !this.#name.includes("GET_ITEM")) {
      this.editor.replace(unit, value, `${this.twin.name}(${written})`);
      return;
    }
    const { statement, variable } = this.#storeOf(value);
    const siblings = this.#siblingsAfter(statement);
    const [next] = siblings;
    // A macro that could not fail has no test after it.
    const needsTest = this.#name.endsWith("GET_ITEM") && !branchesOn(next, variable);
    const check = needsTest ? [`if (${variable.name} == NULL)`, `\t${failure(this.#fn)}`] : [];
    if (this.twin.filling) {
      const call = `${this.twin.name}(${written}, &${variable.name})`;
      const lines = this.twin.filling.map((line) => line.replace("$call", () => call).replace("$x", variable.name));
      const declared = statement.kind === "declaration" ? [`${typeText(variable.type, variable.name)};`] : [];
      this.#surround(statement, { instead: [...declared, ...lines] });
    } else {
      this.editor.replace(unit, value, `${this.twin.name}(${written})`);
      this.#surround(statement, { after: check });
    }
    if (isCounted || this.#dropCounting(variable, siblings)) return;
    const tested = branchesOn(next, variable);
    const isNeverNull = needsTest || (tested?.isExact === true && leaves(tested.whenNull));
    this.#release(variable, statement, siblings, `Py_${isNeverNull ? "" : "X"}DECREF(${variable.name});`);
  }

  #surround(node: Statement, lines: Surroundings): void {
    surround(this.editor, this.model, { node, fn: this.#fn }, lines);
  }

  #storeOf(value: Node): { statement: Statement; variable: Variable } {
    const [user, outer] = this.#bindings.ancestorsOf({ node: value, fn: this.#fn });
    const [declarator, another] = user?.kind === "declaration" ? user.declarators : [];
    if (user?.kind === "declaration" && !another && declarator?.symbol.kind === "variable")
      return { statement: user, variable: declarator.symbol };
    const variable = user?.kind === "assignment" ? variableOf(user.target) : undefined;
    if (variable?.storage !== "automatic" || outer?.kind !== "expression")
      refuse("the reference is not plainly stored in a local, from which it could be released");
    return { statement: outer, variable };
  }

  #siblingsAfter(statement: Statement): readonly Statement[] {
    const block = this.#bindings.parentOf({ node: statement, fn: this.#fn });
    if (block?.kind !== "block") refuse("the statement stands alone under a condition");
    return block.statements.slice(block.statements.indexOf(statement) + 1);
  }

  /** Removes the `Py_INCREF` that follows at once, null tests aside, if there is one. */
  #dropCounting(variable: Variable, siblings: readonly Statement[]): boolean {
    const unit = this.model.program.unitOf(this.#fn);
    const isNullTest = (statement: Statement): boolean => {
      const { whenNull, otherwise } = branchesOn(statement, variable) ?? {};
      return whenNull !== undefined && !otherwise && !mentions(whenNull, variable);
    };
    const following = siblings.find((statement) => !isNullTest(statement));
    // In `if (x != NULL) { Py_INCREF(x); … }` too, each path ends up with what it had.
    const test = branchesOn(following, variable);
    const found = test?.isExact && !(test.whenNull && mentions(test.whenNull, variable)) ? test.otherwise : following;
    const next = found?.kind === "block" ? found.statements[0] : found;
    const value = next?.kind === "expression" ? next.expression : next?.kind === "return" ? next.value : undefined;
    const [counted] = value?.kind === "call" && COUNTS.test(apiCalled(value)) ? value.arguments : [];
    if (!next || !value || variableOf(counted) !== variable) return false;
    if (next.kind === "return") this.editor.replace(unit, value, variable.name);
    else if (siblings.includes(next) || next !== found) this.editor.remove(unit, next);
    else removeStatements(this.editor, this.#fn, [next]);
    return true;
  }

  /** Releases it after its last use, and before each jump out of the statements up to that. */
  #release(variable: Variable, store: Statement, siblings: readonly Statement[], release: string): void {
    const live = siblings.slice(0, siblings.findLastIndex((statement) => mentions(statement, variable)) + 1);
    const nodes = new Set(live.flatMap((statement) => descendants(statement)));
    const own = new Set(descendants(store));
    const uses = this.#bindings.usesOf(variable).filter(({ node }) => !own.has(node));
    const stores = this.#bindings.valuesOf(variable).filter(({ node }) => nodes.has(node));
    const isElsewhere = uses.some(({ node }) => !nodes.has(node) && this.#bindings.precedes(this.#fn, store, node));
    if (stores.length > 0 || isElsewhere || [...nodes].some(({ kind }) => kind === "label"))
      refuse(`\`${variable.name}\` is set again, or is used beyond its block`);
    const copy = uses
      .map((use) => this.#bindings.userOf(use))
      .find((user) => user?.kind === "declaration" || (user?.kind === "assignment" && nodes.has(user)));
    if (copy) refuse(`\`${variable.name}\` is copied, and the copy may outlive it`);
    const whileNull = new Set(
      [...nodes].flatMap((node) => branchesOn(node, variable)?.whenNull ?? []).flatMap((branch) => descendants(branch)),
    );
    for (const jump of nodes)
      if (this.#isExit(jump, nodes) && !whileNull.has(jump)) this.#releaseAt(jump, variable, release);
    const last = live.at(-1) ?? store;
    if (!leaves(last)) this.#surround(last, { after: [release] });
  }

  #releaseAt(jump: Statement, variable: Variable, release: string): void {
    if (jump.kind !== "return" || !jump.value || !mentions(jump.value, variable)) {
      this.#surround(jump, { before: [release] });
      return;
    }
    const unit = this.model.program.unitOf(this.#fn);
    if (variableOf(jump.value) === variable) refuse(`\`${this.#fn.symbol.name}\` returns \`${variable.name}\` itself`);
    if (
      jump.value.kind === "call" &&
      /NewRef$/.test(apiCalled(jump.value)) &&
      variableOf(jump.value.arguments[0]) === variable
    ) {
      this.editor.replace(unit, jump.value, variable.name);
      return;
    }
    this.#result ??= this.editor.freshName(unit, "result");
    const kept = `${typeText(this.#fn.type.result, this.#result)} = ${sourceOf(this.editor, unit, jump.value)};`;
    this.#surround(jump, { instead: [kept, release, `return ${this.#result};`] });
  }

  #isExit(node: Node, inside: ReadonlySet<Node>): node is Statement {
    if (node.kind !== "break" && node.kind !== "continue") return node.kind === "return" || node.kind === "goto";
    const target = this.#bindings
      .ancestorsOf({ node, fn: this.#fn })
      .find(({ kind }) => LOOPS.test(kind) || (kind === "switch" && node.kind === "break"));
    return !target || !inside.has(target);
  }
}

export function useStrongReference(editor: Editor, model: Model, site: Site<Call>, twin: StrongTwin): void {
  new Strengthening(editor, model, site, twin).run();
}
