// Files that a run writes and reads back. They live in its memory: the real disk is neither read nor written.
import { type Address, Fault, Unsupported } from "../machine";
import { EBADF, EEXIST, EINVAL, ENOENT } from "./errno";
import { type FunctionTable, fromBytes, type Libc, plain } from "./library";

const FILE_BYTES = 216;
const EOF = -1;
const NEWLINE = 10;
/** Folders that are sure to be there, with those that a scenario's `tempfile` names. */
const WRITABLE = /^(\/tmp\/([^/]*tmpdir\d{8}[^/]*\/)?)?[^/]+$/;
/** A path in a folder that the run made, or one whose name says that it is a test of a missing file. */
const SURELY_ABSENT = /tmpdir\d{8}|no.?such|non.?exist|not.?exist|^$/i;

export class Stream {
  position = 0;
  atEnd = false;
  failed = false;

  constructor(
    private readonly libc: Libc,
    readonly content: number[],
    private readonly mode: string,
  ) {}

  #allows(modes: RegExp): boolean {
    if (modes.test(this.mode)) return true;
    this.failed = true;
    return this.libc.fail(EBADF, false);
  }

  read(length: number, until?: number): Uint8Array {
    if (!this.#allows(/[r+]/)) return new Uint8Array();
    const stop = until === undefined ? -1 : this.content.indexOf(until, this.position);
    const wanted = stop < 0 ? length : Math.min(length, stop + 1 - this.position);
    const bytes = Uint8Array.from(this.content.slice(this.position, this.position + wanted));
    this.libc.machine.charge(bytes.length);
    this.position += bytes.length;
    this.atEnd ||= bytes.length < wanted;
    return bytes;
  }

  write(bytes: Uint8Array): number {
    if (!this.#allows(/[wa+]/)) return 0;
    if (this.mode.startsWith("a")) this.position = this.content.length;
    this.libc.machine.charge(16 * (Math.max(this.position - this.content.length, 0) + bytes.length));
    if (this.position > 2 ** 25) throw new Unsupported("A file of more than 32 MiB is not modelled.");
    while (this.content.length < this.position) this.content.push(0);
    for (const byte of bytes) this.content[this.position++] = byte;
    return bytes.length;
  }

  clearFlags(): void {
    this.atEnd = false;
    this.failed = false;
  }

  seek(offset: number, whence: number): number {
    const origin = [0, this.position, this.content.length][whence];
    if (origin === undefined || origin + offset < 0) return this.libc.fail(EINVAL, -1);
    this.position = origin + offset;
    this.atEnd = false;
    return 0;
  }
}

class Disk {
  /** Null for a file that the run has removed. */
  readonly files = new Map<string, number[] | null>();
  readonly streams = new Map<Address, Stream>();
  readonly descriptors = new Map<number, Stream>();
  opened = 0;
}

function normal(path: string): string {
  return path.replace(/^(\.\/)+/, "");
}

export function contentOf(libc: Libc, path: string): number[] | null {
  const content = libc.part(Disk).files.get(normal(path));
  if (content === undefined && SURELY_ABSENT.test(path)) return null;
  if (content === undefined)
    throw new Unsupported(`The file \`${path}\`, which this run did not write, is not modelled.`);
  return content;
}

export function writtenContent(libc: Libc, path: string): Uint8Array | undefined {
  const content = libc.part(Disk).files.get(normal(path));
  return content ? Uint8Array.from(content) : undefined;
}

export function newFile(libc: Libc, stream: Stream): Address {
  const disk = libc.part(Disk);
  const file = libc.storage(`\`FILE\` number ${++disk.opened}`, FILE_BYTES);
  disk.streams.set(file, stream);
  return file;
}

/** The file's bytes, or an `errno`. */
export function prepare(libc: Libc, path: string, mode: string): number[] | number {
  if (!/^[rwa]/.test(mode)) return EINVAL;
  const { files } = libc.part(Disk);
  const replaces = mode.startsWith("w") && !mode.includes("x") && WRITABLE.test(normal(path));
  const existing = replaces ? files.get(normal(path)) : contentOf(libc, path);
  if (!existing && (mode.startsWith("r") || (SURELY_ABSENT.test(path) && !WRITABLE.test(normal(path))))) return ENOENT;
  if (existing && mode.includes("x")) return EEXIST;
  const content = existing ?? [];
  if (replaces) content.length = 0;
  files.set(normal(path), content);
  return content;
}

function open(libc: Libc, path: string, mode: string): Address {
  const content = prepare(libc, path, mode);
  if (typeof content === "number") return libc.fail(content, 0);
  const file = newFile(libc, new Stream(libc, content, mode));
  if (mode.startsWith("a") && !mode.includes("+")) streamOf(libc, file).seek(0, 2);
  return file;
}

export function descriptorStream(libc: Libc, descriptor: number): Stream | undefined {
  return libc.part(Disk).descriptors.get(descriptor);
}

/** A stream gets the lowest free descriptor, the first time that one is asked for. */
export function descriptorFor(libc: Libc, stream: Stream): number {
  const { descriptors } = libc.part(Disk);
  let descriptor = [...descriptors].find(([, each]) => each === stream)?.[0] ?? STANDARD_STREAMS.length;
  while ((descriptors.get(descriptor) ?? stream) !== stream) descriptor++;
  descriptors.set(descriptor, stream);
  return descriptor;
}

/** Files as Python's `open` sees them. A negative result is an `errno`, negated. */
export class Descriptors {
  constructor(private readonly libc: Libc) {}

  open(path: string, mode: string): number {
    const content = prepare(this.libc, fromBytes(new TextEncoder().encode(path)), mode);
    if (typeof content === "number") return -content;
    return descriptorFor(this.libc, new Stream(this.libc, content, mode));
  }

  #stream(descriptor: number): Stream {
    const stream = descriptorStream(this.libc, descriptor);
    if (!stream) throw new Unsupported(`The file descriptor ${descriptor} is not modelled.`);
    return stream;
  }

  read(descriptor: number, length: number, until?: number): Uint8Array {
    return this.#stream(descriptor).read(length, until);
  }

  write(descriptor: number, bytes: Uint8Array): void {
    this.#stream(descriptor).write(bytes);
  }

  seek(descriptor: number, offset: number, whence: number): number {
    const stream = this.#stream(descriptor);
    return stream.seek(offset, whence) < 0 ? -EINVAL : stream.position;
  }

  close(descriptor: number): void {
    this.libc.part(Disk).descriptors.delete(descriptor);
  }
}

