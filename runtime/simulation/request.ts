import type { Configuration, RuntimeName } from "../api/configuration";
import type { IncludeResolver, SourceText } from "../c";
import type { Limits } from "../machine";

export interface SimulationRequest {
  /** The C files of one module, or one snippet. */
  readonly sources: readonly SourceText[];
  /** Read the source as a snippet, and run its top-level statements. */
  readonly snippet?: boolean;
  /** Without one, a module is only imported. */
  readonly scenario?: SourceText;
  readonly configuration: Configuration;
  readonly includes?: IncludeResolver;
  /** For a build that compiles its files with different flags: each one's own macros and headers. */
  readonly flagsOf?: (path: string) => Pick<Configuration, "defines"> & { readonly includes: IncludeResolver };
  /** Python source for `import`, by a path relative to the `--path` folders: `pkg/__init__.py`. */
  readonly pythonSource?: (relativePath: string) => SourceText | undefined;
  /** The default is `cpython`. `free-threaded` takes 3.14t unless the configuration names a `t` version. */
  readonly runtime?: RuntimeName;
  readonly seed?: number;
  readonly limits?: Partial<Limits>;
  /** Called as the run prints. */
  readonly onOutput?: (stream: "stdout" | "stderr", text: string) => void;
}
