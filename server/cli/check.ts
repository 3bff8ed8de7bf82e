import { join, resolve } from "node:path";
import { compareNames, plural, SourceFile } from "../../runtime/report";
import {
  type AppliedFix,
  Baseline,
  digestAll,
  encode,
  type FileChange,
  type FileCoverage,
  FileError,
  type FixListing,
  type FixPolicy,
  groupBy,
  InputError,
  isOnDisk,
  type MissingHeader,
  type Notice,
  placeKey,
  type Request,
  readText,
  replaceFiles,
  STANDARD_INPUT,
  settle,
  type Workspace,
} from "../workspace";
import { againstBaseline } from "./baseline";
import { github } from "./formats/github";
import { checkJson } from "./formats/json";
import { writePatch } from "./formats/patch";
import { sarif } from "./formats/sarif";
import { checkSummary, findingsText } from "./formats/text";
import { openInputs, type SettingFlags } from "./inputs";
import { type Diagnosis, failsTheRun, type Report } from "./report";
import { uninterrupted } from "./signals";
import { type Colours, Exit, type ExitCode, type Terminal } from "./terminal";

export const CHECK_FORMATS = {
  text: (report: Report, colours: Colours) => findingsText(report, colours) + checkSummary(report, colours),
  json: checkJson,
  sarif,
  github,
} as const;

export interface CheckFlags extends SettingFlags {
  readonly format: keyof typeof CHECK_FORMATS;
  readonly listFixes: FixListing;
  readonly jobs?: number;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  readonly forceExclude?: boolean;
  readonly fix?: boolean;
  readonly unsafeFixes?: boolean;
  readonly diff?: boolean;
}

const MAX_HEADERS_NAMED = 6;
const BAR_WIDTH = 24;

export async function check(terminal: Terminal, names: readonly string[], flags: CheckFlags): Promise<ExitCode> {
  if (flags.diff && flags.format !== "text")
    throw new InputError(`--diff prints a patch, so it cannot go with --format ${flags.format}`);
  if (flags.fix && names.includes("-") && names.length > 1)
    throw new InputError("--fix takes standard input or files, not both");
  if (flags.unsafeFixes && !flags.fix && !flags.diff)
    terminal.say("warning", "--unsafe-fixes changes nothing without --fix or --diff");
  const update = flags.updateBaseline === true;
  if (update && flags.baseline === undefined) throw new InputError("--update-baseline needs --baseline FILE");
  if (update && flags.diff) throw new InputError("--diff writes nothing, so it cannot go with --update-baseline");
  const baseline =
    flags.baseline === undefined
      ? undefined
      : Baseline.read(resolve(terminal.host.cwd, flags.baseline), { mayBeMissing: update });
  const { workspace, paths, inputEncoding } = await openInputs(terminal, names.length > 0 ? names : ["."], flags);
  const session = new CheckSession(terminal, workspace, workspace.select(paths, { forceExclude: flags.forceExclude }));
  if (session.hasBadSettings()) return Exit.badInput;

  const policy = { unsafe: flags.unsafeFixes === true, named: flags.select !== undefined };
  if (flags.fix && !flags.diff) await session.fix(policy, { write: true });
  const everything = await session.report(listingOf(flags), flags.jobs);
  const report = baseline ? againstBaseline(terminal, workspace, everything, baseline, update) : everything;
  if (flags.diff) {
    for (const change of await session.fix(policy, { write: false })) {
      const encoding = (!isOnDisk(change.path) && inputEncoding) || readText(change.path).encoding;
      writePatch(terminal.out, terminal.show(change.path), change, encoding);
    }
  } else if (report.files.length > 0 || !session.failed) {
    // With standard input there is no file to replace, so the fixed text takes standard output, as in a filter.
    const filtering = flags.fix && inputEncoding;
    if (filtering) terminal.out.write(encode(workspace.documents.read(STANDARD_INPUT), inputEncoding));
    const channel = filtering ? terminal.err : terminal.out;
    const show = flags.format === "github" || flags.format === "sarif" ? terminal.showInRepository : terminal.show;
    channel.write(CHECK_FORMATS[flags.format]({ ...report, show }, channel.colours));
  }
  if (session.failed) return Exit.badInput;
  return failsTheRun(report.diagnoses) ? Exit.findings : Exit.clean;
}

function listingOf({ listFixes, format, diff, select, updateBaseline }: CheckFlags): FixListing {
  // A patch, an annotation and a baseline show none.
  if (diff || updateBaseline || format === "github") return "none";
  return listFixes === "auto" && select !== undefined ? "all" : listFixes;
}

class CheckSession {
  failed = false;
  readonly #requests: readonly Request[];
  readonly #said = new Map<string, Notice>();

