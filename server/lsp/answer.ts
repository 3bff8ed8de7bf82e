import { type CancellationToken, LSPErrorCodes, ResponseError } from "vscode-languageserver/node";
import { messageOf } from "../../runtime/report";
import { Cancelled, FileError, InputError } from "../workspace";
import { nameOf } from "./places";

/** Does the work of a request, and says in the protocol's terms why it was not done. */
export async function answer<T>(token: CancellationToken, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const cancellation = new AbortController();
  const subscription = token.onCancellationRequested(() => cancellation.abort());
  if (token.isCancellationRequested) cancellation.abort();
  try {
    return await work(cancellation.signal);
  } catch (error) {
    if (error instanceof Cancelled)
      throw new ResponseError(LSPErrorCodes.RequestCancelled, "The simulation was cancelled.");
    const subject = error instanceof FileError ? `${nameOf(error.file)}${error.line ? `:${error.line}` : ""}: ` : "";
    const message = error instanceof InputError ? subject + error.message : `internal error: ${messageOf(error)}`;
    throw new ResponseError(LSPErrorCodes.RequestFailed, message);
  } finally {
    subscription.dispose();
  }
}
