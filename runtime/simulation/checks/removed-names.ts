import { availability, minorVersion, type PythonVersion } from "../../api";
import { calleeOf, descendants, type TranslationUnit } from "../../c";
import { Fault, type Host } from "../../machine";

/** Stands before the other hosts, for the calls that no header of this Python declares any more. */
export function removedNames(python: PythonVersion, units: readonly TranslationUnit[]): Host {
  const isUndeclared = (name: string): boolean =>
    units
      .flatMap((unit) => unit.functions)
      .some(({ body }) =>
        descendants(body).some(
          (node) => node.kind === "call" && calleeOf(node)?.name === name && calleeOf(node)?.origin === "undeclared",
        ),
      );
  return {
    variable: () => undefined,
    function: (name) => {
      const last = /^_?Py/.test(name) ? availability(name)?.versions.map(minorVersion) : undefined;
      if (!last?.length || Math.max(...last) >= minorVersion(python) || !isUndeclared(name)) return undefined;
      return () => {
        throw new Fault(
          "removed-api",
          `\`${name}\` is called, but Python 3.${Math.max(...last)} was the last to have it`,
        );
      };
    },
  };
}
