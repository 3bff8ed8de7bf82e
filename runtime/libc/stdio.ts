// Writing to streams, unbuffered, and formatting to and from strings.
import { type Address, Fault, type HostCall, Unsupported } from "../machine";
import { EBADF } from "./errno";
import { descriptorFor, descriptorStream, openStream, STANDARD_STREAMS, standardFile, streamOf } from "./files";
import { type FunctionTable, fromBytes, type Libc, type LibcFunction, plain } from "./library";
import { formatPrintf, writeTruncated } from "./printf";
import { scanText } from "./scanf";
import { duplicate } from "./string";
import { argumentsOf, argumentsOfList, type VariadicArguments } from "./variadic";
import { wideString, writeWide } from "./wide";

/** The address of the variable `stdin`, `stdout` or `stderr`. */
export function streamVariable(libc: Libc, name: string): Address | undefined {
  const stream = STANDARD_STREAMS.find((known) => known === name);
  if (!stream) return undefined;
  const variable = libc.storage(`\`${stream}\``, 8);
  libc.memory.writePointer(variable, standardFile(libc, stream));
  return variable;
}

function descriptorOf(libc: Libc, file: Address): number {
  const descriptor = STANDARD_STREAMS.findIndex((stream) => standardFile(libc, stream) === file);
  if (descriptor < 0) throw new Fault("invalid-memory-access", "The `FILE *` is not an open stream.");
  return descriptor;
}

function writeTo(libc: Libc, descriptor: number, bytes: Uint8Array): number {
  const stream = STANDARD_STREAMS[descriptor];
  if (stream !== "stdout" && stream !== "stderr") {
    throw new Unsupported(`Writing to file descriptor ${descriptor} is not modelled.`);
  }
  libc.machine.write(stream, bytes);
  libc.machine.charge(200);
  return bytes.length;
}

export function writeToStream(libc: Libc, file: Address, bytes: Uint8Array): number {
  return openStream(libc, file)?.write(bytes) ?? writeTo(libc, descriptorOf(libc, file), bytes);
}

function putCharacter(libc: Libc, file: Address, code: number): number {
  return writeToStream(libc, file, Uint8Array.of(code)) ? code & 255 : -1;
}

/** A function whose format is at `index`, and its `v` form, which takes a `va_list`. */
function withFormat(
  name: string,
  index: number,
  body: (libc: Libc, format: Address, source: VariadicArguments, leading: number[]) => number,
): FunctionTable {
  const form =
    (sourceOf: (libc: Libc, call: HostCall) => VariadicArguments): LibcFunction =>
    (libc, call) =>
      body(libc, Number(call.arguments[index]), sourceOf(libc, call), call.arguments.slice(0, index).map(Number));
  return {
    [name]: form((_, call) => argumentsOf(call, index + 1)),
    [`v${name}`]: form(({ machine }, call) => argumentsOfList(machine, Number(call.arguments[index + 1]))),
  };
}

function printer(
  name: string,
  index: number,
  deliver: (libc: Libc, bytes: Uint8Array, ...leading: number[]) => unknown,
): FunctionTable {
  return withFormat(name, index, (libc, format, source, leading) => {
    const bytes = formatPrintf(libc.machine, libc.string(format), source);
    deliver(libc, bytes, ...leading);
    return bytes.length;
  });
}

const fputc = plain((libc, code, file) => putCharacter(libc, file, code));
const succeed = plain((libc, file) => {
  if (!openStream(libc, file)) descriptorOf(libc, file);
  return 0;
});

export const STDIO_FUNCTIONS: FunctionTable = {
  ...printer("printf", 0, (libc, bytes) => writeTo(libc, 1, bytes)),
  ...printer("fprintf", 1, (libc, bytes, file) => writeToStream(libc, file, bytes)),
  ...printer("dprintf", 1, (libc, bytes, descriptor) => writeTo(libc, descriptor, bytes)),
  ...printer("sprintf", 1, (libc, bytes, buffer) => libc.writeString(buffer, bytes)),
  ...printer("snprintf", 2, (libc, bytes, buffer, size) => writeTruncated(libc.memory, buffer, size, bytes)),
  ...printer("asprintf", 1, (libc, bytes, result) =>
    libc.memory.writePointer(result, duplicate(libc, "asprintf", bytes)),
  ),
  ...withFormat(
    "sscanf",
    1,
    (libc, format, targets, [input = 0]) => scanText(libc, libc.text(input), libc.text(format), targets).count,
  ),
  ...withFormat("fscanf", 1, (libc, format, targets, [file = 0]) => {
    const stream = streamOf(libc, file);
    const rest = stream.read(Number.POSITIVE_INFINITY);
    const { count, consumed } = scanText(libc, fromBytes(rest), libc.text(format), targets);
    if (consumed < rest.length) stream.seek(consumed - rest.length, 1);
    return count;
  }),
  ...withFormat("swprintf", 2, (libc, format, source, [buffer = 0, size = 0]) => {
    const template = new TextEncoder().encode(String.fromCodePoint(...wideString(libc, format)));
    const codes = [...new TextDecoder().decode(formatPrintf(libc.machine, template, source))].map(
      (each) => each.codePointAt(0) ?? 0,
    );
    if (size > 0) writeWide(libc, buffer, [...codes.slice(0, size - 1), 0]);
    return codes.length < size ? codes.length : -1;
  }),
  puts: plain((libc, address) => writeTo(libc, 1, libc.string(address)) + writeTo(libc, 1, Uint8Array.of(10))),
  fputs: plain((libc, address, file) => {
    const bytes = libc.string(address);
    return writeToStream(libc, file, bytes) < bytes.length ? -1 : 1;
  }),
  putchar: plain((libc, code) => putCharacter(libc, standardFile(libc, "stdout"), code)),
  fputc,
  putc: fputc,
  fwrite: plain((libc, address, size, count, file) => {
    // A struct goes to a file with its padding, which nothing has initialised.
    const read = openStream(libc, file) ? "peekBytes" : "readBytes";
    const written = writeToStream(libc, file, libc.memory[read](address, size * count));
    return written === 0 ? 0 : count;
  }),
  write: plain((libc, descriptor, address, length) => {
    const stream = descriptorStream(libc, descriptor);
    if (!stream && !STANDARD_STREAMS[descriptor]) return libc.fail(EBADF, -1);
    if (!stream) return writeTo(libc, descriptor, libc.memory.readBytes(address, length));
    return stream.write(libc.memory.peekBytes(address, length)) < length ? -1 : length;
  }),
  fileno: plain((libc, file) => {
    const stream = openStream(libc, file);
    return stream ? descriptorFor(libc, stream) : descriptorOf(libc, file);
  }),
  fflush: () => 0,
  isatty: () => 0,
  setvbuf: succeed,
  setbuf: succeed,
  ferror: (libc, call) => Number(openStream(libc, Number(call.arguments[0]))?.failed ?? succeed(libc, call)),
  clearerr(libc, call) {
    openStream(libc, Number(call.arguments[0]))?.clearFlags();
    return succeed(libc, call);
  },
};
