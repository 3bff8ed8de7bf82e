import { Session } from "./session";

/** Speaks the Debug Adapter Protocol until the client leaves. `dist` is the folder of the built bundles. */
export function serveDebugger(
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
  dist: string,
  cwd: string,
): Promise<void> {
  return new Promise((resolve) => new Session(dist, cwd, resolve).start(input, output));
}

export async function serveDebuggerOnStdio(dist: string, cwd: string): Promise<void> {
  await serveDebugger(process.stdin, process.stdout, dist, cwd);
  // A client need not close its end after it disconnects.
  process.stdin.destroy();
}
