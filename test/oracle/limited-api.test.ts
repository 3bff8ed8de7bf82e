// The `limited-api` target against gcc under `-DPy_LIMITED_API`: it reports what gcc refuses, and nothing else.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apiNames, isHiddenStruct, minorVersion, parseExtension, structLayout } from "../../runtime/api";
import { RULE_TARGETS } from "../../runtime/report";
import { findingsIn } from "../rules/harness";
import { defaultPython, execute, realPython } from "./real";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const FILES = readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })
  .filter((path) => /^(?:scenarios\/.*(?<!\.bad)|cases\/.*\.good)\.c$/.test(path))
  .map((path) => ({ path, text: readFileSync(join(FIXTURES, path), "utf8") }))
  .filter(({ text }) => !/hpy\.h|#include "(?!Python|struct)/.test(text));

function gccErrors(python, text, limited = true) {
  const limit = limited ? [`-DPy_LIMITED_API=${0x03000000 + minorVersion(python.version) * 0x10000}`] : [];
  const options = ["-fsyntax-only", "-Werror=implicit-function-declaration", "-ftrack-macro-expansion=0"];
  const { stderr } = execute("gcc", [...options, ...limit, `-I${python.include}`, "-xc", "-"], {
    input: text,
    env: { LC_ALL: "C" },
  });
  return [...stderr.matchAll(/^<stdin>:(\d+):\d+: error: (.*)/gm)].map(([, line, message]) => ({
    line: Number(line),
    message,
  }));
}

const python = realPython("3.12") ?? defaultPython();

describe(`on Python ${python.version}`, () => {
  const options = {
    python: python.version,
    targets: ["limited-api"],
    enabled: (rule) => RULE_TARGETS[rule].includes("limited-api"),
  };

  test("there are files to compare", () => expect(FILES.length).toBeGreaterThan(15));

  test.for(FILES)("$path", ({ text }, { skip }) => {
    if (gccErrors(python, text, false).length > 0) skip("it needs another version");
    const findings = findingsIn(text, options);
    const errors = gccErrors(python, text);
    expect(findings.length > 0, JSON.stringify(errors[0] ?? findings[0]?.message)).toBe(errors.length > 0);

    // gcc names each unknown function once, and a static type drowns the rest of its errors.
    const unknown = errors.flatMap(
      ({ message }) => /implicit declaration of function '(_?Py\w+)'/.exec(message)?.[1] ?? [],
    );
    const named = findings
      .filter(({ rule }) => rule === "not-in-limited-api")
      .map(({ message }) => message.split("`")[1]);
    const isExpansion = (name) => !text.includes(name);
    expect(unknown.filter((name) => !named.includes(name) && !isExpansion(name))).toEqual([]);
    const refused = errors.map(({ message }) => message).join("\n");
    const unfounded = findings.filter(
      ({ line, message }) =>
        !errors.some((error) => error.line === line) && !refused.includes(`'${message.split("`")[1]}'`),
    );
    expect(unfounded.map(({ line, message }) => `${line}: ${message}`)).toEqual([]);
  });

  test("the structs whose members are hidden are those that gcc finds incomplete", () => {
    const names = apiNames(python.version, "capi").filter((name) => structLayout(python.version, name));
    const text = `#include <Python.h>\n#include <structmember.h>\n${names.map((name, index) => `int size${index} = sizeof(${name});`).join("\n")}\n`;
    const unit = parseExtension({ source: { path: "m.c", text }, configuration: { python: python.version } });
    const lines = new Set(gccErrors(python, text).map(({ line }) => line));
    const visible = names.filter((name) => unit.lookup(name)?.type.record);
    expect(visible.length).toBeGreaterThan(40);
    expect(
      visible.filter((name) => isHiddenStruct(unit.lookup(name).type.record) !== lines.has(names.indexOf(name) + 3)),
    ).toEqual([]);
  });
});
