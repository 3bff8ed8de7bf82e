// What clangd, the C/C++ extension or any other C tool says already is not said again.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { HoverMiddleware } from "vscode-languageclient/node";
import { SIGNATURE } from "../server/protocol";

/** A tool that is still parsing must not hold up the hover. */
const PATIENCE_MS = 250;

/** Leaves a function's signature out of a hover, if another tool gives it there. */
export function hoverBesideOthers(): NonNullable<HoverMiddleware["provideHover"]> {
  // Asking every provider asks this one again.
  const asking = new Set<string>();
  return async (document, position, token, next) => {
    const key = `${document.uri}:${position.line}:${position.character}`;
    if (asking.delete(key)) return undefined;
    const hover = await next(document, position, token);
    const [text] = hover?.contents ?? [];
    if (!hover || !(text instanceof vscode.MarkdownString) || !SIGNATURE.test(text.value)) return hover;
    asking.add(key);
    const all = vscode.commands.executeCommand<vscode.Hover[]>("vscode.executeHoverProvider", document.uri, position);
    const others = await Promise.race([all.then(undefined, () => []), sleep(PATIENCE_MS, [])]);
    const name = document.getText(hover.range);
    if (others.some((other) => declares(other, name))) text.value = text.value.replace(SIGNATURE, "");
    return hover;
  };
}

/** A macro's definition gives no types, nor does the `int name()` of a tool that has not found the header. */
function declares({ contents }: vscode.Hover, name: string): boolean {
  const text = contents.map((part) => (typeof part === "string" ? part : part.value)).join("\n");
  return text.includes(`${name}(`) && !text.includes("#define") && !text.includes(`int ${name}()`);
}

/** Why a function was skipped, less the words of a syntax error that another tool has marked. */
export function reasonBesideOthers({ uri }: vscode.TextDocument, reason: string): string {
  const line = Number(/^line (\d+): /.exec(reason)?.[1]);
  const isMarked = ({ source, severity, range }: vscode.Diagnostic): boolean =>
    !source?.startsWith("portwright") && severity === vscode.DiagnosticSeverity.Error && range.start.line === line - 1;
  return line && vscode.languages.getDiagnostics(uri).some(isMarked) ? `see the error on line ${line}` : reason;
}
