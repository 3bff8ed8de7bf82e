// File descriptors, for the files that a run keeps in its memory.
import { Unsupported } from "../machine";
import { allocate } from "./allocator";
import { EBADF } from "./errno";
import {
  contentOf,
  Descriptors,
  descriptorFor,
  descriptorStream,
  newFile,
  prepare,
  STANDARD_STREAMS,
  Stream,
  streamOf,
} from "./files";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";

/** The flags of `open`. */
const O = { ACCESS: 3, CREAT: 0o100, EXCL: 0o200, TRUNC: 0o1000, APPEND: 0o2000 } as const;
const NEWLINE = 10;

/** A function whose first argument is a descriptor. */
function onDescriptor(body: (libc: Libc, stream: Stream, ...rest: number[]) => number): LibcFunction {
  return (libc, { name, arguments: values }) => {
    const [descriptor = 0, ...rest] = values.map(Number);
    if (STANDARD_STREAMS[descriptor]) throw new Unsupported(`\`${name}\` on a standard stream is not modelled.`);
    const stream = descriptorStream(libc, descriptor);
    return stream ? body(libc, stream, ...rest) : libc.fail(EBADF, name === "fdopen" ? 0 : -1);
  };
}

const open = plain((libc, address, flags) => {
  const path = libc.text(address);
  const creates = flags & O.CREAT && (flags & (O.TRUNC | O.EXCL) || !contentOf(libc, path));
  const content = prepare(libc, path, creates ? (flags & O.EXCL ? "wx" : "w") : "r");
  if (typeof content === "number") return libc.fail(content, -1);
  if (flags & O.TRUNC) content.length = 0;
  const access = ["r", flags & O.APPEND ? "a" : "w", flags & O.APPEND ? "a+" : "r+"][flags & O.ACCESS] ?? "";
  return descriptorFor(libc, new Stream(libc, content, access));
});

const getdelim = (libc: Libc, line: number, capacity: number, separator: number, file: number): number => {
  const { memory } = libc;
  const bytes = streamOf(libc, file).read(Number.POSITIVE_INFINITY, separator);
  const old = memory.readPointer(line);
  if (old === 0 || memory.readInt(capacity, 8, true) <= bytes.length) {
    if (old !== 0) memory.free(old);
    memory.writePointer(line, allocate(libc, "malloc", "getline", bytes.length + 1, false));
    memory.writeInt(capacity, 8, bytes.length + 1);
  }
  libc.writeString(memory.readPointer(line), bytes);
  return bytes.length || -1;
};

export const DESCRIPTOR_FUNCTIONS: FunctionTable = {
  open,
  open64: open,
  close: onDescriptor((libc, stream) => {
    new Descriptors(libc).close(descriptorFor(libc, stream));
    return 0;
  }),
  read: onDescriptor((libc, stream, address, length) => {
    stream.clearFlags();
    const bytes = stream.read(length);
    if (bytes.length > 0) libc.memory.writeBytes(address, bytes);
    return stream.failed ? -1 : bytes.length;
  }),
  lseek: onDescriptor((_, stream, offset, whence) => (stream.seek(offset, whence) < 0 ? -1 : stream.position)),
  fdopen: onDescriptor(newFile),
  getdelim: plain(getdelim),
  getline: plain((libc, line, capacity, file) => getdelim(libc, line, capacity, NEWLINE, file)),
};
