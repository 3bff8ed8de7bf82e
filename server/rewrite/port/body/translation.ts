// The state of one function's translation: its variables, and what must be computed before the current statement.
import {
  type FunctionDefinition,
  type RecordDefinition,
  recordName,
  type Statement,
  spanOf,
  type TokenRange,
  type Variable,
} from "../../../../runtime/c";
import { type Span, spanText } from "../../../../runtime/report";
import { isContextPointer } from "../../../model";
import { applyEdits, type Editor } from "../../editor";
import { refuse } from "../../refusal";
import type { HelperNames } from "../helpers";
import { LocalNames } from "../naming";
import { UnitIndex } from "../references";
import type { Revision } from "../revision";
import { StatementEdits } from "../statement-edits";
import type { SupportNames } from "../support";
import type { Builder } from "./builders";
import type { ByteBuffer } from "./bytes";
import type { Contract } from "./contracts";
import type { PointerFamily } from "./pointers";
import type { Role, Signature, Signatures } from "./signatures";
import { type Form, formsOf } from "./variables";

/** What the functions that are ported together share. */
export interface Batch {
  readonly revision: Revision;
  readonly helpers: HelperNames;
  readonly support: SupportNames;
  readonly signatures: Signatures;
  /** The function pointers that are ported with the batch. */
  readonly families: readonly PointerFamily[];
  /** Of the functions that stay legacy, and that ported code may call. */
  readonly contracts: ReadonlyMap<string, Contract>;
  /** The structs of HPy types. */
  readonly records: ReadonlySet<RecordDefinition>;
  /** Whether behaviour may change, as the user is then told, where only that leads to the universal ABI. */
  readonly mayLose: boolean;
  /** The functions that the module's exec slots reach. */
  readonly setUp: ReadonlySet<FunctionDefinition>;
  /** The functions that a finalizer reaches. */
  readonly finalizing: ReadonlySet<FunctionDefinition>;
  /** For each name of the C API that stays in ported code, the functions that use it. */
  readonly kept: Map<string, Set<string>>;
  /** The types, by name, that set-up code assigns attributes to. */
  readonly patched: Set<string>;
  /** Whether some function writes a `bytes` in place, through the C API. HPy's pointer might be to a copy. */
  fillsBytes(): boolean;
  /** Whether the global never changes after set-up. */
  isFixed(global: Variable): boolean;
  /** Whether all that uses the global is in the batch, so that it will be an `HPyGlobal`. */
  isEnclosed(global: Variable): boolean;
  /** Whether the function's first argument is always an instance of its type. */
  trustsSelf(fn: FunctionDefinition): boolean;
}

/** An object, as HPy code. */
export interface Value {
  readonly text: string;
  /** The code makes a handle, which a variable must hold so that it can be closed: what to call that. */
  readonly fresh?: string;
  /** Reads with the same key give the same object within a statement. */
  readonly key?: string;
  /** It can be computed before the statement even if the statement might not reach it. */
  readonly isConstant?: boolean;
}

export interface Edit extends Span {
  readonly text: string;
}

export class Translation {
  readonly index: UnitIndex;
  readonly names: LocalNames;
  readonly edits: StatementEdits;
  readonly signature: Signature;
  readonly forms: ReadonlyMap<Variable, Form>;
  /** The name of the context. */
  readonly ctx: string;
  /** The name of the number of arguments. */
  readonly count: string;
  readonly builders = new Map<Variable, Builder>();
  readonly buffers = new Map<Variable, ByteBuffer>();
  /** For each parameter through which an object is given back, the local that holds it until then. */
  readonly outputs = new Map<Variable, string>();
  /** Globals whose object is also in a local handle. */
  readonly known = new Map<Variable, string>();
  /** Keyword lists that have been made `const`. */
  readonly constLists = new Set<Variable | undefined>();
  #statement: Statement;
  #lines: string[] = [];
  #held = new Map<string, string>();
  #isConditional = false;
  readonly #memo = new Map<string, readonly Edit[]>();

  constructor(
    readonly batch: Batch,
    readonly editor: Editor,
    readonly fn: FunctionDefinition,
  ) {
    this.index = UnitIndex.of(batch.revision);
    this.names = new LocalNames(this.index, fn);
    this.edits = new StatementEdits(editor, this.index, fn);
    this.signature = batch.signatures.get(fn) ?? refuse("it is not being ported");
    this.forms = formsOf(this.index, fn, this.signature, this.names, batch.trustsSelf(fn));
    this.ctx = fn.parameters.find(({ type }) => isContextPointer(type))?.name ?? batch.helpers.context;
    this.count = this.signature.roles.includes("vector") ? this.names.fresh("nargs") : "";
    this.#statement = fn.body;
  }

