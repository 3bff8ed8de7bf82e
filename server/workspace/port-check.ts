// A port checks itself: the same scenarios run in the simulator on the module as it is, and as it would be.

import type { DisabledFix, TextEdit } from "../../runtime/report";
import { comparable, compareRuns } from "../port";
import type { Comparison, PortScope } from "../protocol/port";
import type { Check } from "./check";
import { applyEdits } from "./edits";
import { portRefactoring } from "./port";
import { buildChangeFor } from "./port-build";
import { prepareSimulation, scenarioBeside } from "./simulation-setup";
import type { Simulator } from "./simulator";
import type { Workspace } from "./workspace";

/** Runs the scenarios given, else the one beside the module; and always one that is made from the module. */
export async function comparePort(
  workspace: Workspace,
  simulator: Simulator,
  file: string,
  edits: readonly TextEdit[],
  { scenarios = [], signal }: { readonly scenarios?: readonly string[]; readonly signal?: AbortSignal } = {},
): Promise<readonly Comparison[]> {
  const edited = applyEdits(edits, (path) => workspace.documents.read(path));
  const beside = scenarios.length > 0 ? undefined : scenarioBeside(workspace, file);
  const comparisons: Comparison[] = [];
  for (const scenario of [...scenarios, ...(beside ? [beside] : []), undefined]) {
    const plain = prepareSimulation(workspace, { files: [file], scenario });
    // The script is made once, from the module as it is, so that both runs do the same.
    const made = plain.scenario
      ? undefined
      : (await simulator.run({ ...plain, scriptOnly: true }, { signal })).scenario;
    const job = made ? { ...plain, scenario: { ...made, text: comparable(made.text) } } : plain;
    const before = await simulator.run(job, { signal });
    const sources = job.sources.map(({ path, text }) => ({ path, text: edited.get(path) ?? text }));
    const after = await simulator.run(
      { ...job, sources, buffers: [...new Map([...job.buffers, ...edited])] },
      { signal },
    );
    comparisons.push(compareRuns(scenario ?? "generated", before, after));
  }
  return comparisons;
}

export interface CheckedPort {
  readonly title: string;
  /** The new text of each file that changes, those of the build included. */
  readonly texts: ReadonlyMap<string, string>;
  readonly comparisons: readonly Comparison[];
  /** What behaves differently, and what must be done to the build: a sentence each. */
  readonly advice: readonly string[];
}

/** One refactoring with its change to the build, compared in the simulator; or the reason that there is none. */
export async function portChecked(
  workspace: Workspace,
  check: Check,
  path: string,
  scope: PortScope,
  simulator: Simulator,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<CheckedPort | DisabledFix> {
  const made = portRefactoring(check, path, scope);
  if ("disabled" in made) return made;
  const { title, edits, losses, module } = made;
  const build = buildChangeFor(workspace, [module]);
  const comparisons = await comparePort(workspace, simulator, module.file, edits, { signal });
  const texts = applyEdits([...edits, ...build.edits], (file) => workspace.documents.read(file));
  return { title, texts, comparisons, advice: [...losses, ...build.advice] };
}
