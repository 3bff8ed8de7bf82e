import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { defaultPython, sourceDistribution } from "../../test/oracle/real";

/** Pinned sources from PyPI. */
const SOURCES = {
  small: ["markupsafe", "3.0.4", "src/markupsafe/_speedups.c"],
  medium: ["lru-dict", "1.4.1", "src/lru/_lru.c"],
  large: ["simplejson", "4.3.0", "simplejson/_speedups.c"],
  huge: ["regex", "2026.9.3", "src/_regex.c"],
} as const;

export type Size = keyof typeof SOURCES;
export const SIZES = Object.keys(SOURCES) as Size[];

export interface Subject {
  /** Such as "796 lines". */
  readonly label: string;
  readonly folder: string;
  readonly path: string;
  readonly text: string;
  /** What a compiler needs. Portwright is given none, and so reads the file as Python 3.11 does. */
  readonly flags: readonly string[];
}

/** A copy of the file's folder in `scratch`, set up for clangd. */
export function subjectOf(size: Size, scratch: string): Subject {
  const [name, version, file] = SOURCES[size];
  const folder = join(scratch, size);
  cpSync(dirname(join(sourceDistribution(name, version), file)), folder, { recursive: true });
  const flags = [`-I${defaultPython().include}`];
  writeFileSync(join(folder, "compile_flags.txt"), flags.join("\n"));
  const path = join(folder, file.replace(/.*\//, ""));
  const text = readFileSync(path, "utf8");
  return { label: `${(text.split("\n").length - 1).toLocaleString("en")} lines`, folder, path, text, flags };
}
