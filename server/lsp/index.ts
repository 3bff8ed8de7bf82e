import { createConnection } from "vscode-languageserver/node";
import { serve } from "./server";

export { serve };

/** `dist` is the folder of the built bundles. */
export function serveOnStdio(dist: string): void {
  serve(createConnection(process.stdin, process.stdout), dist);
}
