// A macro use that passed a limit costs the function or the declaration that holds it.
import { noProducts, type Parser } from "./parse/parser";
import type { UnitEntry } from "./parsed-unit";
import type { Spelling, Token } from "./token";
import type { Broken, FunctionDefinition } from "./tree";

/** Passes a use that another follows on a new line. Together they would be taken for the next item's attributes. */
export function skipLoneUse(parser: Parser, refusals: ReadonlyMap<Spelling, string>): boolean {
  const alone = parser.beginsLine(1) && [0, 1].every((ahead) => refusals.has(parser.peek(ahead).spelling));
  if (alone) parser.take();
  return alone;
}

/** The entry as it stands, given its tokens; a declaration that holds such a use is followed by a broken item. */
export function markRefusedUse(
  entry: UnitEntry,
  tokens: readonly Token[],
  refusals: ReadonlyMap<Spelling, string>,
): UnitEntry[] {
  const token = tokens.find(({ spelling }) => refusals.has(spelling));
  const reason = token && refusals.get(token.spelling);
  if (!token || !reason) return [entry];
  const broken: Broken = { kind: "broken", reason, refused: true, first: token, last: token };
  const problem = { token, message: reason };
  const item = entry.parsed?.item;
  if (item?.kind === "function") {
    // First in the body, since the use may have declared, or left out, anything.
    const body = { ...item.body, statements: [broken, ...item.body.statements] };
    const marked: FunctionDefinition = { ...item, body, errors: [problem, ...item.errors] };
    if (item.symbol.definition === item) item.symbol.definition = marked;
    return [{ ...entry, parsed: { item: marked } }];
  }
  const products = { ...entry.products, errors: [problem, ...entry.products.errors] };
  if (item?.kind === "broken")
    return [{ parsed: { item: { ...item, reason, refused: true, definition: item.definition ?? token } }, products }];
  const definition = item?.declarators[0]?.name ?? token;
  return [
    { ...entry, products },
    { parsed: { item: { ...broken, definition } }, products: noProducts() },
  ];
}
