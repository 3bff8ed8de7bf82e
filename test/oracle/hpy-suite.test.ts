// HPy's own tests, converted into the cache by scripts/hpy-suite.py, and run in the simulator.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { defaultPython, hpySource, outputOf } from "./real";

const ROOT = resolve(import.meta.dirname, "../..");
const FOLDER = join(ROOT, ".cache/hpy-suite");

/** The tests that make a mistake on purpose, or that meet a fault of HPy's. Every other must draw no finding. */
const EXPECTED_FINDINGS = {
  "error-without-exception": /test_tp_hash$/,
  "format-mismatch":
    /argparse.*(error_|unsupported_fmt|blank_keyword|mismatched_args|only_args_fails)|bad_formats|NoAscii/,
  "handle-escape": /test_HPyErr_NewException$/,
  "heap-type-not-released": /test_legacy_dealloc$/,
  "hpy-known-bug": /hpytype__test_builtin_shape$/,
  "invalid-spec":
    /sanity_check|HPyModule_(create_and|error_when|negative)|invalid_shape|legacy__test_call_zero|fails_without_legacy/,
  leak: /cpy_compat__test_(frompyobject|many_handles)$/,
  "legacy-dealloc-conflict": /legacy_dealloc_and/,
  "legacy-inherits-pure": /inherits_from_pure/,
  "signature-mismatch": /unsupported_signature/,
};

outputOf(defaultPython().executable, [join(ROOT, "scripts/hpy-suite.py"), hpySource(), FOLDER]);
const NAMES = readdirSync(FOLDER).flatMap((file) => file.match(/^(.*)\.c$/)?.[1] ?? []);

test("343 of HPy's tests convert", () => expect(NAMES).toHaveLength(343));

test.for(NAMES)("%s", (name) => {
  const read = (path) => ({ path, text: readFileSync(join(FOLDER, path), "utf8") });
  const request = { sources: [read(`${name}.c`)], scenario: read(`${name}.py`), configuration: { python: "3.11" } };
  const { outcome, stop, stdout, stderr, diagnostics } = simulate(request);
  const unexpected = diagnostics.filter(({ rule }) => !EXPECTED_FINDINGS[rule]?.test(name));
  expect({ outcome, stop, unexpected }, stderr).toEqual({ outcome: "ok", unexpected: [] });
  expect(stdout).toMatch(/ok\n$/);
});