  constructor(
    private readonly terminal: Terminal,
    private readonly workspace: Workspace,
    { requests, notices }: { readonly requests: readonly Request[]; readonly notices: readonly Notice[] },
  ) {
    this.#requests = requests;
    notices.forEach(this.#notify);
  }

  /** A check under settings other than the ones meant would mislead, and its fixes could do harm. */
  hasBadSettings(): boolean {
    const notices = this.#requests.flatMap(({ path }) => this.workspace.contextOf(path).notices);
    notices.forEach(this.#notify);
    return notices.some(({ level }) => level === "failure");
  }

  async report(listing: FixListing, threads: number | undefined): Promise<Report> {
    const progress = this.#progress("Checking");
    const digests = await digestAll(this.workspace, this.#requests, {
      listing,
      threads,
      entry: join(this.terminal.host.dist, "cli.js"),
      notify: this.#notify,
      onProgress: progress,
    });
    this.terminal.progress(undefined);
    const diagnoses: Diagnosis[] = [];
    const reported = new Set<string>();
    const coverage = new Map<string, FileCoverage>();
    const sources = new Map<string, SourceFile>();
    for (const digest of digests) {
      const fresh = digest.diagnoses.filter(({ finding }) => !reported.has(placeKey(finding)));
      for (const diagnosis of fresh) {
        diagnoses.push(diagnosis);
        reported.add(placeKey(diagnosis.finding));
      }
      for (const file of digest.coverage) {
        if (checkedIn(file) > checkedIn(coverage.get(file.file))) coverage.set(file.file, file);
      }
      for (const [path, text] of digest.texts) sources.set(path, new SourceFile(path, text));
      digest.notices.forEach(this.#notify);
    }
    const files = [...coverage.values()].sort((a, b) => compareNames(a.file, b.file));
    for (const { file, skipped } of files) {
      for (const { function: name, line, reason } of skipped) {
        this.#notify({ level: "note", file, line, message: `\`${name}\` was not checked: ${reason}` });
      }
    }
    this.#mentionHeaders(digests.flatMap(({ missing }) => missing));
    const sorted = diagnoses.sort(
      ({ finding: a }, { finding: b }) => compareNames(a.file, b.file) || a.line - b.line || a.column - b.column,
    );
    return {
      diagnoses: sorted,
      files,
      source: (path) => sources.get(path),
      show: this.terminal.show,
      notices: [...this.#said.values()],
    };
  }

  /** Each extension is fixed on top of the ones before it, since they may share a header. */
  async fix(policy: FixPolicy, { write }: { readonly write: boolean }): Promise<FileChange[]> {
    const changes = new Map<string, FileChange>();
    const made: AppliedFix[] = [];
    const progress = this.#progress("Fixing");
    for (const check of this.workspace.checks(this.#requests, this.#notify)) {
      const { texts, applied, settled } = settle(check, policy);
      progress(check.shown);
      const own = [...texts].map(([path, after]) => ({ path, before: check.textOf(path), after }));
      if (write && !(await this.#write(own.filter(({ path }) => isOnDisk(path))))) continue;
      for (const change of own) {
        if (write && isOnDisk(change.path)) this.workspace.fileChanged(change.path);
        else this.workspace.setBuffer(change.path, change.after);
        changes.set(change.path, { ...change, before: changes.get(change.path)?.before ?? change.before });
      }
      made.push(...applied);
      const file = own[0]?.path;
      if (!settled && file)
        this.#notify({ level: "warning", file, message: "the fixes have not settled; run them again" });
    }
    this.terminal.progress(undefined);
    for (const { advice, findings } of made) {
      if (advice && findings[0]) this.#notify({ level: "note", file: findings[0].file, message: advice });
    }
    const count = plural(made.flatMap(({ findings }) => findings).length, "finding");
    const none = policy.unsafe ? "No fix applies." : "No safe fix applies.";
    this.terminal.err.line(
      made.length > 0 ? `${write ? "Fixed" : "Would fix"} ${count} in ${plural(changes.size, "file")}.` : none,
    );
    return [...changes.values()];
  }

  async #write(changes: readonly FileChange[]): Promise<boolean> {
    try {
      await uninterrupted(() => replaceFiles(changes));
      return true;
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.#notify({ level: "failure", file: error.file, message: error.message });
      return false;
    }
  }

  /** Draws a bar, and returns what moves it on by some files. */
  #progress(verb: string): (done: Iterable<string>) => void {
    const left = new Set(this.#requests.map(({ path }) => path));
    const total = left.size;
    const advance = (done: Iterable<string>): void => {
      for (const path of done) left.delete(path);
      const filled = Math.round((BAR_WIDTH * (total - left.size)) / total);
      const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
      if (total > 1) this.terminal.progress(`${verb} ${bar} ${total - left.size} of ${total} files`);
    };
    if (total > 0) advance([]);
    return advance;
  }

  #mentionHeaders(missing: readonly MissingHeader[]): void {
    for (const { file, line, name } of missing.filter(({ outOfBounds }) => outOfBounds)) {
      this.#notify({
        level: "note",
        file,
        line,
        message: `${name} is outside the project, so it was not read; allow its folder with -I`,
      });
    }
    const names = [
      ...groupBy(
        missing.filter(({ outOfBounds }) => !outOfBounds),
        ({ name }) => name,
      ).keys(),
    ];
    if (names.length === 0) return;
    const more = names.length > MAX_HEADERS_NAMED ? ` and ${names.length - MAX_HEADERS_NAMED} more` : "";
    const list = names.slice(0, MAX_HEADERS_NAMED).join(", ") + more;
    this.terminal.say("note", `checked without ${list}, which could not be found; -I adds a folder to search`);
  }

  readonly #notify = (notice: Notice): void => {
    const key = [notice.file, notice.line, notice.message].join("\0");
    if (!this.#said.has(key)) this.terminal.notice(notice);
    this.#said.set(key, notice);
    this.failed ||= notice.level === "failure";
  };
}

function checkedIn(file: FileCoverage | undefined): number {
  return file ? file.functions - file.skipped.length : Number.NEGATIVE_INFINITY;
}
