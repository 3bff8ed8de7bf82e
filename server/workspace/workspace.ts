import { basename } from "node:path";
import type { Check } from "./check";
import { CPP_PROPERTIES } from "./cpp-tools";
import { listSources } from "./discovery";
import { isFile, isFolder } from "./disk";
import { Documents } from "./documents";
import { Environment, type FileContext, type WorkspaceOptions } from "./environment";
import { ExtensionGraph, Outlines } from "./extensions";
import { isOnDisk, kindOf } from "./paths";
import { Planner, type PlannerServices } from "./planner";
import type { Notice } from "./problems";
import type { Project } from "./project";
import { type Request, type SelectOptions, selectFiles } from "./selection";
import { UnitCache } from "./units";

/** A change to one of these can alter how any file is read. */
const CONFIGURATION_FILES = [
  "portwright.toml",
  "pyproject.toml",
  "setup.py",
  "compile_commands.json",
  CPP_PROPERTIES,
  ".gitignore",
];

/** What another thread needs to see the same files. */
export interface Snapshot {
  readonly options: WorkspaceOptions;
  readonly buffers: ReadonlyMap<string, string>;
}

/** The user's files, settings and unsaved buffers, with all that is remembered about them between checks. */
export class Workspace {
  readonly documents = new Documents();
  readonly #outlines = new Outlines(this.documents);
  readonly #units = new UnitCache();
  readonly #graphs = new Map<Project, ExtensionGraph>();
  /** Files that were asked for, which count even where a listing leaves them out. */
  readonly #requested = new Set<string>();
  #environment: Environment;

  constructor(options: WorkspaceOptions) {
    this.#environment = new Environment(options, this.documents);
  }

  static from({ options, buffers }: Snapshot): Workspace {
    const workspace = new Workspace(options);
    for (const [path, text] of buffers) workspace.setBuffer(path, text);
    return workspace;
  }

  get snapshot(): Snapshot {
    return { options: this.options, buffers: this.documents.buffers };
  }

  get options(): WorkspaceOptions {
    return this.#environment.options;
  }

  /** Reads settings and folders afresh. */
  reset(options: WorkspaceOptions = this.options): void {
    this.#environment = new Environment(options, this.documents);
    this.#graphs.clear();
  }

  /** Like the next two, it returns true if the change may alter checks that never read this file. */
  setBuffer(path: string, text: string): boolean {
    const isNew = isOnDisk(path) && !this.documents.exists(path);
    this.documents.buffers.set(path, text);
    return this.#changed(path, isNew);
  }

  closeBuffer(path: string): boolean {
    this.documents.buffers.delete(path);
    this.#requested.delete(path);
    return this.#changed(path, isOnDisk(path) && !isFile(path));
  }

  /** A file that was there before has new contents on disk. */
  fileChanged(path: string): boolean {
    return this.#changed(path, CONFIGURATION_FILES.includes(basename(path)));
  }

  /** Whether what happens to a file on disk can alter a result. */
  concerns(path: string): boolean {
    if (CONFIGURATION_FILES.includes(basename(path))) return true;
    const kind = kindOf(path);
    return kind === "source" || kind === "header" || this.documents.hasRead(path);
  }

  /** Whether a folder that came or went holds, or held, such files. */
  concernsFolder(path: string): boolean {
    return isFolder(path) ? listSources(path, { searching: true }).files.length > 0 : this.documents.hasReadIn(path);
  }

  contextOf(path: string): FileContext {
    return this.#environment.contextOf(path);
  }

  /** The files that some files and folders stand for. */
  select(paths: readonly string[], options?: SelectOptions): { requests: Request[]; notices: Notice[] } {
    return selectFiles(this.#environment, paths, options);
  }

  /** One check for each extension that the requests touch. Each is made when it is asked for. */
  checks(requests: readonly Request[], notify: (notice: Notice) => void): Generator<Check> {
    return this.planner(requests, notify).checks(requests);
  }

  planner(requests: readonly Request[], notify: (notice: Notice) => void): Planner {
    const environment = this.#environment;
    for (const { path } of requests) this.#requested.add(path);
    const services: PlannerServices = {
      environment,
      graphOf: (path) => this.#graphOf(path),
      isCpp: (path) => this.#outlines.of(path).isCpp,
      unitOf: (path) => this.#units.get(environment, path),
      retain: (units) => this.#units.trim(units),
    };
    return new Planner(services, notify);
  }

  isIncluded(path: string): boolean {
    return this.#graphOf(path).includersOf(path).length > 0;
  }

  /** The C files of the module that a file is part of, the one that defines the module first. */
  moduleFilesOf(path: string): string[] {
    if (kindOf(path) === "snippet") return [path];
    this.#requested.add(path);
    const graph = this.#graphOf(path);
    const files = graph.extensionOf(graph.mains.has(path) ? path : (graph.includersOf(path)[0] ?? path));
    return files.sort((a, b) => Number(graph.definesModule(b)) - Number(graph.definesModule(a)));
  }

  #graphOf(path: string): ExtensionGraph {
    const { project } = this.contextOf(path);
    let graph = this.#graphs.get(project);
    if (!graph?.has(path)) {
      const extra = [...this.#requested].filter((file) => this.contextOf(file).project === project);
      graph = new ExtensionGraph(project, [path, ...extra], this.#environment, this.#outlines);
      this.#graphs.set(project, graph);
    }
    return graph;
  }

  #changed(path: string, resets: boolean): boolean {
    if (resets) this.reset();
    const stale = [...this.#graphs].filter(([, graph]) => graph.isStaleFor(path));
    for (const [project] of stale) this.#graphs.delete(project);
    return resets || stale.length > 0;
  }
}
