import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Place, SimulateResult } from "../../server/protocol";
import { runsOf } from "../results/state";

/** Marks, in the code, the line of the chosen event and the lines that no run reached. */
export class SimulationMarks implements vscode.Disposable {
  readonly #current = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.stackFrameHighlightBackground"),
  });
  readonly #unreached = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: "0 0 0 3px",
    borderStyle: "dotted",
    borderColor: new vscode.ThemeColor("editorWarning.foreground"),
  });
  readonly #listener = vscode.window.onDidChangeVisibleTextEditors(() => this.#refresh());
  #result: SimulateResult | undefined;
  #step: vscode.Location | undefined;

  constructor(private readonly client: LanguageClient) {}

  /** With no result, or a stale one, there are no marks. */
  show(result: SimulateResult | undefined): void {
    if (result === this.#result) return;
    this.#result = result;
    this.#step = undefined;
    this.#refresh();
  }

  step(location: vscode.Location): void {
    if (!this.#result) return;
    this.#step = location;
    this.#refresh();
    for (const editor of vscode.window.visibleTextEditors)
      if (shows(editor, location.uri))
        editor.revealRange(location.range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  dispose(): void {
    for (const each of [this.#current, this.#unreached, this.#listener]) each.dispose();
  }

  #refresh(): void {
    const { asUri, asRange } = this.client.protocol2CodeConverter;
    const places = this.#result ? neverReached(this.#result) : [];
    const hoverMessage = "No run of the last simulation reached this line.";
    for (const editor of vscode.window.visibleTextEditors) {
      const unreached = places.flatMap((place) =>
        shows(editor, asUri(place.uri)) ? [{ range: asRange(place.range), hoverMessage }] : [],
      );
      editor.setDecorations(this.#unreached, unreached);
      editor.setDecorations(this.#current, this.#step && shows(editor, this.#step.uri) ? [this.#step.range] : []);
    }
  }
}

/** With several runtimes, what each of them missed. */
function neverReached(result: SimulateResult): Place[] {
  const [first = [], ...rest] = runsOf(result).flatMap((run) =>
    "outcome" in run ? [run.reach?.unreached.map(({ place }) => place) ?? []] : [],
  );
  const covers = (outer: Place, { uri, range }: Place): boolean =>
    outer.uri === uri && outer.range.start.line <= range.start.line && range.end.line <= outer.range.end.line;
  return first.filter((place) => rest.every((missed) => missed.some((other) => covers(other, place))));
}

function shows({ document }: vscode.TextEditor, uri: vscode.Uri): boolean {
  return document.uri.toString() === uri.toString();
}
