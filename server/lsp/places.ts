import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location, SourceFile } from "../../runtime/report";
import { GENERATED_SCENARIO_URI, type Place, type Position, type Range } from "../protocol";
import { GENERATED_SCENARIO, isOnDisk } from "../workspace";

/** The protocol cuts a range down to its line. */
export const END_OF_LINE = 10_000;

/** A document that is not a file, such as an untitled one, goes by its URI. */
export function pathOf(uri: string): string {
  try {
    return uri.startsWith("file:") ? fileURLToPath(uri) : uri;
  } catch {
    return uri;
  }
}

export function nameOf(path: string): string {
  if (path === GENERATED_SCENARIO) return "scenario";
  return basename(isOnDisk(path) ? path : path.replace(/^[\w-]+:/, ""));
}

export function rangeOf({ line, column, endLine, endColumn }: Location): Range {
  return { start: { line: line - 1, character: column - 1 }, end: { line: endLine - 1, character: endColumn - 1 } };
}

export function offsetOf(file: SourceFile, { line, character }: Position): number {
  return file.offset(line + 1, character + 1);
}

/** Clients escape URIs in different ways and compare them as text, so an open document keeps its client's spelling. */
export class Uris {
  readonly #spellings = new Map<string, string>([[GENERATED_SCENARIO, GENERATED_SCENARIO_URI]]);

  learn(uri: string): string {
    const path = pathOf(uri);
    this.#spellings.set(path, uri);
    return path;
  }

  of(path: string): string {
    return this.#spellings.get(path) ?? (isOnDisk(path) ? pathToFileURL(path).href : path);
  }

  place(at: Location): Place {
    return { uri: this.of(at.file), range: rangeOf(at), label: `${nameOf(at.file)}:${at.line}` };
  }
}
