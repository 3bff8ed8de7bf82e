/** What a macro's definition may depend on. */
export interface Build {
  readonly minor: number;
  readonly freeThreaded: boolean;
  /** `NDEBUG` was not defined when `assert.h` was last included. */
  readonly assertions: boolean;
}

export type Definition = string | ((build: Build) => string);

/**
 * Our own definitions of a family's macros. The generated table decides whether a name is a macro in a given
 * build; these say what it expands to. An argument appears once where it can, so that a fix can edit it in place.
 */
export interface MacroDefinitions {
  /** What follows the name, from the parameter list on. */
  readonly functionLike: Readonly<Record<string, Definition>>;
  readonly objectLike: Readonly<Record<string, Definition>>;
}

/** One entry for each name in a list parted by white space. */
export function each<T>(names: string, define: (name: string) => T): Record<string, T> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, define(name)]));
}

/** The statements that set `_holds` in the rich-comparison macros of both APIs. */
export function comparison(prefix: string): string {
  const cases = Object.entries({ LT: "<", LE: "<=", EQ: "==", NE: "!=", GT: ">" });
  const ladder = cases.map(([name, operator]) => `_op == ${prefix}_${name} ? _left ${operator} _right : `).join("");
  return `__auto_type _left = (a); __auto_type _right = (b); int _op = (op); int _holds = ${ladder}_left >= _right;`;
}

/** The body of `Py_VISIT` and `HPy_VISIT`. */
export function visitOnce(declaration: string, present: string): string {
  return `do { ${declaration}; if (${present}) { int _stop = visit(_visited, arg); if (_stop) return _stop; } } while (0)`;
}
