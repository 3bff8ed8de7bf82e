// The built-in headers against the real ones, as gcc reads them. Each Python that the environment names is checked.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  type ApiFamily,
  apiConstants,
  apiNames,
  type Configuration,
  Headers,
  HPY_ABIS,
  minorVersion,
} from "../../runtime/api";
import { alignOf, sizeOf } from "../../runtime/c";
import { C_API_HEADERS, faultsOf, including, LIBC_HEADERS, parse } from "../api/support";
import { defaultPython, execute, headerFlags, hpySource, outputOf, realPythons } from "./real";

interface Build {
  readonly family: ApiFamily;
  readonly headers: readonly string[];
  readonly configuration: Configuration;
  readonly flags: readonly string[];
}

const host = defaultPython().version;
const PYTHONS: Build[] = realPythons().map((python) => ({
  family: "capi",
  headers: C_API_HEADERS,
  configuration: { python: python.version },
  flags: headerFlags("capi", python),
}));
const ABIS: Build[] = HPY_ABIS.map((abi) => ({
  family: "hpy",
  headers: ["hpy.h"],
  configuration: { python: host, abi },
  flags: headerFlags(abi),
}));
const LIBC: Build = {
  family: "libc",
  headers: LIBC_HEADERS,
  configuration: { python: host, defines: ["_GNU_SOURCE"] },
  flags: [],
};

function gccFlags({ configuration, flags }: Build): string[] {
  return ["-fPIC", ...flags, ...(configuration.defines ?? []).map((define) => `-D${define}`), "-xc", "-"];
}

function errorsOf(build: Build, text: string): string[] {
  const strict = ["-fsyntax-only", "-ftrack-macro-expansion=0", "-Werror=implicit-function-declaration"];
  const { stderr } = execute("gcc", [...strict, ...gccFlags(build)], { input: text });
  const lines = text.split("\n");
  const errors = stderr.split("\n").filter((line) => /\berror\b:/.test(line));
  return errors.map((error) => error.replace(/^<stdin>:(\d+):\d+/, (_, line) => lines[line - 1] ?? ""));
}

function builtinsOf({ configuration, headers }: Build): Headers {
  const builtins = new Headers(configuration);
  const defines = new Map(configuration.defines?.map((define) => [define.split("=")[0], define.split("=")[1] ?? "1"]));
  for (const header of headers) builtins.include(header, (name) => defines.get(name));
  return builtins;
}

/**
 * What depends on the patch release or on how that copy was configured, and so may differ from the recorded headers:
 * private names, the version, and pyconfig.h's findings about optional libraries.
 */
const VARIES = /^_|^PyLong_AsPid$|^PY_(?:VERSION|MICRO_VERSION|RELEASE_)|^PyABIInfo_DEFAULT_ABI/;