/** The standard streams behave as pipes, which cannot be synchronised. */
function synchronise(libc: Libc, descriptor: number): number {
  return descriptorStream(libc, descriptor) ? 0 : libc.fail(STANDARD_STREAMS[descriptor] ? EINVAL : EBADF, -1);
}

/** False if the file is already gone. */
export function removePath(libc: Libc, path: string): boolean {
  const existed = contentOf(libc, path) !== null;
  libc.part(Disk).files.set(normal(path), null);
  return existed;
}

export function openStream(libc: Libc, file: Address): Stream | undefined {
  return libc.part(Disk).streams.get(file);
}

export function streamOf(libc: Libc, file: Address): Stream {
  const stream = openStream(libc, file);
  if (stream) return stream;
  if (STANDARD_STREAMS.some((name) => standardFile(libc, name) === file)) {
    throw new Unsupported("Reading, moving in or closing a standard stream is not modelled.");
  }
  throw new Fault("invalid-memory-access", "The `FILE *` is not an open stream.");
}

/** By file descriptor. */
export const STANDARD_STREAMS = ["stdin", "stdout", "stderr"] as const;

export function standardFile(libc: Libc, name: (typeof STANDARD_STREAMS)[number]): Address {
  return libc.storage(`the \`FILE\` of \`${name}\``, FILE_BYTES);
}

const fopen = plain((libc, path, mode) => open(libc, libc.text(path), libc.text(mode)));
const fgetc = plain((libc, file) => streamOf(libc, file).read(1)[0] ?? EOF);
const fseek = plain((libc, file, offset, whence) => streamOf(libc, file).seek(offset, whence));
const ftell = plain((libc, file) => streamOf(libc, file).position);
const remove = plain((libc, path) => (removePath(libc, libc.text(path)) ? 0 : libc.fail(ENOENT, -1)));

export const FILE_FUNCTIONS: FunctionTable = {
  fopen,
  fopen64: fopen,
  tmpfile: (libc) => newFile(libc, new Stream(libc, [], "w+")),
  fclose: plain((libc, file) => {
    const { streams, descriptors } = libc.part(Disk);
    descriptors.delete(descriptorFor(libc, streamOf(libc, file)));
    streams.delete(file);
    return 0;
  }),
  fread: plain((libc, address, size, count, file) => {
    const bytes = streamOf(libc, file).read(size * count);
    if (bytes.length === 0) return 0;
    libc.memory.writeBytes(address, bytes);
    return Math.floor(bytes.length / size);
  }),
  fgets: plain((libc, address, size, file) => {
    const bytes = streamOf(libc, file).read(Math.max(size - 1, 0), NEWLINE);
    if (bytes.length === 0 && size !== 1) return 0;
    libc.writeString(address, bytes);
    return address;
  }),
  fgetc,
  getc: fgetc,
  ungetc: plain((libc, byte, file) => {
    const stream = streamOf(libc, file);
    if (byte === EOF) return EOF;
    if (stream.content[stream.position - 1] !== (byte & 255))
      throw new Unsupported("`ungetc` of another byte than the last one read is not modelled.");
    stream.seek(-1, 1);
    return byte & 255;
  }),
  fgetpos: plain((libc, file, saved) => void libc.memory.writeInt(saved, 8, streamOf(libc, file).position)),
  fsetpos: plain((libc, file, saved) => streamOf(libc, file).seek(libc.memory.readInt(saved, 8, true), 0)),
  rename: plain((libc, from, to) => {
    const content = contentOf(libc, libc.text(from));
    if (!content) return libc.fail(ENOENT, -1);
    libc
      .part(Disk)
      .files.set(normal(libc.text(from)), null)
      .set(normal(libc.text(to)), content);
    return 0;
  }),
  fseek,
  fseeko: fseek,
  ftell,
  ftello: ftell,
  rewind: plain((libc, file) => {
    streamOf(libc, file).clearFlags();
    return streamOf(libc, file).seek(0, 0);
  }),
  feof: plain((libc, file) => Number(streamOf(libc, file).atEnd)),
  remove,
  unlink: remove,
  fsync: plain(synchronise),
  fdatasync: plain(synchronise),
};
