import { dirname, join, resolve } from "node:path";
import { parse } from "shell-quote";
import { entriesOf, isFile, isFolder, readText } from "./disk";
import { nearestFirst } from "./paths";
import { InputError } from "./problems";
import { macroName } from "./settings";

export interface CompilerFlags {
  readonly include: readonly string[];
  readonly define: readonly string[];
}

interface Entry {
  readonly directory?: unknown;
  readonly file?: unknown;
  readonly arguments?: unknown;
  readonly command?: unknown;
}

const FILE_NAME = "compile_commands.json";
const MAX_MEGABYTES = 256;
const FLAG = /^(-I|-isystem|-iquote|-idirafter|-D|-U|\/I|\/D)(.*)$/s;

/** Where CMake, Meson and Bear leave the database. */
export function findCompileCommands(root: string): string | undefined {
  const build = join(root, "build");
  let variants: string[] = [];
  try {
    variants = entriesOf(build).map(({ name }) => join(build, name));
  } catch {
    // Most projects have no such folder.
  }
  return [root, build, join(root, "builddir"), ...variants].map((folder) => join(folder, FILE_NAME)).find(isFile);
}

/** The include paths and macros in a compilation database. Its commands are only read, never run. */
export class CompileCommands {
  readonly #entries = new Map<string, { readonly folder: string; readonly entry: Entry }>();

  constructor(fileOrFolder: string) {
    const path = isFolder(fileOrFolder) ? join(fileOrFolder, FILE_NAME) : fileOrFolder;
    let entries: unknown;
    try {
      entries = JSON.parse(readText(path, MAX_MEGABYTES).text);
    } catch (error) {
      // The parser's message quotes the text, and a link may have led to a file that is not for showing.
      throw error instanceof SyntaxError ? new InputError("it is not valid JSON") : error;
    }
    if (!Array.isArray(entries)) throw new InputError("it is not a list of commands");
    for (const entry of entries as (Entry | null)[]) {
      if (typeof entry?.file !== "string") continue;
      const folder = resolve(dirname(path), typeof entry.directory === "string" ? entry.directory : ".");
      const file = resolve(folder, entry.file);
      if (!this.#entries.has(file)) this.#entries.set(file, { folder, entry });
    }
  }

  has(file: string): boolean {
    return this.#entries.has(file);
  }

  /** A file with no command of its own borrows its nearest neighbour's include paths, but not its macros. */
  flagsFor(file: string): CompilerFlags {
    const own = this.#entries.get(file);
    const found = own ?? this.#entries.get(nearestFirst(file, this.#entries.keys())[0] ?? "");
    const flags = found ? readFlags(wordsOf(found.entry), found.folder) : { include: [], define: [] };
    return own ? flags : { include: flags.include, define: [] };
  }
}

function wordsOf(entry: Entry): string[] {
  if (Array.isArray(entry.arguments)) return entry.arguments.map(String);
  if (typeof entry.command !== "string") return [];
  // On Windows, a backslash before anything but a quote or a space is part of a path.
  const isWindows = /^([a-z]:|\\\\)/i.test(String(entry.directory)) || /^\S*(\\[^ ]|\.exe\b)/i.test(entry.command);
  const command = isWindows ? entry.command.replace(/\\(?![\\"' ])/g, "/") : entry.command;
  return parse(command, (name) => `$${name}`).flatMap((word) => {
    if (typeof word === "string") return [word];
    return "pattern" in word ? [word.pattern] : [];
  });
}

/** `words` start with the compiler's name. */
export function readFlags(words: readonly string[], folder: string): CompilerFlags {
  const include: string[] = [];
  const defines = new Map<string, string>();
  const microsoft = /(^|[\\/-])cl(\.exe)?$/i.test(words[0] ?? "");
  for (let index = 1; index < words.length; index++) {
    const [, flag, attached] = FLAG.exec(words[index] ?? "") ?? [];
    if (!flag || (flag.startsWith("/") && !microsoft)) continue;
    const value = attached || words[++index];
    if (!value) continue;
    if (flag === "-U") defines.delete(value);
    else if (flag.endsWith("D")) defines.set(macroName(value), value);
    else include.push(resolve(folder, value));
  }
  return { include, define: [...defines.values()] };
}
