import { type Hover, MarkupKind, type Position } from "vscode-languageserver/node";
import { type Token, tokenize } from "../../runtime/c";
import { locate, SourceFile } from "../../runtime/report";
import { OwnershipAnalysis, ownershipAt } from "../flow/ownership";
import { SIGNATURE } from "../protocol";
import type { Check } from "../workspace";
import { contractOf } from "./contract";
import { inert } from "./messages";
import { offsetOf, rangeOf } from "./places";

/** These name a struct before their arguments, so what is written does not line up with the contract. */
const TAKES_A_STRUCT = /^Py(?:Object|Mem)_(?:GC_)?(?:New|NewVar|Resize)$/i;

/** What is known of the name at a position. The text is read afresh, so macros and inactive branches have hovers too. */
export function hoverAt(check: Check, path: string, position: Position, signatures: boolean): Hover | null {
  if (!check.usesApi) return null;
  const file = new SourceFile(path, check.textOf(path));
  const offset = offsetOf(file, position);
  const tokens = tokenize(file);
  const index = tokens.findIndex(
    ({ kind, spelling }) => kind === "identifier" && spelling.start <= offset && offset <= spelling.end,
  );
  const token = tokens[index];
  if (!token) return null;
  const written = TAKES_A_STRUCT.test(token.text) ? [] : argumentsAfter(tokens, index, file.text);
  const contract = contractOf(token.text, check.context.configuration.python, written);
  const value = (signatures ? contract : contract?.replace(SIGNATURE, "")) ?? ownershipOf(check, path, token);
  return value ? { contents: { kind: MarkupKind.Markdown, value }, range: rangeOf(locate(token.spelling)) } : null;
}

function ownershipOf({ model, context }: Check, path: string, { spelling }: Token): string | undefined {
  const known = model && ownershipAt(OwnershipAnalysis.of(model, context.configuration), path, spelling.start);
  if (!known) return undefined;
  const { name, facts } = known;
  const text =
    facts.length > 1
      ? `\`${name}\`, by the path taken:\n${facts.map((fact) => `\n- ${fact}`).join("")}`
      : `\`${name}\`: ${facts[0]}`;
  // A fact may quote the user's C.
  return inert(text);
}

/** The text of each argument, if the name is called. */
function argumentsAfter(tokens: readonly Token[], name: number, text: string): string[] {
  const open = tokens[name + 1];
  if (open?.text !== "(") return [];
  const written: string[] = [];
  let [start, depth] = [open.spelling.end, 1];
  for (const { text: mark, spelling } of tokens.slice(name + 2)) {
    if (mark === "(" || mark === "{") depth++;
    if (mark === ")" || mark === "}") depth--;
    if (depth === 0 || (depth === 1 && mark === ",")) {
      written.push(text.slice(start, spelling.start).trim());
      start = spelling.end;
    }
    if (depth === 0) return written;
  }
  return [];
}
