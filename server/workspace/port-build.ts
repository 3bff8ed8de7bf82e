// The change to a setuptools build that a ported module needs.
import { basename, dirname, join } from "node:path";
import type { TextEdit } from "../../runtime/report";
import { buildRequirementEdits, type Refactoring, setupScriptEdits } from "../port";
import type { Workspace } from "./workspace";

export interface BuildChange {
  readonly edits: readonly TextEdit[];
  /** What the user must still do, a sentence each. */
  readonly advice: readonly string[];
}

/** For modules that stop being plain C API modules. Each is built by the nearest `setup.py` above it, if by any. */
export function buildChangeFor(workspace: Workspace, verdicts: readonly Refactoring["module"][]): BuildChange {
  const { documents } = workspace;
  const edits: TextEdit[] = [];
  const advice: string[] = [];
  const changed = verdicts.filter(({ now, reach }) => now === "c-api" && reach !== "blocked");
  const scripts = new Map(changed.map((verdict) => [verdict, setupScriptOf(workspace, verdict.file)]));
  for (const script of new Set(scripts.values())) {
    const modules = changed.filter((verdict) => scripts.get(verdict) === script);
    const abi = modules.every(({ reach }) => reach === "universal") ? "universal" : "hybrid";
    const moved =
      script &&
      setupScriptEdits(
        script,
        documents.read(script),
        modules.map(({ file }) => basename(file)),
      );
    if (script && moved) {
      const project = join(dirname(script), "pyproject.toml");
      const required = documents.exists(project) ? buildRequirementEdits(project, documents.read(project)) : undefined;
      edits.push(...moved, ...(required ?? []));
      if (!required)
        advice.push(
          "Install `hpy` before building, or add it to `requires` under `[build-system]` in `pyproject.toml`.",
        );
    } else {
      const names = modules.map(({ name }) => `\`${name}\``).join(", ");
      advice.push(
        `Add \`hpy\` to the build's requirements, and move ${names} from \`ext_modules\` to \`hpy_ext_modules\`.`,
      );
    }
    advice.push(
      `Build with \`python setup.py --hpy-abi=${abi} build\`. Without that flag HPy builds for CPython alone.`,
    );
  }
  return { edits, advice };
}

function setupScriptOf(workspace: Workspace, file: string): string | undefined {
  const { project } = workspace.contextOf(file);
  for (let folder = dirname(file); project.contains(join(folder, "setup.py")); folder = dirname(folder)) {
    const script = join(folder, "setup.py");
    if (workspace.documents.tryRead(script) !== undefined) return script;
    if (dirname(folder) === folder) break;
  }
  return undefined;
}
