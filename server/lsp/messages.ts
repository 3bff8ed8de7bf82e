import { type Connection, type MessageType, ShowMessageNotification } from "vscode-languageserver/node";

/** An editor reads `[a](b)` in a message or a hover as a link, which may run a command or load a picture. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}

export function showMessage(connection: Connection, type: MessageType, text: string): void {
  void connection.sendNotification(ShowMessageNotification.type, { type, message: inert(text) });
}
