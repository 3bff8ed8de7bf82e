import { diffArrays } from "diff";
import type {
  AnnotatedTextEdit,
  ClientCapabilities,
  TextEdit as ProtocolEdit,
  WorkspaceEdit,
} from "vscode-languageserver/node";
import { locate, SourceFile, type TextEdit } from "../../runtime/report";
import { type Check, groupBy } from "../workspace";
import { rangeOf, type Uris } from "./places";

/** Why an edit is shown to the user before it is made. */
export interface Preview {
  readonly title: string;
  readonly advice?: string;
}

/** Turns a fix's edits into the richest form that the client takes. */
export class EditWriter {
  constructor(
    private readonly capabilities: ClientCapabilities,
    private readonly uris: Uris,
    private readonly versionOf: (path: string) => number | undefined,
  ) {}

  write(check: Pick<Check, "textOf">, edits: readonly TextEdit[], preview?: Preview): WorkspaceEdit {
    const files = [...groupBy(edits, ({ file }) => file)].map(([path, own]) => {
      const file = new SourceFile(path, check.textOf(path));
      const converted: (ProtocolEdit | AnnotatedTextEdit)[] = own.map(({ start, end, text }) => ({
        range: rangeOf(locate({ file, start, end })),
        newText: text,
      }));
      return { textDocument: { uri: this.uris.of(path), version: this.versionOf(path) ?? null }, edits: converted };
    });
    const support = this.capabilities.workspace?.workspaceEdit;
    if (!support?.documentChanges) {
      return { changes: Object.fromEntries(files.map(({ textDocument, edits }) => [textDocument.uri, edits])) };
    }
    const [first] = files;
    if (!preview || !support.changeAnnotationSupport || !first) return { documentChanges: files };

    // VS Code previews an edit if any part needs confirmation, but leaves those parts unticked, so that Apply would
    // do nothing. An empty part at the end asks for the preview, and the real ones start out ticked.
    for (const file of files) file.edits = file.edits.map((edit) => ({ ...edit, annotationId: "fix" }));
    const file = new SourceFile("", check.textOf(edits[0]?.file ?? ""));
    const range = rangeOf(locate({ file, start: file.text.length, end: file.text.length }));
    first.edits.push({ range, newText: "", annotationId: "review" });
    return {
      documentChanges: files,
      changeAnnotations: {
        fix: { label: preview.title, description: preview.advice, needsConfirmation: false },
        review: { label: "Read this fix before you apply it", needsConfirmation: true },
      },
    };
  }
}

/** The edits that turn one text into another, a run of lines at a time, so that the cursor and folds stay put. */
export function editsBetween(file: string, before: string, after: string): TextEdit[] {
  const lines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const edits: TextEdit[] = [];
  let offset = 0;
  for (const { added, removed, value } of diffArrays(lines(before), lines(after))) {
    const text = value.join("");
    const end = added ? offset : offset + text.length;
    if (added || removed) {
      const previous = edits.at(-1)?.end === offset ? edits.pop() : undefined;
      edits.push({ file, start: previous?.start ?? offset, end, text: (previous?.text ?? "") + (added ? text : "") });
    }
    offset = end;
  }
  return edits;
}
