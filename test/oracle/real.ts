// Real gcc, CPython and HPy, for the tests that hold the product to them. Everything fetched goes into `.cache`.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type HpyAbi, PYTHON_VERSIONS, type PythonVersion } from "../../runtime/api/configuration";

export type Abi = "capi" | HpyAbi;

export interface Interpreter {
  readonly executable: string;
  readonly version: PythonVersion;
  /** The folder of `Python.h`. */
  readonly include: string;
  /** HPy's `devel` folder, if it is installed. */
  readonly hpy: string | null;
}

export interface Completed {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly signal: string | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A file on disk, or text under a name. */
export type Source = string | { readonly path: string; readonly text: string };

export interface RealRun {
  readonly sources: readonly Source[];
  /** Python text that imports the module. */
  readonly script: string;
  readonly abi: Abi;
  /** `m` by default. */
  readonly module?: string;
  readonly python?: Interpreter;
  readonly flags?: readonly string[];
  /** HPy's debug mode and leak detector, in the universal and hybrid ABIs. On by default. */
  readonly debug?: boolean;
}

const CACHE = resolve(import.meta.dirname, "../../.cache");
const HPY_VERSION = "0.9.0";

/** The ways to build a file: HPy's debug mode first, then the CPython ABI, which hides other mistakes. */
export function abisOf(text: string): Abi[] {
  if (!text.includes("hpy.h")) return ["capi"];
  return [text.includes("Python.h") ? "hybrid" : "universal", "cpython"];
}

export function execute(
  command: string,
  args: readonly string[],
  options: { cwd?: string; input?: string; env?: Record<string, string> } = {},
): Completed {
  const env = { ...process.env, ...options.env, PYTHONDONTWRITEBYTECODE: "1" };
  const result = spawnSync(command, args, { ...options, env, encoding: "utf8", maxBuffer: 2 ** 28, timeout: 600_000 });
  if (result.error) throw new Error(`cannot run ${command}: ${result.error.message}`);
  return result;
}

/** What a command prints; throws if it fails. */
export function outputOf(command: string, args: readonly string[], input?: string): string {
  const result = execute(command, args, { input });
  if (result.status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${result.stderr.slice(0, 4000)}`);
  return result.stdout;
}

export function withScratch<T>(use: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "portwright-"));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A folder of the cache, filled on first use. It appears whole or not at all, so test files can race for it. */
function cached(name: string, fill: (folder: string) => void): string {
  const target = join(CACHE, name);
  if (existsSync(target)) return target;
  mkdirSync(dirname(target), { recursive: true });
  const staging = mkdtempSync(`${target}-`);
  try {
    fill(staging);
    renameSync(staging, target);
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    if (!existsSync(target)) throw error;
  }
  return target;
}

const DESCRIBE = `
import importlib.util, json, os, sys, sysconfig
hpy = importlib.util.find_spec("hpy")
print(json.dumps({
    "version": "%d.%d%s" % (*sys.version_info[:2], "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""),
    "include": sysconfig.get_paths()["include"],
    "hpy": hpy and os.path.join(list(hpy.submodule_search_locations)[0], "devel"),
}))`;

function describe(executable: string): Interpreter {
  const found: Interpreter = { executable, ...JSON.parse(outputOf(executable, ["-I", "-c", DESCRIBE])) };
  if (!existsSync(join(found.include, "Python.h")))
    throw new Error(`${executable} has no Python.h in ${found.include}`);
  return found;
}

let withHpy: Interpreter | undefined;

/** `$PYTHON`, or `python3`, if it has HPy; else a virtual environment of it with HPy installed. */
export function defaultPython(): Interpreter {
  if (withHpy) return withHpy;
  const base = describe(process.env.PYTHON ?? "python3");
  const environment = (): string =>
    cached(`venv-${base.version}-hpy-${HPY_VERSION}`, (folder) => {
      outputOf(base.executable, ["-m", "venv", folder]);
      outputOf(join(folder, "bin/python"), [
        "-m",
        "pip",
        "install",
        "--quiet",
        `hpy==${HPY_VERSION}`,
        "setuptools<80",
        "pytest",
      ]);
    });
  withHpy = base.hpy ? base : describe(join(environment(), "bin/python"));
  return withHpy;
}

/** The interpreter that `$PYTHON_3_12` or `$PYTHON_3_14T` names, or the default one if it is of that version. */
export function realPython(version: PythonVersion): Interpreter | undefined {
  const variable = `PYTHON_${version.replace(".", "_").toUpperCase()}`;
  const executable = process.env[variable];
  if (defaultPython().version === version) return defaultPython();
  const found = executable ? describe(executable) : undefined;
  if (found && found.version !== version) throw new Error(`$${variable} is Python ${found.version}`);
  return found;
}

export function realPythons(): Interpreter[] {
  return PYTHON_VERSIONS.flatMap((version) => realPython(version) ?? []);
}

/** The folder of a source distribution from PyPI, unpacked. */
export function sourceDistribution(name: string, version: string): string {
  return cached(`sources/${name}-${version}`, (staging) =>
    withScratch((scratch) => {
      // pip goes on to build the metadata, which can need libraries that are absent; the unpacked files stay either way.
      const options = [
        "--no-clean",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-requires-python",
        "--no-binary=:all:",
      ];
      const download = ["-m", "pip", "download", ...options, `${name}==${version}`];
      const { stderr } = execute(defaultPython().executable, download, { cwd: scratch, env: { TMPDIR: scratch } });
      const manifest = readdirSync(scratch, { recursive: true, encoding: "utf8" }).find((path) =>
        /^pip-download-[^/]+\/[^/]+\/PKG-INFO$/.test(path),
      );
      if (!manifest) throw new Error(`cannot download ${name} ${version}:\n${stderr}`);
      cpSync(join(scratch, dirname(manifest)), staging, { recursive: true });
    }),
  );
}

export function hpySource(): string {
  return sourceDistribution("hpy", HPY_VERSION);
}

/** The `-I` and `-D` flags of an ABI. */
export function headerFlags(abi: Abi, python: Interpreter = defaultPython()): string[] {
  if (abi === "capi") return [`-I${python.include}`];
  if (!python.hpy) throw new Error(`${python.executable} has no hpy`);
  const pythonHeader = abi === "universal" ? join(python.hpy, "include/hpy/forbid_python_h") : python.include;
  return ["-DHPY", `-DHPY_ABI_${abi.toUpperCase()}`, `-I${join(python.hpy, "include")}`, `-I${pythonHeader}`];
}

/** The object files of the helpers that HPy links into every extension, compiled once. */
function hpyRuntime(abi: Abi, python: Interpreter): string[] {
  if (abi === "capi" || !python.hpy) return [];
  const runtime = join(python.hpy, "src/runtime");
  const files = readdirSync(runtime).filter(
    (file) => file.endsWith(".c") && (abi === "cpython" || !file.startsWith("ctx_")),
  );
  const key = createHash("sha256").update(python.include).digest("hex").slice(0, 8);
  const folder = cached(`hpy-runtime/${HPY_VERSION}-${abi}-${key}`, (staging) => {
    for (const file of files) {
      const object = join(staging, `${file}.o`);
      outputOf("gcc", ["-g", "-fPIC", "-c", ...headerFlags(abi, python), join(runtime, file), "-o", object]);
    }
  });
  return files.map((file) => join(folder, `${file}.o`));
}

const STRICT = ["implicit-function-declaration", "int-conversion", "incompatible-pointer-types"].map(
  (name) => `-Werror=${name}`,
);

const BOOT = `
import gc, importlib.abc, importlib.machinery, runpy, sys
name, library, mode = sys.argv[1:]
del sys.argv[1:]
detector = None
if mode != "native":
    import hpy.universal as universal

    class Loader(importlib.abc.MetaPathFinder, importlib.abc.Loader):
        def find_spec(self, wanted, path, target=None):
            if wanted == name:
                return importlib.machinery.ModuleSpec(name, self, origin=library)

        def create_module(self, spec):
            chosen = universal.MODE_DEBUG if mode == "debug" else universal.MODE_UNIVERSAL
            return universal.load(name, library, spec, mode=chosen)

        def exec_module(self, module):
            pass

    sys.meta_path.insert(0, Loader())
if mode == "debug":
    from hpy.debug import LeakDetector
    detector = LeakDetector()
    detector.start()
runpy.run_path("scenario.py", run_name="__main__")
gc.collect()
if detector:
    detector.stop()
`;

/** Compiles an extension and runs a script on it. `stage` says which of the two the result is of. */
export function runReal(run: RealRun): Completed & { readonly stage: "compile" | "run" } {
  const { abi, module = "m", python = defaultPython(), flags = [], debug = true } = run;
  const loadedByHpy = abi === "universal" || abi === "hybrid";
  return withScratch((folder) => {
    const paths = run.sources.map((source) => {
      if (typeof source === "string") return resolve(source);
      const path = join(folder, "src", source.path);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, source.text);
      return path;
    });
    const library = join(folder, `${module}${loadedByHpy ? ".hpy0" : ""}.so`);
    const inputs = [...paths.filter((path) => !path.endsWith(".h")), ...hpyRuntime(abi, python)];
    const options = ["-g", "-shared", "-fPIC", ...STRICT, ...flags, ...headerFlags(abi, python)];
    const built = execute("gcc", [...options, ...inputs, "-lpthread", "-lm", "-o", library]);
    if (built.status !== 0) return { ...built, stage: "compile" };
    writeFileSync(join(folder, "scenario.py"), run.script);
    const mode = loadedByHpy ? (debug ? "debug" : "universal") : "native";
    return { ...execute(python.executable, ["-c", BOOT, module, library, mode], { cwd: folder }), stage: "run" };
  });
}
