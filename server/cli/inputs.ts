import { resolve } from "node:path";
import {
  commandLineOptions,
  type Encoding,
  FileError,
  InputError,
  isFolder,
  readLayer,
  readStream,
  SETTING_KEYS,
  STANDARD_INPUT,
  Workspace,
} from "../workspace";
import type { Terminal } from "./terminal";

/** The flags that are also settings, under the settings' names. */
export type SettingFlags = Readonly<Record<string, unknown>>;

const SHORT_FLAGS: Readonly<Record<string, string>> = { include: "-I", define: "-D" };

export interface Inputs {
  readonly workspace: Workspace;
  /** Absolute, or the name of standard input. */
  readonly paths: readonly string[];
  /** How standard input was encoded, if it was read. */
  readonly inputEncoding: Encoding | undefined;
}

export async function openInputs(terminal: Terminal, names: readonly string[], flags: SettingFlags): Promise<Inputs> {
  const { cwd, stdin } = terminal.host;
  const { layer, problems } = readLayer(Object.fromEntries(SETTING_KEYS.map((key) => [key, flags[key]])), cwd);
  const [problem] = problems;
  if (problem) throw new InputError(`${SHORT_FLAGS[problem.key] ?? `--${problem.key}`}: ${problem.message}`);
  // A compiler passes over an include folder that does not exist, and so must a script that serves both.
  for (const file of layer.include?.filter((folder) => !isFolder(folder)) ?? []) {
    terminal.notice({ level: "warning", file, message: "is given with -I, but is not a folder" });
  }
  const missing = layer.path?.find((folder) => !isFolder(folder));
  if (missing) throw new FileError(missing, "is given with --path, but is not a folder");

  const paths = [...new Set(names.map((name) => (name === "-" ? STANDARD_INPUT : resolve(cwd, name))))];
  const workspace = new Workspace(commandLineOptions(paths, cwd, layer));
  if (!paths.includes(STANDARD_INPUT)) return { workspace, paths, inputEncoding: undefined };
  try {
    const { text, encoding } = await readStream(stdin());
    workspace.setBuffer(STANDARD_INPUT, text);
    return { workspace, paths, inputEncoding: encoding };
  } catch (error) {
    throw error instanceof InputError ? new FileError(STANDARD_INPUT, `cannot be read: ${error.message}`) : error;
  }
}