function configuredNames(build: Build): Set<string> {
  if (build.family !== "capi") return new Set();
  const text = outputOf("gcc", ["-E", "-dM", ...gccFlags(build)], "#include <pyconfig.h>\n");
  const ours = builtinsOf({ ...build, headers: ["pyconfig.h"] });
  const names = [
    ...(text.match(/(?<=^#define )\w+/gm) ?? []),
    ...apiNames(build.configuration.python, "capi").filter((name) => ours.macro(name)),
  ];
  return new Set(names.filter((name) => !/^(?:SIZEOF|ALIGNOF)_|^Py_GIL_DISABLED$/.test(name)));
}

/** The names of the family on which `#ifdef` differs. */
function disagreements(build: Build): string[] {
  const text = outputOf("gcc", ["-E", "-dM", ...gccFlags(build)], including(build.headers));
  const real = new Set(text.match(/(?<=^#define )\w+/gm));
  const unit = parse(including(build.headers), build.configuration);
  const prefix = { capi: /^P[yY]/, hpy: /^HP[yY]/, libc: /^[A-Za-z]/ }[build.family];
  const names = new Set([
    ...apiNames(build.configuration.python, build.family),
    ...[...real].filter((name) => prefix.test(name)),
  ]);
  const configured = configuredNames(build);
  // The `_Float32` family is left out on purpose.
  const compared = [...names].filter(
    (name) => !VARIES.test(name) && !configured.has(name) && !/[fF](?:32|64|128)[xX]?$/.test(name),
  );
  expect(compared.length).toBeGreaterThan(500);
  return compared.filter((name) => real.has(name) !== (unit.macro(name) !== undefined));
}

describe.each([...PYTHONS, ...ABIS, LIBC])("$family with $configuration", (build) => {
  const { python, abi } = build.configuration;
  const builtins = builtinsOf(build);
  const configured = configuredNames(build);
  const names = apiNames(python, build.family).filter((name) => !VARIES.test(name) && !configured.has(name));
  const prelude = including(build.headers);

  test("#ifdef answers as it really does", () => expect(disagreements(build)).toEqual([]));

  test("constants have their real values and types", () => {
    const checks = names.flatMap((name) => {
      const value =
        /^\w+ (\(?-?\d[^ ]*)$/.exec(builtins.macro(name) ?? "")?.[1] ??
        /^enum \{ \w+ = (.*) \}/.exec(builtins.declaration(name) ?? "")?.[1];
      const sameType = `__builtin_types_compatible_p(__typeof__(+(${name})), __typeof__(${value}))`;
      return value
        ? `_Static_assert((${name}) == ${value} && (${builtins.macro(name) ? sameType : 1}), "${name}");`
        : [];
    });
    expect(checks.length).toBeGreaterThan(100);
    // HPy's CPython ABI has no `HPyCapsule_Get`, nor its keys.
    const wrong = errorsOf(build, prelude + checks.filter((line) => !line.includes("HPyCapsule_key")).join("\n"));
    expect(wrong).toEqual([]);
  });

  test("functions and variables have their real types", () => {
    // gcc refuses a second declaration of another type.
    const again = names.flatMap((name) => {
      const text = builtins.declaration(name) ?? "";
      const intrinsic = builtins.macro(name)?.startsWith(`${name}(`);
      return text && !/^(?:typedef|enum \{)/.test(text) && !intrinsic && !builtins.macro(name) ? text : [];
    });
    expect(again.length).toBeGreaterThan(200);
    expect(errorsOf(build, prelude + again.filter((text) => !/HPyCapsule_[GS]et\)/.test(text)).join("\n"))).toEqual([]);
  });

  test("types have gcc's sizes and offsets", () => {
    const unit = parse(prelude, build.configuration);
    const checks = names.flatMap((name) => {
      const symbol = unit.lookup(name);
      const size = symbol?.kind === "typedef" && symbol.type.kind !== "function" ? sizeOf(symbol.type) : undefined;
      // One context serves every ABI. The interpreter's own state changes between patch releases.
      if (!size || (name === "HPyContext" && abi === "cpython") || /^Py(?:ThreadState|Config)$/.test(name)) return [];
      const members = (symbol.type.record?.members ?? []).filter((member) => member.name && !member.bitField);
      const offsets = members
        .filter((member) => !member.name.startsWith("_") && name !== "atomic_flag")
        .map((member) => `__builtin_offsetof(${name}, ${member.name}) == ${member.offset}`);
      const conditions = [`sizeof(${name}) == ${size}`, `_Alignof(${name}) == ${alignOf(symbol.type)}`, ...offsets];
      return conditions.map((condition) => `_Static_assert(${condition}, "${condition}");`);
    });
    expect(checks.length).toBeGreaterThan(100);
    expect(errorsOf(build, prelude + checks.join("\n"))).toEqual([]);
  });

  test("gcc accepts the uses of macros that the unit tests parse", () => {
    const text = readFileSync(join(import.meta.dirname, `../api/fixtures/${build.family}-macros.c`), "utf8");
    expect(errorsOf(build, text)).toEqual([]);
  });
});

describe.each(PYTHONS.filter(({ configuration }) => !configuration.python.endsWith("t")))("$configuration", (build) => {
  const limits = [2, 8, minorVersion(build.configuration.python)].map((minor) => 0x3000000 + (minor << 16));

  test.each(limits)("#ifdef under Py_LIMITED_API=%i", (limit) => {
    const configuration = { ...build.configuration, defines: [`Py_LIMITED_API=${limit}`] };
    expect(disagreements({ ...build, headers: ["Python.h"], configuration })).toEqual([]);
  });
});

test("each slot's function is declared as HPy declares it", () => {
  const slots = [...apiConstants(host, "HPy_").keys()].filter((name) => /^HPy_(?:bf|mp|nb|sq|tp|mod)_/.test(name));
  const uses = `#include <hpy.h>\n${slots.map((slot) => `HPyDef_SLOT(s_${slot}, ${slot})\n`).join("")}`;
  const ours = parse(uses).tokens.map((token) => token.text);
  const declarations = ours.join(" ").match(/static [^;]*;/g) ?? [];
  expect(declarations).toHaveLength(slots.length);
  expect(errorsOf(ABIS[0], uses + declarations.join("\n"))).toEqual([]);
});

test.each(LIBC_HEADERS)("%s alone brings its real macros", (header) => {
  expect(disagreements({ ...LIBC, headers: [header], configuration: { python: host } })).toEqual([]);
});

test("the C in HPy's documentation parses, with every name known", () => {
  const docs = join(hpySource(), "docs");
  const paths = readdirSync(docs, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".c"));
  expect(paths.length).toBeGreaterThan(8);
  const faults = paths.flatMap((path) =>
    faultsOf(parse(readFileSync(join(docs, path), "utf8"))).map((fault) => `${path}: ${fault}`),
  );
  expect(faults).toEqual([]);
});
