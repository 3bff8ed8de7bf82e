import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A few `#include` lines and the flags to read them with. */
export interface Probe {
  readonly headers: readonly string[];
  readonly flags: readonly string[];
}

export interface MacroText {
  readonly parameters: readonly string[] | undefined;
  readonly body: string;
}

export interface Preprocessed {
  readonly macros: ReadonlyMap<string, MacroText>;
  /** Every identifier outside directives. */
  readonly identifiers: ReadonlySet<string>;
  /** Each `#include` that was followed, with the file that holds it. */
  readonly includes: readonly { readonly header: string; readonly from: string }[];
}

export function includeLines(probe: Probe): string {
  return probe.headers.map((header) => `#include <${header}>\n`).join("");
}

export function attempt(command: string, args: readonly string[], input = "") {
  const result = spawnSync(command, args, { input, encoding: "utf8", maxBuffer: 2 ** 29 });
  if (result.error) throw new Error(`cannot run ${command}: ${result.error.message}`);
  return result;
}

export function output(command: string, args: readonly string[], input = ""): string {
  const result = attempt(command, args, input);
  if (result.status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${result.stderr.slice(0, 2000)}`);
  return result.stdout;
}

export function preprocess(probe: Probe): Preprocessed {
  const macros = new Map<string, MacroText>();
  const identifiers = new Set<string>();
  const includes: { header: string; from: string }[] = [];
  let file = "";
  for (const line of output("gcc", ["-E", "-dD", "-dI", ...probe.flags, "-xc", "-"], includeLines(probe)).split("\n")) {
    if (!line.startsWith("#")) {
      for (const word of line.match(/[A-Za-z_]\w*/g) ?? []) identifiers.add(word);
      continue;
    }
    const [, name, parameters, body = ""] = /^#define (\w+)(?:\(([^)]*)\))? ?(.*)/.exec(line) ?? [];
    const header = /^#include [<"](.*)[>"]/.exec(line)?.[1];
    if (name) macros.set(name, { parameters: parameters?.split(",").filter(Boolean), body: body.trim() });
    else if (header) includes.push({ header, from: file });
    else if (line.startsWith("#undef ")) macros.delete(line.slice(7).trim());
    else file = /^# \d+ "(.*)"/.exec(line)?.[1] ?? file;
  }
  return { macros, identifiers, includes };
}

/** What each object-like macro finally expands to. */
export function expand(probe: Probe, names: readonly string[]): Map<string, string> {
  const text = includeLines(probe) + names.map((name) => `@@"${name}" ${name}\n`).join("");
  const pieces = attempt("gcc", ["-E", "-P", "-w", ...probe.flags, "-xc", "-"], text).stdout.split("@@");
  return new Map(pieces.slice(1).map((piece) => [piece.split('"')[1] ?? "", piece.replace(/^"\w+"/, "").trim()]));
}

/** Runs the statements that compile, each in a function of its own, and gives the words of each line printed. */
export function measure(probe: Probe, prelude: string, statements: readonly string[]): string[][] {
  const head = `${includeLines(probe)}${prelude}\n#line 1 "probe"\n`;
  const flags = ["-w", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", ...probe.flags, "-xc", "-"];
  const program = (kept: readonly string[]): string =>
    `${head}${kept.map((statement, i) => `static void probe${i}(void) { ${statement} }\n`).join("")}` +
    `int main(void) { ${kept.map((_, i) => `probe${i}();`).join("")} }\n`;
  let kept = statements;
  for (;;) {
    const { status, stderr } = attempt("gcc", ["-fsyntax-only", ...flags], program(kept));
    if (status === 0) break;
    const bad = new Set([...stderr.matchAll(/^probe:(\d+):\d+: error/gm)].map((match) => Number(match[1]) - 1));
    const before = kept.length;
    kept = kept.filter((_, i) => !bad.has(i));
    if (kept.length === before) throw new Error(`the probe does not compile:\n${stderr.slice(0, 2000)}`);
  }
  const folder = mkdtempSync(join(tmpdir(), "portwright-api-"));
  try {
    const binary = join(folder, "probe");
    output("gcc", [...flags, "-o", binary], program(kept));
    return output(binary, [])
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
