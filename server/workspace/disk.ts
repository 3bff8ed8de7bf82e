import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { compareNames, messageOf } from "../../runtime/report";
import { type DecodedText, decode, encode } from "./encoding";
import { FileError, InputError } from "./problems";

/** Well above the largest extension sources, and above SQLite's amalgamation. */
const MAX_FILE_MEGABYTES = 16;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  ELOOP: "its symbolic links form a loop",
};

export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}

export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** With symbolic links followed; a path that does not exist stays as it is. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch {
    return path;
  }
}

export function entriesOf(folder: string): fs.Dirent[] {
  return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareNames(a.name, b.name));
}

/** Throws an `InputError` that gives the cause alone; the caller names the file. */
export function readText(path: string, maxMegabytes: number = MAX_FILE_MEGABYTES): DecodedText {
  try {
    const stats = fs.statSync(path);
    if (!stats.isFile()) throw new InputError(stats.isDirectory() ? "it is a folder" : "it is not a regular file");
    if (stats.size > maxMegabytes * 2 ** 20) throw new InputError(`it is larger than the limit of ${maxMegabytes} MB`);
    return decode(fs.readFileSync(path));
  } catch (error) {
    throw new InputError(causeOf(error));
  }
}

export async function readStream(stream: AsyncIterable<Buffer>): Promise<DecodedText> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_FILE_MEGABYTES * 2 ** 20)
      throw new InputError(`it is larger than the limit of ${MAX_FILE_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

export interface FileChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/**
 * Replaces each file in one step, keeping its encoding, mode, owner and the links to it. All are written out before
 * any is replaced, so that a fix which spans files is not left half made.
 */
export function replaceFiles(changes: readonly FileChange[]): void {
  const staged = changes.map((change) => {
    const target = realPath(change.path);
    return { change, target, temporary: temporaryFor(target) };
  });
  const forEach = (step: (file: (typeof staged)[number]) => void): void => {
    for (const file of staged) {
      try {
        step(file);
      } catch (error) {
        throw new FileError(file.change.path, `cannot be fixed: ${causeOf(error)}`);
      }
    }
  };
  try {
    forEach(({ change, target, temporary }) => stage(change, target, temporary));
    forEach(({ target, temporary }) => fs.renameSync(temporary, target));
  } finally {
    for (const { temporary } of staged) fs.rmSync(temporary, { force: true });
  }
}

/** Creates or replaces a file of Portwright's own, in one step. */
export function writeText(path: string, text: string): void {
  const target = realPath(path);
  const temporary = temporaryFor(target);
  try {
    fs.writeFileSync(temporary, text, { flush: true });
    fs.renameSync(temporary, target);
  } catch (error) {
    if (isFile(temporary)) fs.rmSync(temporary);
    throw new FileError(path, `cannot be written: ${causeOf(error)}`);
  }
}

function temporaryFor(target: string): string {
  return join(dirname(target), `.${basename(target)}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
}

function stage(change: FileChange, target: string, temporary: string): void {
  const { text, encoding } = readText(target);
  if (text !== change.before) throw new InputError("it changed while it was being checked");
  const { mode, uid, gid } = fs.statSync(target);
  if (!(mode & 0o222)) throw new InputError("it is read-only");
  fs.accessSync(target, fs.constants.W_OK);
  const bytes = encode(change.after, encoding);
  const descriptor = fs.openSync(temporary, "wx", 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    try {
      fs.fchownSync(descriptor, uid, gid);
    } catch {
      // Only a privileged user can give a file away; anyone else becomes its owner, as with any editor.
    }
    fs.fchmodSync(descriptor, mode & 0o7777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
