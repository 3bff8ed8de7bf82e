// A record of the findings that a project already has, so that only new ones fail it.
import { dirname, relative, resolve } from "node:path";
import type { Finding } from "../../runtime/report";
import { messageOf } from "../../runtime/report";
import { groupBy } from "./collections";
import { isFile, readText, writeText } from "./disk";
import { isOnDisk, slashed } from "./paths";
import { FileError } from "./problems";

const VERSION = 1;
const MAX_MEGABYTES = 256;

/** It holds no line number, so that it still matches when the code above it changes. */
interface Entry {
  /** Relative to the baseline. */
  readonly file: string;
  readonly function: string | null;
  readonly rule: string;
  /** The finding's line, with each run of white space as one space. */
  readonly code: string;
}

export interface Sighting {
  readonly finding: Finding;
  readonly lineText: string;
}

/** Whether a run would have reported a rule's findings in a file. */
export type Scope = (path: string, rule: string) => boolean;

export class Baseline {
  private constructor(
    readonly path: string,
    private readonly entries: readonly Entry[],
  ) {}

  /** Throws a `FileError` that gives the cause. */
  static read(path: string, { mayBeMissing }: { readonly mayBeMissing: boolean }): Baseline {
    if (!isFile(path) && mayBeMissing) return new Baseline(path, []);
    if (!isFile(path)) throw new FileError(path, "there is no such baseline; --update-baseline makes it");
    let content: { readonly version?: unknown; readonly findings?: unknown };
    try {
      content = Object(JSON.parse(readText(path, MAX_MEGABYTES).text));
    } catch (error) {
      throw new FileError(path, `cannot be read as a baseline: ${messageOf(error)}`);
    }
    const { version, findings } = content;
    if (typeof version === "number" && version > VERSION)
      throw new FileError(path, `is a baseline of version ${version}, and this Portwright reads version ${VERSION}`);
    if (version !== VERSION || !Array.isArray(findings) || !findings.every(isEntry))
      throw new FileError(path, "is not a Portwright baseline");
    return new Baseline(path, findings);
  }

  /** The findings that it lacks, and how many of its own in `scope` are gone. Each entry excuses one finding. */
  compare(sightings: readonly Sighting[], scope: Scope): { fresh: Set<Finding>; gone: number } {
    const left = groupBy(this.entries, keyOf);
    const fresh = sightings.filter((sighting) => !left.get(keyOf(this.#entryOf(sighting)))?.pop());
    const gone = [...left.values()].flat().filter((entry) => this.#isIn(scope, entry)).length;
    return { fresh: new Set(fresh.map(({ finding }) => finding)), gone };
  }

  /** Replaces its entries in `scope`, and keeps those of which the run can say nothing. */
  update(sightings: readonly Sighting[], scope: Scope): void {
    const entries = [
      ...this.entries.filter((entry) => !this.#isIn(scope, entry)),
      ...sightings.map((sighting) => this.#entryOf(sighting)),
    ];
    // One sorted line for each, which merges well.
    const lines = entries
      .map(keyOf)
      .sort()
      .map((line) => `\n    ${line}`);
    writeText(this.path, `{\n  "version": ${VERSION},\n  "findings": [${lines.join(",")}\n  ]\n}\n`);
  }

  #entryOf({ finding, lineText }: Sighting): Entry {
    const file = isOnDisk(finding.file) ? slashed(relative(dirname(this.path), finding.file)) : finding.file;
    return { file, function: finding.function, rule: finding.rule, code: lineText.trim().replace(/\s+/g, " ") };
  }

  #isIn(scope: Scope, { file, rule }: Entry): boolean {
    const path = resolve(dirname(this.path), file);
    return !isFile(path) || scope(path, rule);
  }
}

function keyOf({ file, function: holder, rule, code }: Entry): string {
  return JSON.stringify({ file, function: holder, rule, code });
}

function isEntry(value: unknown): value is Entry {
  const { file, function: holder, rule, code } = Object(value);
  return [file, holder === null ? "" : holder, rule, code].every((part) => typeof part === "string");
}
