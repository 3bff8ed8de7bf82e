import type { SourceFile } from "../../report";
import type { Literal, Parameters, Range } from "../syntax/ast";
import { PythonSyntaxError } from "../syntax/error";
import type { Code, Instruction, Label, Opcode, Operands, Variable } from "./code";
import type { Scope } from "./scope";

/** A construct that `return`, `break` and `continue` must leave in good order. */
export interface Enclosure {
  /** With `keepTop`, a value being returned lies on the stack above whatever the construct put there. */
  leave(keepTop: boolean): void;
  readonly loop?: { readonly next: Label; readonly end: Label };
}

/** Gathers the instructions and variables of one body. */
export class CodeBuilder {
  readonly enclosures: Enclosure[] = [];
  readonly qualifiedName: string;
  interactive = false;
  readonly #instructions: Instruction[] = [];
  readonly #variables = new Map<string, Variable>();
  #at: Range;

  constructor(
    readonly file: SourceFile,
    readonly scope: Scope,
    readonly name: string,
    readonly range: Range,
    parent?: CodeBuilder,
  ) {
    this.#at = range;
    const topLevel = !parent || parent.scope.kind === "module" || parent.scope.declared.get(name)?.scope === "global";
    const separator = parent?.scope.kind === "function" ? ".<locals>." : ".";
    this.qualifiedName = topLevel ? name : `${parent.qualifiedName}${separator}${name}`;
    for (const each of [...scope.parameters, ...[...scope.cells].sort(), ...[...scope.free].sort()])
      this.variable(each);
  }

  child(node: Range, name: string): CodeBuilder {
    return new CodeBuilder(this.file, this.scope.child(node), name, { start: node.start, end: node.end }, this);
  }

  emit<K extends Opcode>(opcode: K, ...[operand]: Operands[K] extends undefined ? [] : [Operands[K]]): void {
    this.#instructions.push({ opcode, operand, range: this.#at });
  }

  /** Attributes what `emit` emits to `range`. */
  at(range: Range, emit: () => void): void {
    const outer = this.#at;
    this.#at = range;
    emit();
    this.#at = outer;
  }

  within(enclosure: Enclosure, emit: () => void): void {
    this.enclosures.push(enclosure);
    emit();
    this.enclosures.pop();
  }

  label(): Label {
    return { position: -1 };
  }

  place(label: Label = this.label()): Label {
    label.position = this.#instructions.length;
    return label;
  }

  none(): void {
    this.emit("constant", { type: "None" });
  }

  /** Awaits the value on top of the stack. `source` is the special method that gave it, if one did. */
  await(source?: string): void {
    if (!this.scope.isAsync) {
      const what = source === undefined ? "await" : source === "__anext__" ? "async for" : "async with";
      const place = source || this.scope.isFunction ? "async function" : "function";
      throw new PythonSyntaxError(`'${what}' outside ${place}`, this.#at);
    }
    this.emit("awaitable", { source });
    this.none();
    this.emit("delegate");
  }

  variable(name: string): Variable {
    const storage = this.scope.cells.has(name) ? "cell" : this.scope.free.has(name) ? "free" : "local";
    const variable = this.#variables.get(name) ?? { name, storage, index: -1 };
    this.#variables.set(name, variable);
    return variable;
  }

  access(action: "load" | "store" | "delete", spelling: string): void {
    const name = this.scope.mangle(spelling);
    const storage = this.scope.storageOf(name);
    if (storage === "name") this.emit(`${action}Name`, name);
    else if (storage === "global") this.emit(`${action}Global`, name);
    else if (action === "load" && this.scope.kind === "class") this.emit("loadClassVariable", this.variable(name));
    else this.emit(`${action}Variable`, this.variable(name));
  }

  finish(parameters?: Parameters, doc?: Literal): Code {
    const rank = ({ name, storage }: Variable): number =>
      this.scope.parameters.includes(name) ? 0 : ["local", "cell", "free"].indexOf(storage);
    const variables = [...this.#variables.values()].sort((a, b) => rank(a) - rank(b));
    for (const [index, variable] of variables.entries()) variable.index = index;
    const signature = {
      positional: parameters?.positional.length ?? this.scope.parameters.length,
      positionalOnly: parameters?.positionalOnly ?? 0,
      keywordOnly: parameters?.keywordOnly.length ?? 0,
      rest: parameters?.rest !== undefined,
      restKeywords: parameters?.restKeywords !== undefined,
    };
    const { file, name, qualifiedName, range } = this;
    const { isGenerator, isAsync } = this.scope;
    return {
      file,
      name,
      qualifiedName,
      range,
      doc,
      signature,
      isGenerator: isGenerator || isAsync,
      isCoroutine: isAsync && !isGenerator,
      isAsyncGenerator: isAsync && isGenerator,
      variables,
      instructions: this.#instructions,
    };
  }
}
