import { dirname, join, resolve } from "node:path";
import { parse } from "shell-quote";
import { entriesOf, isFile, isFolder, readText } from "./disk";
import { nearestFirst } from "./paths";
import { InputError } from "./problems";
import { macroName } from "./settings";

export interface CompilerFlags {
  readonly include: readonly string[];
  readonly define: readonly string[];
  readonly forced: readonly ForcedHeader[];
}

export interface ForcedHeader {
  readonly name: string;
  /** Searched before the include paths. Undefined means the folder of the file that is compiled. */
  readonly folder: string | undefined;
  readonly macrosOnly: boolean;
}

interface Entry {
  readonly directory?: unknown;
  readonly file?: unknown;
  readonly arguments?: unknown;
  readonly command?: unknown;
}

const FILE_NAME = "compile_commands.json";
const MAX_MEGABYTES = 256;
const FLAG = /^(?:(-I|-isystem|-iquote|-idirafter|-D|-U|-include(?!-pch$)|-imacros)|-(-include|-imacros)(?:=|$))(.*)$/s;
const MICROSOFT_FLAG = /^[-/](I|D|U|FI)(.*)$/s;
/** Each hands the next word to a stage of the compiler. CMake names a precompiled header so. */
const PASSING_FLAGS = new Set(["-Xclang", "-Xpreprocessor"]);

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

/** The include paths, macros and forced includes in a compilation database. Its commands are only read, never run. */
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

  /** A file with no command of its own borrows its nearest neighbour's include paths, and nothing else. */
  flagsFor(file: string): CompilerFlags {
    const own = this.#entries.get(file);
    const found = own ?? this.#entries.get(nearestFirst(file, this.#entries.keys())[0] ?? "");
    const flags = found && readFlags(wordsOf(found.entry), found.folder);
    return own && flags ? flags : { include: flags?.include ?? [], define: [], forced: [] };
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

/** `command` starts with the compiler's name, and is run in `folder`. */
export function readFlags([compiler = "", ...command]: readonly string[], folder: string): CompilerFlags {
  const include: string[] = [];
  const defines = new Map<string, string>();
  const forced: ForcedHeader[] = [];
  const microsoft = /(^|[\\/-])cl(\.exe)?$/i.test(compiler) || command.includes("--driver-mode=cl");
  const words = command
    .filter((word) => !PASSING_FLAGS.has(word))
    .flatMap((word) => (word.startsWith("-Wp,") ? word.split(",") : word));
  for (let index = 0; index < words.length; index++) {
    const [flag, attached] = splitFlag(words[index] ?? "", microsoft);
    const value = flag && (attached || words[++index]);
    if (!value) continue;
    if (flag === "-U") defines.delete(value);
    else if (flag === "-D") defines.set(macroName(value), value);
    else if (flag === "-FI") forced.push({ name: value, folder: undefined, macrosOnly: false });
    else if (flag === "-include" || flag === "-imacros")
      forced.push({ name: value, folder, macrosOnly: flag === "-imacros" });
    else include.push(resolve(folder, value));
  }
  return { include, define: [...defines.values()], forced };
}

/** The flag, spelled with one dash, and any value that is joined to it. */
function splitFlag(word: string, microsoft: boolean): readonly [flag?: string, attached?: string] {
  const [, letters, rest] = (microsoft && MICROSOFT_FLAG.exec(word)) || [];
  if (letters) return [`-${letters}`, rest];
  const [, short, long, attached] = FLAG.exec(word) ?? [];
  return [short ?? long, attached];
}
