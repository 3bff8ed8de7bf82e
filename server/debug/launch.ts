// From a launch configuration to a job for the simulator.
import { resolve } from "node:path";
import type { LaunchArguments } from "../protocol/debug";
import {
  commandLineOptions,
  cppToolsLayer,
  FileError,
  InputError,
  isOnDisk,
  kindOf,
  moduleFor,
  prepareSimulation,
  type SimulationChoice,
  type SimulationJob,
  scenarioBeside,
  Workspace,
} from "../workspace";
import { readEditorSettings } from "../workspace/editor-settings";

/** As the `scenario`: make one from the module, though there is a script beside it. */
const GENERATED = "generated";

/** Throws an `InputError` that names what is wrong with the configuration. */
export function jobFor(launch: LaunchArguments, home: string): SimulationJob {
  const cwd = resolve(home, optionalText(launch.cwd, "cwd") ?? ".");
  const buffers = new Map(Object.entries(launch.buffers ?? {}));
  const pathOf = (name: string): string => (buffers.has(name) ? name : resolve(cwd, name));
  const named = optionalText(launch.program, "program");
  if (!named) throw new InputError("`program` must name a C file, a worksheet or a scenario");
  const program = pathOf(named);
  const { layer, problems } = readEditorSettings(launch, cwd);
  if (problems[0]) throw new InputError(problems[0]);
  const options = commandLineOptions([program], cwd, layer);
  const cppTools = cppToolsLayer(launch.cppTools, cwd);
  const others = [launch.folders ?? []]
    .flat()
    .map((name) => ({ path: resolve(cwd, optionalText(name, "folders") ?? ".") }));
  const folders = [...options.folders, ...others].map((folder) => ({ ...folder, cppTools }));
  const workspace = new Workspace({ ...options, folders });
  for (const [path, text] of buffers) workspace.setBuffer(path, text);

  const { seed } = launch;
  if (seed !== undefined && !(typeof seed === "number" && Number.isSafeInteger(seed) && seed >= 0))
    throw new InputError("`seed` must be a whole number");
  const scenario = optionalText(launch.scenario, "scenario");
  const modules = [launch.module ?? []].flat().map((name) => pathOf(optionalText(name, "module") ?? ""));
  const subject = (): Pick<SimulationChoice, "files" | "scenario"> => {
    if (program.endsWith(".py") || (modules.length > 0 && !isOnDisk(program)))
      return { files: modules.length > 0 ? modules : [moduleOf(workspace, program)], scenario: program };
    if (scenario !== undefined)
      return { files: [program], scenario: scenario === GENERATED ? undefined : pathOf(scenario) };
    return { files: [program], scenario: kindOf(program) && scenarioBeside(workspace, program) };
  };
  return prepareSimulation(workspace, { ...subject(), runtime: optionalText(launch.runtime, "runtime"), seed });
}

function moduleOf(workspace: Workspace, scenario: string): string {
  if (!workspace.documents.exists(scenario)) throw new FileError(scenario, "does not exist");
  const source = moduleFor(workspace, scenario);
  if (source) return source;
  throw new FileError(
    scenario,
    "imports no C module of this workspace; name its C file as `module` in a launch configuration",
  );
}

function optionalText(value: unknown, key: string): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  throw new InputError(`\`${key}\` must be a string`);
}
