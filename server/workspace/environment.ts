import { dirname } from "node:path";
import type { Configuration } from "../../runtime/api";
import { messageOf } from "../../runtime/report";
import { BuildFiles } from "./build-files";
import { remember } from "./collections";
import { CompileCommands, type CompilerFlags, findCompileCommands } from "./compile-commands";
import { readCppProperties } from "./cpp-tools";
import { projectRootOf, repositoryOf } from "./discovery";
import { realPath } from "./disk";
import type { Documents } from "./documents";
import { IncludeSearch } from "./includes";
import { isInside, isOnDisk } from "./paths";
import type { Notice } from "./problems";
import { Project } from "./project";
import { lastDefinitions, mergeLayers, type Settings, type SettingsLayer } from "./settings";
import { SettingsFiles } from "./settings-files";

/** Plain data, so that a worker can set up the same environment. */
export interface WorkspaceOptions {
  readonly folders: readonly WorkspaceFolder[];
  /** The flags, or the editor's settings for files that are in no folder. */
  readonly overrides: SettingsLayer;
  /** Where text with no file counts as being. */
  readonly home: string;
}

export interface WorkspaceFolder {
  readonly path: string;
  /** The editor's settings for this folder, in place of the workspace's. */
  readonly overrides?: SettingsLayer;
  /** What the C/C++ extension's settings say for it. */
  readonly cppTools?: CompilerFlags;
}

/** How one file is to be read. */
export interface FileContext {
  readonly project: Project;
  readonly settings: Settings;
  readonly configuration: Configuration;
  readonly includes: IncludeSearch;
  /** What was wrong with the settings. */
  readonly notices: readonly Notice[];
}

/** Settings, projects and include paths as they stand. It is replaced when files come or go, or settings change. */
export class Environment {
  readonly #settingsFiles = new SettingsFiles();
  readonly #projects = new Map<string, Project>();
  readonly #databases = new Map<string, CompileCommands | Notice>();
  readonly #databasePaths = new Map<Project, string | undefined>();
  readonly #builds = new Map<Project, BuildFiles>();
  readonly #cppProperties = new Map<string, CompilerFlags | undefined>();
  readonly #contexts = new Map<string, FileContext>();
  readonly #realFolders: readonly string[];

  constructor(
    readonly options: WorkspaceOptions,
    readonly documents: Documents,
  ) {
    this.#realFolders = options.folders.map(({ path }) => realPath(path));
  }

  contextOf(path: string): FileContext {
    return remember(this.#contexts, path, () => {
      const folder = isOnDisk(path) ? dirname(path) : this.options.home;
      const containers = this.options.folders
        .filter((candidate) => isInside(candidate.path, folder))
        .sort((a, b) => a.path.length - b.path.length);
      const project = this.#projectOf(folder, boundaryOf(folder, containers));
      const { layers, notices } = this.#settingsFiles.layersFor(folder);
      const { overrides = this.options.overrides, cppTools } = containers.at(-1) ?? {};
      const properties = remember(this.#cppProperties, project.boundary, () => readCppProperties(project.boundary));
      const settings = mergeLayers([...layers, overrides]);
      const database = isOnDisk(path) ? this.#databaseOf(project, settings) : undefined;
      if (database && !(database instanceof CompileCommands)) notices.push(database);
      // Best first. A real command says all that there is to say.
      const commands = database instanceof CompileCommands ? database : undefined;
      const guesses =
        !isOnDisk(path) || commands?.has(path) ? [] : [properties, cppTools, this.#buildOf(project).flagsFor(path)];
      const flags = [commands?.flagsFor(path), ...guesses];
      const sources = [settings, ...flags];
      const defines = lastDefinitions(sources.toReversed().flatMap((source) => source?.define ?? []));
      return {
        project,
        settings,
        configuration: {
          python: settings.python,
          abi: settings.abi,
          defines,
          ...(settings.targets.includes("limited-api") && { limited: true }),
        },
        includes: new IncludeSearch(
          project,
          sources.flatMap((source) => source?.include ?? []),
          this.#realFolders,
          this.documents,
          { path, forced: flags.flatMap((source) => source?.forced ?? []) },
        ),
        notices,
      };
    });
  }

  #projectOf(folder: string, boundary: string): Project {
    const marked = projectRootOf(folder);
    const root = marked && isInside(boundary, marked) ? marked : boundary;
    return remember(this.#projects, root, () => new Project(root, boundary));
  }

  #buildOf(project: Project): BuildFiles {
    return remember(this.#builds, project, () => new BuildFiles(project));
  }

  #databaseOf(project: Project, settings: Settings): CompileCommands | Notice | undefined {
    const path =
      settings.compileCommands ?? remember(this.#databasePaths, project, () => findCompileCommands(project.root));
    if (!path) return undefined;
    return remember(this.#databases, path, () => {
      try {
        return new CompileCommands(path);
      } catch (error) {
        const level = settings.compileCommands ? "failure" : "warning";
        return { level, file: path, message: `cannot be read: ${messageOf(error)}` };
      }
    });
  }
}

/** The outermost workspace folder that holds a folder. One that was asked for through a link is its own workspace. */
function boundaryOf(folder: string, containers: readonly WorkspaceFolder[]): string {
  const real = realPath(folder);
  const holds = (outer: string | undefined): boolean =>
    outer !== undefined && (real === folder || isInside(realPath(outer), real));
  return (
    containers.map(({ path }) => path).find(holds) ??
    [repositoryOf(folder), projectRootOf(folder)].find(holds) ??
    folder
  );
}
