// Scripts with what they printed on real CPython. The oracle suite checks the recordings; the others, the simulator.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

function recordedIn(folder: string) {
  const names = readdirSync(folder).flatMap((file) => file.match(/^(.*)\.py$/)?.[1] ?? []);
  return names.sort().map((name) => {
    const read = (extension: string) => readFileSync(join(folder, name + extension), "utf8");
    const minor = name.match(/_3(9|1\dt?)$/)?.[1] ?? "11";
    return {
      name,
      python: `3.${minor}`,
      sources: existsSync(join(folder, `${name}.c`)) ? [{ path: `${name}.c`, text: read(".c") }] : [],
      scenario: { path: `${name}.py`, text: read(".py") },
      expected: () => read(".out"),
    };
  });
}

/** `name.c` defines the module `m`. A name that ends in `_312` or `_314t` is for that version of Python. */
export const EXTENSION_SCENARIOS = recordedIn(resolve(import.meta.dirname, "../fixtures/scenarios"));

/** Python alone. */
export const LANGUAGE_SCRIPTS = recordedIn(resolve(import.meta.dirname, "../scenario/scripts"));
