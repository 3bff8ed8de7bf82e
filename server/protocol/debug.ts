/** The `type` of a launch configuration. */
export const DEBUG_TYPE = "portwright";

/** The settings that a launch configuration may hold under the same names. The editor's own fill in the rest. */
export const LAUNCH_SETTINGS = ["python", "abi", "include", "define", "compileCommands", "path"] as const;

/** What a client sends is the user's own JSON, so the adapter checks each value. */
export interface LaunchArguments {
  /** A C file, a worksheet or a scenario. */
  readonly program?: unknown;
  /** For a C file: the script to run, or `generated`. The default is the one beside it, if there is one. */
  readonly scenario?: unknown;
  /** For a scenario: the module's C file or files, if its name and imports do not say. */
  readonly module?: unknown;
  readonly runtime?: unknown;
  readonly seed?: unknown;
  readonly stopOnEntry?: unknown;
  readonly noDebug?: unknown;
  /** The workspace folder, from which relative paths start. */
  readonly cwd?: unknown;
  /** The C/C++ extension's `includePath`, `defines` and `forcedInclude`, which checking reads too. */
  readonly cppTools?: unknown;
  /** All the folders of the workspace, whose headers may be read. */
  readonly folders?: unknown;
  /** The text of documents that are not saved, by path or else by URI. */
  readonly buffers?: Readonly<Record<string, string>>;
}
