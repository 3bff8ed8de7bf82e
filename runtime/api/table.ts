/**
 * The generated tables are sorted lines of text, searched by halving, so that start-up parses nothing.
 * A line is `name kind views scope text`, parted by tabs.
 *
 * | kind | what | text |
 * | --- | --- | --- |
 * | `f` `v` `t` `s` | function, variable, typedef, tag | its declaration |
 * | `e` | enumerator | its value |
 * | `c` | constant macro | a literal |
 * | `a` | macro that is empty, a type or another name | that |
 * | `m` | function-like macro | how many parameters, `...`, or `empty` if it expands to nothing |
 * | `o` | any other macro | nothing |
 * | `l` | struct layout | `size alignment field:offset:size[:shift:width] …` |
 */
export type RowKind = "f" | "v" | "t" | "s" | "e" | "c" | "a" | "m" | "o" | "l";

export const MACRO_KINDS = "camo";
export const DECLARATION_KINDS = "fvte";
/** In place of a header, for a macro that only the limited API has. */
export const LIMITED_ONLY = "limited";

export interface Row {
  readonly name: string;
  readonly kind: RowKind;
  /** A bit for each build that has the row: Python versions, HPy ABIs or C dialects. */
  readonly views: number;
  /** Which headers provide it; each table has its own notation. */
  readonly scope: string;
  readonly text: string;
}

/** Where the first line that is not less than `key` starts. It looks forwards only, as `lastIndexOf` is far slower. */
function lowerBound(table: string, key: string): number {
  let low = 0;
  let high = table.length;
  while (low < high) {
    const next = table.indexOf("\n", (low + high) >>> 1) + 1;
    const start = next < high ? next : low;
    if (table.slice(start, start + key.length) < key) low = table.indexOf("\n", start) + 1;
    else high = start;
  }
  return low;
}

export function rowsStartingWith(table: string, prefix: string): Row[] {
  const rows: Row[] = [];
  for (let start = lowerBound(table, prefix); start < table.length && table.startsWith(prefix, start); ) {
    const end = table.indexOf("\n", start);
    const [name = "", kind, views = "", scope = "", text = ""] = table.slice(start, end).split("\t");
    rows.push({ name, kind: kind as RowKind, views: Number.parseInt(views, 36), scope, text });
    start = end + 1;
  }
  return rows;
}

/** Every identifier of every unit is looked up. Past this many, the answers are forgotten, so typing cannot pile them up. */
const MAX_REMEMBERED_NAMES = 50_000;
const NO_ROWS: readonly Row[] = [];
const REMEMBERED = new Map<string, Map<string, readonly Row[]>>();

export function rowsNamed(table: string, name: string): readonly Row[] {
  let known = REMEMBERED.get(table);
  if (!known || known.size > MAX_REMEMBERED_NAMES) {
    known = new Map();
    REMEMBERED.set(table, known);
  }
  let rows = known.get(name);
  if (!rows) {
    const found = rowsStartingWith(table, `${name}\t`);
    rows = found.length > 0 ? found : NO_ROWS;
    known.set(name, rows);
  }
  return rows;
}

export function inView(row: Row, view: number): boolean {
  return (row.views & (1 << view)) !== 0;
}

/** What follows the name, in a table whose lines are `name text`. */
export function lineNamed(table: string, name: string): string | undefined {
  const start = lowerBound(table, `${name}\t`);
  return table.startsWith(`${name}\t`, start)
    ? table.slice(start + name.length + 1, table.indexOf("\n", start))
    : undefined;
}
