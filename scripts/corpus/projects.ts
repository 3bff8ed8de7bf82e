import { relative } from "node:path";
import { type Check, commandLineOptions, readLayer, Workspace } from "../../server/workspace";
import { sourceDistribution } from "../../test/oracle/real";

/** Pinned source distributions from PyPI. */
const VERSIONS: Readonly<Record<string, string>> = {
  regex: "2026.9.3",
  cffi: "2.1.1",
  apsw: "3.55.0.0",
  yappi: "1.7.6",
  btrees: "6.5",
  pygame: "2.6.1",
  gmpy2: "2.3.1",
  pycairo: "1.29.2",
  setproctitle: "1.3.8",
  netifaces: "0.11.0",
  frozendict: "2.5.1",
};

export interface Project {
  readonly name: string;
  readonly folder: string;
  /** One for each extension in it, as `portwright check` makes them with no flags. */
  checks(select?: readonly string[]): Iterable<Check>;
  /** A path as the reports give it: `regex/src/_regex.c`. */
  show(path: string): string;
}

export function projectsNamed(names: readonly string[]): readonly Project[] {
  return (names.length > 0 ? names : Object.keys(VERSIONS)).map((name) => {
    const version = VERSIONS[name];
    if (!version) throw new Error(`${name} is not in the corpus, which has ${Object.keys(VERSIONS).join(", ")}`);
    const folder = sourceDistribution(name, version);
    const checks = (select?: readonly string[]): Iterable<Check> => {
      const workspace = new Workspace(commandLineOptions([folder], folder, readLayer({ select }, folder).layer));
      return workspace.checks(workspace.select([folder]).requests, () => {});
    };
    return { name, folder, checks, show: (path) => `${name}/${relative(folder, path)}` };
  });
}