  roleOf(variable: Variable | undefined): Role | undefined {
    return variable && this.signature.roles[this.fn.parameters.indexOf(variable)];
  }

  get isConditional(): boolean {
    return this.#isConditional;
  }

  /** Runs `translate` for one statement, and gives the lines that must come before it. */
  within(statement: Statement, translate: () => void): readonly string[] {
    const outer = [this.#statement, this.#lines, this.#held] as const;
    const lines: string[] = [];
    [this.#statement, this.#lines, this.#held] = [statement, lines, new Map()];
    translate();
    [this.#statement, this.#lines, this.#held] = outer;
    return lines;
  }

  /** For code that the statement may run any number of times, or after something else. */
  conditionally<T>(translate: () => T): T {
    const outer = this.#isConditional;
    this.#isConditional = true;
    const result = translate();
    this.#isConditional = outer;
    return result;
  }

  hoist(line: string): void {
    this.#lines.push(line);
  }

  local(wanted: string): string {
    return this.names.fresh(wanted, this.#statement);
  }

  /** A borrowed handle to the value. `name` is how to mention it again. */
  hold({ text, fresh, key, isConstant }: Value): { readonly text: string; readonly name: string } {
    const earlier = key && this.#held.get(key);
    if (!fresh || earlier) return { text: earlier || text, name: earlier || text };
    const name = this.local(fresh);
    if (this.#isConditional && !isConstant) {
      this.hoist(`HPy ${name} = HPy_NULL;`);
      return { text: `(${name} = ${text})`, name };
    }
    this.hoist(`HPy ${name} = ${text};`);
    if (key) this.#held.set(key, name);
    return { text: name, name };
  }

  call(name: string, ...parts: readonly string[]): string {
    return `${name}(${[this.ctx, ...parts].join(", ")})`;
  }

  asStruct(record: RecordDefinition, handle: string): string {
    this.requirePorted(record);
    return this.call(`${record.typedefName ?? record.tag}_AsStruct`, handle);
  }

  requirePorted(record: RecordDefinition): void {
    if (!this.batch.records.has(record)) refuse(`it uses \`${recordName(record)}\`, whose type stays legacy`);
  }

  /** Notes that the function goes on using a name of the C API. */
  keep(name: string): void {
    const { kept } = this.batch;
    kept.set(name, (kept.get(name) ?? new Set()).add(this.fn.symbol.name));
  }

  /** Accepts a change of behaviour, or refuses it. */
  lose(reason: string, loss: string): void {
    if (!this.batch.mayLose) refuse(reason);
    this.batch.revision.advice.add(loss);
    this.batch.revision.hasLost = true;
  }

  /** A macro may repeat an argument, which is translated once. */
  once(node: TokenRange & { readonly kind: string }, translate: () => readonly Edit[]): readonly Edit[] {
    if (!node.first.argument || !node.last.argument) return translate();
    const { start, end } = spanOf(node);
    const key = `${node.kind}:${start}:${end}:${node.first.text}:${node.last.text}`;
    const edits = this.#memo.get(key) ?? translate();
    this.#memo.set(key, edits);
    return edits;
  }

  apply(edits: readonly Edit[]): void {
    for (const edit of distinct(edits)) this.editor.replaceSpan(edit, edit.text);
  }
}

export function sourceOf(range: TokenRange): string {
  return spanText(spanOf(range));
}

export function replaced(range: TokenRange, text: string): readonly Edit[] {
  return text === sourceOf(range) ? [] : [{ ...spanOf(range), text }];
}

/** The range's text, after edits inside it. */
export function edited(range: TokenRange, edits: readonly Edit[]): string {
  const span = spanOf(range);
  const inside = distinct(edits);
  if (inside.some(({ start, end }) => start < span.start || end > span.end))
    refuse(`\`${sourceOf(range)}\` is only part of what a macro writes`);
  return applyEdits(
    spanText(span),
    inside.map(({ start, end, text }) => ({ start: start - span.start, end: end - span.start, text })),
  );
}

function distinct(edits: readonly Edit[]): readonly Edit[] {
  const sorted = [...new Set(edits)].sort((left, right) => left.start - right.start);
  const clash = sorted.find(({ start }, position) => start < (sorted[position - 1]?.end ?? 0));
  return clash ? refuse(`\`${spanText(clash)}\` is hidden in a macro`) : sorted;
}
