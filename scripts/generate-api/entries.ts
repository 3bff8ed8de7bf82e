import { MACRO_KINDS, type RowKind } from "../../runtime/api/table";
import { type MacroText, type Preprocessed, type Probe, preprocess } from "./compiler";
import { type Declaration, readDeclarations } from "./declarations";
import { measureConstants, measureLayouts } from "./measurements";

export interface Entry {
  readonly name: string;
  readonly kind: RowKind;
  readonly text: string;
}

export interface Survey {
  readonly clang: string;
  /** Whether a macro or declaration belongs in this table. */
  keeps(name: string, isMacro: boolean): boolean;
  /** Also record parameter names and struct layouts. */
  readonly detailed: boolean;
}

const KINDS: Readonly<Record<Declaration["kind"], RowKind>> = {
  function: "f",
  variable: "v",
  typedef: "t",
  enumerator: "e",
  tag: "s",
};

const TYPE_WORDS = /^(?:(?:unsigned|signed|long|short|int|char|double|_Bool)\b ?)+$/;

/** Of a macro, only a value, a type, another name or a count of parameters is recorded; never its body. */
export function macroEntry(name: string, macro: MacroText, value: string | undefined): Entry {
  const { parameters, body } = macro;
  if (parameters) return { name, kind: "m", text: body ? arity(parameters) : "empty" };
  if (value !== undefined) return { name, kind: "c", text: value };
  if (body === "" || /^[A-Za-z_]\w*$/.test(body) || TYPE_WORDS.test(body)) return { name, kind: "a", text: body };
  return { name, kind: "o", text: "" };
}

function arity(parameters: readonly string[]): string {
  return parameters.at(-1)?.endsWith("...") ? "..." : String(parameters.length);
}

/** Everything that the probe's headers define. */
export function survey(probe: Probe, { clang, keeps, detailed }: Survey): Entry[] {
  const all = readDeclarations(probe, clang, detailed);
  const declarations = [...all.values()].filter(({ name }) => keeps(name, false));
  const macros = new Map([...preprocess(probe).macros].filter(([name]) => keeps(name, true)));
  const values = measureConstants(probe, macros);
  // Such a macro stays a name: HPy pastes it, and `#if` must not see its value.
  const namesEnumerator = ({ body }: MacroText): boolean =>
    all.get(body)?.kind === "enumerator" && (macros.get(body)?.body ?? body) === body;
  const layouts = detailed ? measureLayouts(probe, declarations) : [];
  return [
    ...declarations.map(({ name, kind, text }) => ({ name, kind: KINDS[kind], text })),
    ...[...macros].map(([name, macro]) =>
      macroEntry(name, macro, namesEnumerator(macro) ? undefined : values.get(name)),
    ),
    ...[...layouts].map(([name, text]): Entry => ({ name, kind: "l", text })),
  ];
}

export function provides(headers: Preprocessed, { name, kind }: Entry): boolean {
  return MACRO_KINDS.includes(kind) ? headers.macros.has(name) : headers.identifiers.has(name);
}

/** Collects rows, merging those that differ only in their views. */
export class TableWriter {
  private readonly views = new Map<string, number>();

  add({ name, kind, text }: Entry, view: number, scope: string): void {
    const key = [name, kind, scope, text].join("\t");
    this.views.set(key, (this.views.get(key) ?? 0) | (1 << view));
  }

  /** Sorted, since the runtime searches by halving. */
  text(): string {
    const rows = [...this.views].map(([key, views]) => key.replace(/^\w+\t\w\t/, `$&${views.toString(36)}\t`));
    return `${rows.sort().join("\n")}\n`;
  }
}
