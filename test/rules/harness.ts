// A fixture is C with markers, and a finding that no marker allows fails the test.
//
//   code(); // expect: rule           a finding of the rule is fair on this line; one of its lines must have one
//   code();
//   // ^^^^ rule: words               exactly one finding starts and ends here, and its message has these words
//   // ^^^^ note: words               some finding has such a related location
//   // refused: words                 the fix is disabled, for this reason
//
// Fixes are applied until none is left. Unless one is refused, the result must parse and check clean.
import { expect } from "vitest";
import { type PythonVersion, parseExtension } from "../../runtime/api";
import { isAvailable, type Location } from "../../runtime/report";
import { applyEdits } from "../../server/rewrite";
import { type CheckOptions, checkUnits } from "../../server/rules";

/** One file's text, or files by path. Each `.c` or `.hpy` file is a unit. */
export type Fixture = string | Record<string, string>;

export interface FixtureOptions {
  snippet?: boolean;
  /** Keep the advice that Python may subclass a pure type, which fits many correct modules. */
  advice?: boolean;
  python?: PythonVersion;
  /** `[]` turns the porting rules off. */
  targets?: CheckOptions["targets"];
  enabled?: CheckOptions["enabled"];
  /** For a fixture that is not a whole module, whose fix can only be refused. */
  withoutFixes?: boolean;
}

const MOST_ROUNDS = 10;
const MARKER = /^[ \t]*\/\/ *(\^+ |refused:).*\r?\n| *\/\/ expect: [a-z-]+/gm;

export const OPTIONS: CheckOptions = { configuration: { python: "3.11" }, targets: ["hpy"], targetsNamed: false };

function filesOf(fixture: Fixture) {
  return typeof fixture === "string" ? { "m.c": fixture } : fixture;
}

export function parse(fixture: Fixture, { snippet, python = "3.11", targets }: FixtureOptions = {}) {
  const files = filesOf(fixture);
  const find = ({ name }: { name: string }) => (name in files ? { path: name, text: files[name] } : undefined);
  return Object.entries(files)
    .filter(([path]) => !path.endsWith(".h"))
    .map(([path, text]) =>
      parseExtension({
        source: { path, text },
        configuration: { python, limited: targets?.includes("limited-api") },
        includes: { find },
        snippet,
      }),
    );
}

export function findingsIn(fixture: Fixture, options: FixtureOptions = {}) {
  const { findings, files } = checkUnits(parse(fixture, options), {
    ...OPTIONS,
    targets: options.targets ?? OPTIONS.targets,
    // Weak lists, the trashcan and saved exceptions are in many fixtures that are about something else.
    enabled: options.enabled ?? ((rule) => rule !== "no-hpy-equivalent"),
    configuration: { python: options.python ?? "3.11" },
  });
  expect(files.flatMap(({ skipped }) => skipped)).toEqual([]);
  return findings.filter(({ rule, severity }) => options.advice || rule !== "hpy-known-bug" || severity !== "info");
}

function markersIn(files: Record<string, string>) {
  const fair = [];
  const carets = [];
  for (const [file, text] of Object.entries(files)) {
    let codeLine = 0;
    for (const [index, content] of text.split(/\r?\n/).entries()) {
      const caret = /^(\s*\/\/ *)(\^+) ([a-z-]+)(?:: (.*))?$/.exec(content);
      const rule = /\/\/ expect: ([a-z-]+)/.exec(content)?.[1];
      if (rule) fair.push({ file, line: index + 1, rule });
      if (!caret) codeLine = index + 1;
      else {
        const column = caret[1].length + 1;
        carets.push({
          file,
          line: codeLine,
          column,
          endColumn: column + caret[2].length,
          rule: caret[3],
          words: caret[4] ?? "",
        });
      }
    }
  }
  return { fair, carets };
}

/** Checks the markers, applies the fixes, and returns the findings and the fixed files. */
export function check(fixture: Fixture, options: FixtureOptions = {}) {
  const files = filesOf(fixture);
  const findings = findingsIn(files, options);
  const { fair, carets } = markersIn(files);
  const under = (caret: (typeof carets)[number], place: Location & { message: string }) =>
    (["file", "line", "column", "endColumn"] as const).every((key) => caret[key] === place[key]) &&
    place.message.includes(caret.words);
  const shown = findings.map(
    ({ rule, line, column, endColumn, message }) => `${rule} ${line}:${column}-${endColumn} ${message}`,
  );

  const unmarked = findings.filter(
    (finding) =>
      !fair.some(({ file, line, rule }) => file === finding.file && line === finding.line && rule === finding.rule) &&
      !carets.some((caret) => caret.rule === finding.rule && under(caret, finding)),
  );
  expect(
    unmarked.map((finding) => shown[findings.indexOf(finding)]),
    "unmarked findings",
  ).toEqual([]);
  for (const { rule } of fair) expect(findings.map((finding) => finding.rule)).toContain(rule);
  for (const caret of carets) {
    const places =
      caret.rule === "note"
        ? findings.flatMap(({ related }) => related)
        : findings.filter(({ rule }) => rule === caret.rule);
    expect(
      places.filter((place) => under(caret, place)),
      `line ${caret.line} among ${JSON.stringify(places)}`,
    ).toHaveLength(1);
  }

  const refusals = Object.values(files).flatMap((text) =>
    [...text.matchAll(/\/\/ refused: (.*)/g)].map((match) => match[1].trim()),
  );
  const bare = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(MARKER, "")]));
  const { fixed, left } = options.withoutFixes ? { fixed: bare, left: [] } : fixAll(bare, options);
  const reasons = left.flatMap((finding) => finding.fixes().flatMap((fix) => (isAvailable(fix) ? [] : [fix.disabled])));
  if (!options.snippet) expect(reasons).toEqual(refusals.map((words) => expect.stringContaining(words)));
  return {
    findings,
    fixed,
    text: Object.values(fixed)[0],
    changed: Object.keys(bare).some((path) => bare[path] !== fixed[path]),
  };
}

function fixAll(files: Record<string, string>, options: FixtureOptions) {
  const fixed = { ...files };
  let left = findingsIn(fixed, options);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fix = left.flatMap((finding) => finding.fixes()).find(isAvailable);
    if (!fix) return { fixed, left };
    for (const path of Object.keys(fixed))
      fixed[path] = applyEdits(
        fixed[path],
        fix.edits.filter(({ file }) => file === path),
      );
    const after = findingsIn(fixed, options);
    expect(after.length, `findings after "${fix.title}":\n${Object.values(fixed).join("\n")}`).toBeLessThan(
      left.length,
    );
    expect(parse(fixed, options).flatMap(({ errors }) => errors.map(({ message }) => message))).toEqual([]);
    left = after;
  }
  throw new Error(`the fixes did not settle in ${MOST_ROUNDS} rounds`);
}
