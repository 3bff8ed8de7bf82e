// Each probe is a C file that exposes API functions by name, and a script that calls them with good and bad arguments.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { PythonVersion } from "../../runtime/api";
import { simulate } from "../../runtime/simulation";

const FOLDER = join(import.meta.dirname, "probes");
const read = (path: string) => ({ path, text: readFileSync(join(FOLDER, path), "utf8") });

/** Between them, these two have nearly every function. */
export const RECORDED_PYTHONS: readonly PythonVersion[] = ["3.11", "3.14"];

/** Where a probe has names that those two lack. */
const ALSO_RECORDED: Readonly<Record<string, readonly PythonVersion[]>> = {
  definitions: ["3.15"],
  evaluation: ["3.10"],
  fields: ["3.10", "3.15"],
  errors: ["3.15"],
  numbers: ["3.10"],
  pending: ["3.12", "3.14t"],
  types: ["3.15"],
  versions: ["3.10", "3.12", "3.14t", "3.15"],
};

export function probe(name: string, python: PythonVersion) {
  const [source, header] = [read(`${name}.c`), read("probe.h")];
  const scenario = { path: `${name}.py`, text: read("probe.py").text + read(`${name}.py`).text };
  const includes = { find: (request: { name: string }) => (request.name === header.path ? header : undefined) };
  return {
    name,
    python,
    sources: [source, header],
    script: scenario.text,
    recording: join(FOLDER, "recorded", `${name}-${python}.out`),
    simulate: () => simulate({ sources: [source], scenario, includes, configuration: { python } }),
  };
}

export const PROBE_NAMES = readdirSync(FOLDER).flatMap((file) => file.match(/^(.*)\.c$/)?.[1] ?? []);

export const RECORDED_PROBES = PROBE_NAMES.flatMap((name) =>
  [...RECORDED_PYTHONS, ...(ALSO_RECORDED[name] ?? [])].map((python) => probe(name, python)),
);
