import { type FunctionDefinition, type Node, type Statement, tokensIn } from "../../../runtime/c";
import { append, type TypeDefinition } from "../../model";
import type { UnitIndex } from "./references";

/** What to begin a new name with: what the type's own functions begin with, else its label. */
export function prefixOf(type: TypeDefinition): string {
  const prefixes = type.slots.flatMap(
    ({ definition }) =>
      /^(\w+?)_+(?:tp_)?(?:dealloc|new|init|traverse|repr)$/.exec(definition?.symbol.name ?? "")?.[1] ?? [],
  );
  return prefixes[0] ?? identifier(type.label);
}

export function identifier(text: string): string {
  return text.replace(/\W/g, "_").replace(/^\d/, "_$&");
}

/** The dotted name by which a type is followed from step to step. */
export function nameOf(type: TypeDefinition): string {
  return type.name?.value ?? "";
}

/** Names for new locals of one function. One that a finished block had can be used again. */
export class LocalNames {
  readonly #words: ReadonlySet<string>;
  readonly #given = new Map<string, Node[]>();

  constructor(
    private readonly index: UnitIndex,
    private readonly fn: FunctionDefinition,
  ) {
    const tokens = tokensIn(index.unit, fn);
    const isMember = (position: number): boolean => ["->", "."].includes(tokens[position - 1]?.text ?? "");
    this.#words = new Set(tokens.filter((_, position) => !isMember(position)).map(({ text }) => text));
  }

  /** A name to declare before the statement, or for the whole function. */
  fresh(wanted: string, statement?: Statement): string {
    const { index } = this;
    const scopes = statement ? [statement, ...index.ancestorsOf(statement)] : [this.fn.body];
    const isFree = (name: string): boolean =>
      !this.#words.has(name) &&
      !KEYWORDS.test(name) &&
      !index.unit.macro(name) &&
      !(this.#given.get(name) ?? []).some((scope) => !statement || scopes.includes(scope));
    let name = [wanted, `h_${wanted}`].find(isFree) ?? wanted;
    for (let count = 2; !isFree(name); count++) name = `${wanted}${count}`;
    const holder = scopes.slice(statement ? 1 : 0).find(({ kind }) => kind !== "label" && kind !== "case");
    append(this.#given, name, holder?.kind === "block" || !statement ? (holder ?? this.fn.body) : statement);
    return name;
  }
}

const KEYWORDS = /^(ctx|int|long|float|double|char|bool|default|class|new|delete|this|true|false)$/;
