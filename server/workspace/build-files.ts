// The include paths, macros and forced includes that setup.py and pyproject.toml can be seen to give.
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { type CompilerFlags, readFlags } from "./compile-commands";
import { readText } from "./disk";
import type { Project } from "./project";
import { literalCalls } from "./python-literals";
import { itemsOf, textOf, type Value } from "./python-values";
import { tableAt } from "./settings-files";

const MENTIONS_FLAGS = /include[_-]dirs|define[_-]macros|extra[_-]compile[_-]args/;

interface Extension extends CompilerFlags {
  readonly sources: readonly string[];
  /** It is always built, from files of which some are computed. */
  readonly open: boolean;
}

export class BuildFiles {
  readonly #extensions: readonly Extension[];

  constructor(private readonly project: Project) {
    this.#extensions = [
      ...this.#read("setup.py", (text) =>
        literalCalls(text, /Extension$/).map(({ positional, keywords, conditional }) =>
          this.#extension((key) => keywords.get(key) ?? (key === "sources" ? positional[1] : undefined), conditional),
        ),
      ),
      ...this.#read("pyproject.toml", (text) =>
        [tableAt(tableAt(parse(text), "tool"), "setuptools")?.["ext-modules"] ?? []]
          .flat()
          .map((table) => this.#extension((key) => Object(table)[key.replaceAll("_", "-")], false)),
      ),
    ];
  }

  /** A macro or a forced include counts only if every extension that may hold the file has it. */
  flagsFor(file: string): CompilerFlags {
    const listing = this.#extensions.filter(({ sources }) => sources.includes(file));
    const [only, another] = this.#extensions;
    const holders = listing.length > 0 ? listing : only?.open && !another ? [only] : [];
    const shared = <T>(listOf: (holder: Extension) => readonly T[]): T[] =>
      holders
        .slice(0, 1)
        .flatMap(listOf)
        .filter((item) => holders.every((holder) => listOf(holder).some((other) => isDeepStrictEqual(item, other))));
    return {
      include: [...new Set((holders.length > 0 ? holders : this.#extensions).flatMap(({ include }) => include))],
      define: shared(({ define }) => define),
      forced: shared(({ forced }) => forced),
    };
  }

  #read(name: string, extensionsIn: (text: string) => Extension[]): Extension[] {
    try {
      const { text } = readText(join(this.project.root, name));
      return MENTIONS_FLAGS.test(text) ? extensionsIn(text) : [];
    } catch {
      // The file is missing, or its mistake is for the build to report.
      return [];
    }
  }

  #extension(field: (key: string) => Value, conditional: boolean): Extension {
    const { root } = this.project;
    const texts = (key: string): string[] => itemsOf(field(key)).filter((item) => typeof item === "string");
    const macros = itemsOf(field("define_macros")).flatMap((pair) => {
      const parts = itemsOf(pair);
      const [name, value] = parts;
      if (typeof name !== "string") return [];
      if (value === null || parts.length === 1) return `-D${name}`;
      return textOf(value) === undefined ? [] : `-D${name}=${textOf(value)}`;
    });
    const words = [
      ...texts("include_dirs").map((folder) => `-I${folder}`),
      ...macros,
      ...texts("undef_macros").map((name) => `-U${name}`),
      // A word that is computed keeps its place, so that the flag before it does not take the next for its value.
      ...itemsOf(field("extra_compile_args")).map((word) => (typeof word === "string" ? word : "")),
    ];
    const { include, define, forced } = readFlags(["cc", ...words], root);
    return {
      sources: texts("sources").map((path) => resolve(root, path)),
      open: !conditional && itemsOf(field("sources")).includes(undefined),
      // A project's own files do not decide what may be read outside it.
      include: include.filter((folder) => this.project.contains(folder)),
      define,
      forced,
    };
  }
}
