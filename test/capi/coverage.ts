// Writes docs/api-coverage.md from the tables of shims and the built-in headers.
import {
  type ApiFamily,
  apiDeclaration,
  apiNames,
  isInLimitedApi,
  minorVersion,
  PYTHON_VERSIONS,
} from "../../runtime/api";
import { CAPI_NAMES } from "../../runtime/capi";
import { HPY_SHIMS } from "../../runtime/hpy";
import { LIBC_NAMES } from "../../runtime/libc";
import { FRAME_BUILTIN_NAMES } from "../../runtime/machine/bytecode/calls";

const WIDTH = 120;

/** The functions that any version declares; with `limitedOnly`, in its limited API. */
export function declaredFunctions(family: ApiFamily, limitedOnly = false): string[] {
  const names = PYTHON_VERSIONS.flatMap((python) =>
    apiNames(python, family).filter(
      (name) =>
        apiDeclaration(python, name)?.kind === "function" &&
        (!limitedOnly || isInLimitedApi(python, name, minorVersion(python))),
    ),
  );
  return [...new Set(names)].sort();
}

/** The macros that are a function of another name, which is what a run calls, or that are plain arithmetic. */
const EXPANDED =
  "PyObject_Length PySequence_Length PyMapping_Length PySequence_In Py_PACK_VERSION Py_PACK_FULL_VERSION";
const MODELLED_CAPI = [...CAPI_NAMES, ...EXPANDED.split(" ")];

/** Why the rest of the limited API is left out. An extension module is a guest in a process that is already set up. */
export const LEFT_OUT: Readonly<Record<string, RegExp>> = {
  "Embedding: starting and ending the process's interpreters":
    /^Py_(Initialize|Finalize|\w*Main$|NewInterpreter|EndInterpreter)|^PyInterpreterState_(New|Clear|Delete)$/,
  "Embedding: settings made before start-up, and where and how Python was built":
    /^Py_[GS]et(Program|PythonHome|Path|\w*Prefix|BuildInfo|Compiler|Copyright)|^PySys_(\w*WarnOption|AddXOption|SetArgv|SetPath)|^PyImport_AppendInittab$|^PyOS_InitInterrupts$/,
  "Embedding: keeping the interpreter alive across `fork`": /^PyOS_\w+Fork|^PyThread_ReInitTLS$/,
  "Internals: the parser, bytecode and raw frames":
    /^PyParser_|^Py_SymtableString$|^PyEval_EvalFrame|^PyImport_GetMagic/,
  "Internals: frozen modules and the importer's path hooks": /^PyImport_(ImportFrozen|GetImporter)/,
  "Internals: the GIL without a thread state": /^PyEval_(Acquire|Release)Lock$/,
};

export function missingFromLimitedApi(): string[] {
  return declaredFunctions("capi", true).filter((name) => isPublic(name) && !MODELLED_CAPI.includes(name));
}

const isPublic = (name: string) => !name.startsWith("_");

function byReason(names: readonly string[]): string {
  const groups = Object.entries(LEFT_OUT).map(
    ([reason, pattern]) => `${reason}:\n\n${listed(names.filter((name) => pattern.test(name)))}`,
  );
  return groups.join("\n\n");
}

function listed(names: readonly string[]): string {
  if (names.length === 0) return "None.";
  const lines = names.join(" ").match(new RegExp(`\\S.{0,${WIDTH - 2}}\\S(?= |$)`, "g")) ?? [];
  return ["```text", ...lines, "```"].join("\n");
}

export function coveragePage(): string {
  const limited = declaredFunctions("capi", true).filter(isPublic);
  const capi = declaredFunctions("capi");
  const groups = [
    { title: "C API: the limited API", declared: limited, modelled: MODELLED_CAPI, missing: byReason },
    {
      title: "C API: other public names",
      declared: capi.filter((name) => isPublic(name) && !limited.includes(name)),
      modelled: MODELLED_CAPI,
      missing: listed,
    },
    { title: "C API: private names", declared: capi.filter((name) => !isPublic(name)), modelled: MODELLED_CAPI },
    {
      title: "HPy",
      declared: declaredFunctions("hpy").filter((name) => isPublic(name) || HPY_SHIMS.has(name)),
      modelled: [...HPY_SHIMS.keys()],
      missing: listed,
    },
    { title: "The C library", declared: declaredFunctions("libc"), modelled: [...LIBC_NAMES, ...FRAME_BUILTIN_NAMES] },
  ].map((group) => ({
    ...group,
    have: group.declared.filter((name) => group.modelled.includes(name)),
  }));

  const rows = groups.map(({ title, declared, have }) => `| ${title} | ${have.length} | ${declared.length} |`);
  const sections = groups.map(({ title, declared, have, missing }) => {
    const rest = missing ? `\n\nNot modelled:\n\n${missing(declared.filter((name) => !have.includes(name)))}` : "";
    return `## ${title}\n\nModelled:\n\n${listed(have)}${rest}`;
  });
  return `# What the simulator models

This page is generated from the tables of shims: \`npm run docs\` writes it. It counts functions, and macros that
behave as calls, of Python 3.9 to 3.15, HPy 0.9 and the built-in C headers. A run that reaches one that is not
modelled ends as \`unsupported\`, with its name and line. [capi.md](capi.md) says where a modelled one falls short.

| API | modelled | declared |
| --- | --: | --: |
${rows.join("\n")}

${sections.join("\n\n")}
`;
}
