// `PyBytesWriter`. Its buffer moves whenever it is resized, so a pointer kept from before is caught.
import { type Address, Fault } from "../../machine";
import type { PyBytes } from "../../objects";
import { formatBytes } from "../formats/from-format";
import { BYTES, bytesAt, CALL, type Parameter, POINTER, REST, VALUE } from "../parameters";
import { type Caller, leaf, type Shims, shim } from "../shim";

class Writer {
  size = 0;
  /** It keeps the address of its buffer, so that only the writer shows as a leak. */
  readonly address: Address;

  constructor(private readonly caller: Caller) {
    this.address = caller.py.memory.allocate(8, "pymem", `the writer from \`${caller.name}\``, true);
    caller.state.part(writers).set(this.address, this);
  }

  get data(): Address {
    return this.caller.py.memory.readPointer(this.address);
  }

  resize(size: number): void {
    const { py } = this.caller;
    if (size < 0) throw py.error("ValueError", "size must be >= 0");
    const old = this.data;
    py.memory.writePointer(this.address, py.memory.allocate(size, "runtime", "the buffer of a `PyBytesWriter`", false));
    if (old !== 0) {
      py.memory.copy(this.data, old, Math.min(size, this.size));
      py.memory.free(old);
    }
    this.size = size;
  }

  grow(more: number): void {
    if (this.size + more < 0) throw this.caller.py.error("ValueError", "invalid size");
    this.resize(this.size + more);
  }

  append(bytes: Uint8Array): void {
    this.resize(this.size + bytes.length);
    this.caller.py.memory.writeBytes(this.data + this.size - bytes.length, bytes);
  }

  discard(): void {
    const { py, state } = this.caller;
    state.part(writers).delete(this.address);
    py.memory.free(this.data);
    py.memory.free(this.address);
  }

  finish(size: number): PyBytes {
    const { py } = this.caller;
    const bytes = size >= 0 && size <= this.size ? bytesAt(py, this.data, size) : undefined;
    this.discard();
    if (!bytes) throw py.error("ValueError", "invalid end pointer");
    return py.bytes(bytes);
  }
}

const writers = (): Map<Address, Writer> => new Map();

const WRITER: Parameter<Writer> = (caller, call, index) => {
  const writer = caller.state.part(writers).get(POINTER(caller, call, index));
  if (writer) return writer;
  throw new Fault("invalid-memory-access", `\`${caller.name}\` is given a writer that is finished or discarded`);
};

export const BYTES_WRITERS: Shims = {
  PyBytesWriter_Create: shim([VALUE], (caller, size) => {
    if (size < 0) throw caller.py.error("ValueError", "size must be >= 0");
    const writer = new Writer(caller);
    writer.resize(size);
    return writer.address;
  }),
  PyBytesWriter_Discard: leaf([VALUE, CALL], (caller, address, call) => {
    if (address !== 0) WRITER(caller, call, 0).discard();
  }),
  PyBytesWriter_Finish: shim([WRITER], (_, writer) => writer.finish(writer.size)),
  PyBytesWriter_FinishWithSize: shim([WRITER, VALUE], (_, writer, size) => writer.finish(size)),
  PyBytesWriter_FinishWithPointer: shim([WRITER, VALUE], (_, writer, end) => writer.finish(end - writer.data)),
  PyBytesWriter_GetData: leaf([WRITER], (_, writer) => writer.data),
  PyBytesWriter_GetSize: leaf([WRITER], (_, writer) => writer.size),
  PyBytesWriter_Resize: shim([WRITER, VALUE], (_, writer, size) => writer.resize(size)),
  PyBytesWriter_Grow: shim([WRITER, VALUE], (_, writer, more) => writer.grow(more)),
  PyBytesWriter_GrowAndUpdatePointer: shim([WRITER, VALUE, VALUE], (_, writer, more, pointer) => {
    const offset = pointer - writer.data;
    writer.grow(more);
    return writer.data + offset;
  }),
  PyBytesWriter_WriteBytes: shim([WRITER, POINTER, VALUE], ({ py }, writer, data, size) =>
    writer.append(size < 0 ? py.memory.readCString(data) : bytesAt(py, data, size)),
  ),
  PyBytesWriter_Format: shim([WRITER, BYTES, REST], (caller, writer, format, values) =>
    writer.append(formatBytes(caller, format, values)),
  ),
};
