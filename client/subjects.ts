import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { SUBJECTS, type Subject } from "../server/protocol";
import { refuse } from "./places";
import { inert } from "./text";

export function subjectsOf(
  client: LanguageClient,
  uri: vscode.Uri,
  token?: vscode.CancellationToken,
): Promise<Subject[]> {
  const params = { uri: client.code2ProtocolConverter.asUri(uri) };
  return token ? client.sendRequest(SUBJECTS, params, token) : client.sendRequest(SUBJECTS, params);
}

/** The name of the function or type that the cursor is in, else of the only one, else of the one that the user picks. */
export async function chooseSubject(
  client: LanguageClient,
  { document, selection }: vscode.TextEditor,
  kind: "function" | "type",
): Promise<string | undefined> {
  const subjects = (await subjectsOf(client, document.uri)).filter((subject) => subject.kind === kind);
  if (subjects.length === 0) return refuse(`This file defines no ${kind} of an extension module.`);
  const { line } = selection.active;
  const here = subjects.filter(({ extent }) => extent.some(({ start, end }) => start.line <= line && line <= end.line));
  const choices = here.length > 0 ? here : subjects;
  if (choices.length === 1) return choices[0]?.name;
  const items = choices.map(({ name, at }) => ({ label: inert(name), description: `line ${at.start.line + 1}`, name }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Which ${kind}?` }))?.name;
}
