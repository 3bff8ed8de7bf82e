// The standard output streams, unbuffered, and formatting to and from strings. There are no files.
import { type Address, Fault, type HostCall, Unsupported } from "../machine";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";
import { formatPrintf, writeTruncated } from "./printf";
import { scanText } from "./scanf";
import { duplicate } from "./string";
import { argumentsOf, argumentsOfList, type VariadicArguments } from "./variadic";

/** By file descriptor. */
const STREAMS = ["stdin", "stdout", "stderr"] as const;
type Stream = (typeof STREAMS)[number];

const FILE_BYTES = 216;

function fileOf(libc: Libc, stream: Stream): Address {
  return libc.storage(`the \`FILE\` of \`${stream}\``, FILE_BYTES);
}

/** The address of the variable `stdin`, `stdout` or `stderr`. */
export function streamVariable(libc: Libc, name: string): Address | undefined {
  const stream = STREAMS.find((known) => known === name);
  if (!stream) return undefined;
  const variable = libc.storage(`\`${stream}\``, 8);
  libc.memory.writePointer(variable, fileOf(libc, stream));
  return variable;
}

function descriptorOf(libc: Libc, file: Address): number {
  const descriptor = STREAMS.findIndex((stream) => fileOf(libc, stream) === file);
  if (descriptor < 0) throw new Fault("invalid-memory-access", "The `FILE *` is not an open stream.");
  return descriptor;
}

function writeTo(libc: Libc, descriptor: number, bytes: Uint8Array): number {
  const stream = STREAMS[descriptor];
  if (stream !== "stdout" && stream !== "stderr") {
    throw new Unsupported(`Writing to file descriptor ${descriptor} is not modelled.`);
  }
  libc.machine.write(stream, bytes);
  libc.machine.charge(200);
  return bytes.length;
}

function putCharacter(libc: Libc, descriptor: number, code: number): number {
  writeTo(libc, descriptor, Uint8Array.of(code));
  return code & 255;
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

const fputc = plain((libc, code, file) => putCharacter(libc, descriptorOf(libc, file), code));
const succeed = plain((libc, file) => {
  descriptorOf(libc, file);
  return 0;
});

export const STDIO_FUNCTIONS: FunctionTable = {
  ...printer("printf", 0, (libc, bytes) => writeTo(libc, 1, bytes)),
  ...printer("fprintf", 1, (libc, bytes, file) => writeTo(libc, descriptorOf(libc, file), bytes)),
  ...printer("dprintf", 1, (libc, bytes, descriptor) => writeTo(libc, descriptor, bytes)),
  ...printer("sprintf", 1, (libc, bytes, buffer) => libc.writeString(buffer, bytes)),
  ...printer("snprintf", 2, (libc, bytes, buffer, size) => writeTruncated(libc.memory, buffer, size, bytes)),
  ...printer("asprintf", 1, (libc, bytes, result) =>
    libc.memory.writePointer(result, duplicate(libc, "asprintf", bytes)),
  ),
  ...withFormat("sscanf", 1, (libc, format, targets, [input = 0]) =>
    scanText(libc, libc.text(input), libc.text(format), targets),
  ),
  puts: plain((libc, address) => writeTo(libc, 1, libc.string(address)) + writeTo(libc, 1, Uint8Array.of(10))),
  fputs: plain((libc, address, file) => {
    writeTo(libc, descriptorOf(libc, file), libc.string(address));
    return 1;
  }),
  putchar: plain((libc, code) => putCharacter(libc, 1, code)),
  fputc,
  putc: fputc,
  fwrite: plain((libc, address, size, count, file) => {
    const written = writeTo(libc, descriptorOf(libc, file), libc.memory.readBytes(address, size * count));
    return written === 0 ? 0 : count;
  }),
  write: plain((libc, descriptor, address, length) =>
    writeTo(libc, descriptor, libc.memory.readBytes(address, length)),
  ),
  fileno: plain(descriptorOf),
  fflush: () => 0,
  isatty: () => 0,
  setvbuf: succeed,
  setbuf: succeed,
  ferror: succeed,
  clearerr: succeed,
};
