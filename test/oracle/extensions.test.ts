// Extensions from PyPI, unchanged: a script prints the same in the simulator as on CPython.
import { cpSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { defaultPython, execute, headerFlags, outputOf, sourceDistribution, withScratch } from "./real";

const CLI = resolve(import.meta.dirname, "../../dist/cli.js");
const SCRIPTS = resolve(import.meta.dirname, "../fixtures/extensions");

interface Extension {
  readonly name: string;
  readonly version: string;
  /** The C files of each module, by the module's path. */
  readonly modules: Readonly<Record<string, readonly string[]>>;
  /** The folder of the Python package that the modules belong to. */
  readonly package?: string;
  readonly defines?: readonly string[];
  /** The defects that the script runs into, as `rule in function`, each with what the source does wrong. */
  readonly findings?: Readonly<Record<string, string>>;
  /** A use that crashes CPython, and so cannot be in the script. */
  readonly crash?: string;
}

const EXTENSIONS: readonly Extension[] = [
  // The module stands alone: tornado's package needs asyncio, which is not modelled.
  { name: "tornado", version: "6.6.2", modules: { speedups: ["tornado/speedups.c"] } },
  {
    name: "crcmod",
    version: "1.7",
    modules: { "crcmod/_crcfunext": ["python3/src/_crcfunext.c"] },
    package: "python3/crcmod",
  },
  {
    name: "bitstruct",
    version: "8.24.0",
    modules: { "bitstruct/c": ["src/bitstruct/c.c", "src/bitstruct/bitstream.c"] },
    package: "src/bitstruct",
    findings: {
      "format-mismatch in m_compiled_format_dict_unpack_from": "the keyword list lacks `allow_truncated`",
      "error-without-exception in m_unpack": "the check for a field that failed to decode is commented out",
      "leak in m_byteswap": "both error exits keep the result",
      "leak in compiled_format_dict_new": "`compile` keeps the new object when the names are no list",
      "native-leak in parse_format": "`__setstate__` overwrites the format that the object already has",
    },
    crash: "from bitstruct import c; c.CompiledFormat()",
  },
  {
    name: "lazy-object-proxy",
    version: "1.13.1",
    modules: { "lazy_object_proxy/cext": ["src/lazy_object_proxy/cext.c"] },
    package: "src/lazy_object_proxy",
    findings: { "leak in Proxy_round": "it increments the new reference to `round`, and releases it once" },
  },
  {
    name: "pyahocorasick",
    version: "2.3.1",
    modules: { ahocorasick: ["src/pyahocorasick.c"] },
    defines: ["AHOCORASICK_UNICODE"],
    findings: {
      "borrowed-release in PyInit_ahocorasick": "`PyModule_AddObject` steals the static type, with no `Py_INCREF`",
      "format-mismatch in dump_aux": "it passes pointers for `i`",
      "format-mismatch in automaton_iter": "`i` writes to a `Py_ssize_t`",
      "invalid-memory-access in pickle_dump_save": "misaligned: nodes follow 12-byte pairs",
      "invalid-memory-access in automaton_unpickle": "misaligned: it reads those nodes in place",
      "invalid-memory-access in savebuffer_store_pointer": "misaligned: pointers follow pickles of any length",
      "invalid-memory-access in automaton_save_node": "misaligned: so do nodes",
      "leak in automaton_dump": "it builds its result from three new lists with `O`",
      "leak in dump_aux": "it appends new tuples, and keeps them",
      "leak in pickle_data__init": "`__reduce__` builds its result from the new lists with `O`",
      "leak in pickle_data__add_next_buffer": "it appends the new `bytes`, and keeps it",
      "leak in automaton_create": "`load` keeps the new automaton when reading fails",
    },
    crash: "import ahocorasick; a = ahocorasick.Automaton(ahocorasick.STORE_LENGTH); a.add_word('a'); a.pop('a')",
  },
  {
    name: "bitarray",
    version: "3.13.0",
    modules: { "bitarray/_bitarray": ["bitarray/_bitarray.c"], "bitarray/_util": ["bitarray/_util.c"] },
    package: "bitarray",
  },
  {
    name: "simplejson",
    version: "4.3.0",
    modules: { "simplejson/_speedups": ["simplejson/_speedups.c"] },
    package: "simplejson",
  },
  {
    name: "lru-dict",
    version: "1.4.1",
    modules: { "lru/_lru": ["src/lru/_lru.c"] },
    package: "src/lru",
    findings: { "leak in LRU_peek_last_item": "`popitem` takes a second reference to the tuple from this function" },
  },
  {
    name: "wrapt",
    version: "1.17.3",
    modules: { _wrappers: ["src/wrapt/_wrappers.c"] },
    findings: { "leak in WraptObjectProxy_round": "it takes a second reference to the built-in `round`" },
  },
  {
    name: "markupsafe",
    version: "3.0.4",
    modules: { "markupsafe/_speedups": ["src/markupsafe/_speedups.c"] },
    package: "src/markupsafe",
  },
  {
    name: "multidict",
    version: "6.6.4",
    modules: { _multidict: ["multidict/_multidict.c"] },
    findings: {
      "heap-type-not-released in multidict_iter_dealloc": "it frees an instance of a heap type, and keeps the type",
      "heap-type-not-released in multidict_view_dealloc": "the same",
      "heap-type-not-released in istr_dealloc": "the same",
      "heap-type-not-released in multidict_tp_dealloc": "the same",
      "heap-type-not-released in multidict_proxy_tp_dealloc": "the same",
    },
  },
  { name: "pyrsistent", version: "0.20.0", modules: { pvectorc: ["pvectorcmodule.c"] } },
  { name: "immutables", version: "0.21", modules: { _map: ["immutables/_map.c"] } },
  {
    name: "ciso8601",
    version: "2.3.2",
    modules: { ciso8601: ["module.c", "timezone.c", "isocalendar.c"] },
    defines: ["CISO8601_VERSION=2.3.2", "CISO8601_CACHING_ENABLED=1"],
  },
  {
    name: "mmh3",
    version: "5.2.0",
    modules: { mmh3: ["src/mmh3/mmh3module.c", "src/mmh3/murmurhash3.c"] },
    findings: { "invalid-memory-access in getblock32": "misaligned: it reads words from any offset of the input" },
  },
];

function defineFlags({ defines = [] }: Extension): string[] {
  return defines.map((name) => `-D${name}`);
}

function install(extension: Extension, root: string, folder: string): void {
  if (extension.package) {
    cpSync(join(root, extension.package), join(folder, basename(extension.package)), { recursive: true });
  }
  for (const [module, files] of Object.entries(extension.modules)) {
    const flags = ["-shared", "-fPIC", ...defineFlags(extension), ...headerFlags("capi")];
    outputOf("gcc", [...flags, ...files.map((file) => join(root, file)), "-o", join(folder, `${module}.so`)]);
  }
}

function runOnCPython(folder: string, script: string) {
  return execute(defaultPython().executable, [script], { cwd: folder, env: { PYTHONPATH: folder, PYTHONUTF8: "1" } });
}

function simulate(extension: Extension, root: string, script: string) {
  const files = Object.values(extension.modules).flat();
  const path = extension.package ? ["--path", dirname(extension.package)] : [];
  const options = ["--python", defaultPython().version, "--format", "json", ...defineFlags(extension), ...path];
  const command = [CLI, "run", ...files, "--scenario", script, ...options];
  const { stdout, stderr } = execute(process.execPath, command, { cwd: root });
  expect(stdout, stderr).not.toBe("");
  return { ...JSON.parse(stdout), stderr };
}

test.for(EXTENSIONS)("$name $version does what it does on CPython", (extension) =>
  withScratch((folder) => {
    const root = sourceDistribution(extension.name, extension.version);
    const script = join(SCRIPTS, `use_${extension.name.replaceAll("-", "_")}.py`);
    install(extension, root, folder);
    const real = runOnCPython(folder, script);
    expect(real.status, real.stderr).toBe(0);
    const { outcome, stdout, stderr, diagnostics } = simulate(extension, root, script);
    expect(outcome, stderr).toBe("ok");
    expect(stdout).toBe(real.stdout);
    const findings = new Set(diagnostics.map((finding) => `${finding.rule} in ${finding.function}`));
    expect(findings).toEqual(new Set(Object.keys(extension.findings ?? {})));

    if (!extension.crash) return;
    const crash = join(folder, "crash.py");
    writeFileSync(crash, extension.crash);
    expect(runOnCPython(folder, crash).signal).toBe("SIGSEGV");
    expect(simulate(extension, root, crash).outcome).toBe("fault");
  }),
);
