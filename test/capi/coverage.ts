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

/** The macros that are a function of another name, which is what a run calls. */
const ALIASES: Record<string, string> = {
  PyObject_Length: "PyObject_Size",
  PySequence_Length: "PySequence_Size",
  PyMapping_Length: "PyMapping_Size",
  PySequence_In: "PySequence_Contains",
};
const targetOf = (name: string) => ALIASES[name] ?? name;

function listed(names: readonly string[]): string {
  if (names.length === 0) return "None.";
  const lines = names.join(" ").match(new RegExp(`\\S.{0,${WIDTH - 2}}\\S(?= |$)`, "g")) ?? [];
  return ["```text", ...lines, "```"].join("\n");
}

export function coveragePage(): string {
  const isPublic = (name: string) => !name.startsWith("_");
  const limited = declaredFunctions("capi", true).filter(isPublic);
  const capi = declaredFunctions("capi");
  const groups = [
    { title: "C API: the limited API", declared: limited, modelled: CAPI_NAMES, listsMissing: true },
    {
      title: "C API: other public names",
      declared: capi.filter((name) => isPublic(name) && !limited.includes(name)),
      modelled: CAPI_NAMES,
      listsMissing: true,
    },
    { title: "C API: private names", declared: capi.filter((name) => !isPublic(name)), modelled: CAPI_NAMES },
    {
      title: "HPy",
      declared: declaredFunctions("hpy").filter((name) => isPublic(name) || HPY_SHIMS.has(name)),
      modelled: [...HPY_SHIMS.keys()],
      listsMissing: true,
    },
    { title: "The C library", declared: declaredFunctions("libc"), modelled: LIBC_NAMES },
  ].map((group) => ({
    ...group,
    have: group.declared.filter((name) => [name, targetOf(name)].some((spelling) => group.modelled.includes(spelling))),
  }));

  const rows = groups.map(({ title, declared, have }) => `| ${title} | ${have.length} | ${declared.length} |`);
  const sections = groups.map(({ title, declared, have, listsMissing }) => {
    const missing = listsMissing
      ? `\n\nNot modelled:\n\n${listed(declared.filter((name) => !have.includes(name)))}`
      : "";
    return `## ${title}\n\nModelled:\n\n${listed(have)}${missing}`;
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
