import { type Address, type Task, Unsupported } from "../../machine";
import {
  asDouble,
  asSize,
  BufferFlag,
  bufferBytes,
  call,
  callMethod,
  checkPositional,
  collect,
  defineType,
  fillBuffer,
  index,
  type Method,
  makeException,
  noArgs,
  objectState,
  oneArg,
  PyAny,
  PyByteArray,
  PyBytes,
  type PyList,
  PySlice,
  repeat,
  reprText,
  richCompare,
  setItem,
  sliceIndices,
  type TypeDefinition,
  variadic,
} from "../../objects";
import { addValues, type NativeModule, textOf } from "./define";
import { decodeScalar, encodeScalar, rangeOf, type Scalar, scalarOf } from "./scalars";

const C_NAMES: Readonly<Record<string, string>> = {
  b: "signed char",
  B: "unsigned byte integer",
  h: "signed short integer",
  H: "unsigned short",
  i: "signed integer",
  I: "unsigned int",
  l: "signed long",
  L: "unsigned long",
  q: "signed long long",
  Q: "unsigned long long",
  f: "float",
  d: "double",
};

/** `ob_size` is its length, which a buffer's `shape` points to. */
class PyArray extends PyAny {
  code = "B";
  scalar: Scalar = { kind: "unsigned", size: 1 };
  exports = 0;
  #block: Address = 0;

  get length(): number {
    return this.py.memory.readInt(this.address + this.py.layout.size, 8, true);
  }

  get data(): Address {
    return this.#block || this.py.cString("");
  }

  bytes(start: number = 0, count: number = this.length): Uint8Array {
    return this.py.memory.readBytes(this.data + start * this.scalar.size, count * this.scalar.size);
  }

  at(position: number): PyAny {
    return decodeScalar(this.py, this.scalar, this.bytes(position, 1));
  }

  toList(): PyList {
    return this.py.list(Array.from({ length: this.length }, (_, position) => this.at(position)));
  }

  *encode(value: PyAny): Task<Uint8Array> {
    if (this.scalar.kind === "float") return encodeScalar(this.scalar, yield* asDouble(value));
    const number = (yield* index(value)).value;
    const [min, max] = rangeOf(this.scalar);
    if (min <= number && number <= max) return encodeScalar(this.scalar, number);
    const problem = number < min ? "less than minimum" : "greater than maximum";
    throw this.py.error("OverflowError", `${C_NAMES[this.code]} is ${problem}`);
  }

  appendBytes(bytes: Uint8Array): void {
    const { py } = this;
    const [size, used] = [this.scalar.size, this.length * this.scalar.size];
    if (bytes.length % size !== 0) throw py.error("ValueError", "bytes length not a multiple of item size");
    if (bytes.length === 0) return;
    this.#requireResizable();
    const block = py.memory.allocate(used + bytes.length, "runtime", "the data of an array", false);
    py.machine.charge(used / 64);
    py.memory.copy(block, this.data, used);
    py.memory.writeBytes(block + used, bytes);
    if (this.#block) py.memory.free(this.#block);
    this.#block = block;
    py.memory.writeInt(this.address + py.layout.size, 8, (used + bytes.length) / size);
  }

  *extend(values: readonly PyAny[]): Task<void> {
    this.appendBytes(yield* this.#encodeAll(values));
  }

  *#encodeAll(values: readonly PyAny[]): Task<Uint8Array> {
    const bytes = new Uint8Array(values.length * this.scalar.size);
    for (const [at, value] of values.entries()) bytes.set(yield* this.encode(value), at * this.scalar.size);
    return bytes;
  }

  /** Lets an operation on lists act on the array. */
  *asList<T>(operate: (list: PyList) => Task<T>): Task<T> {
    const { py } = this;
    const list = this.toList();
    py.machine.charge(50 * list.length);
    const result = yield* operate(list);
    const bytes = yield* this.#encodeAll(list.items());
    if (list.length !== this.length) {
      this.#requireResizable();
      py.memory.writeInt(this.address + py.layout.size, 8, 0);
      this.appendBytes(bytes);
    } else if (bytes.length > 0) py.memory.writeBytes(this.data, bytes);
    return result;
  }

  #requireResizable(): void {
    if (this.exports > 0) throw this.py.error("BufferError", "cannot resize an array that is exporting buffers");
  }

  override dispose(): void {
    super.dispose();
    if (this.#block) this.py.memory.free(this.#block);
  }
}

function item(self: PyArray, position: number): PyAny {
  if (position < 0 || position >= self.length) throw self.py.error("IndexError", "array index out of range");
  return self.at(position);
}

/** The method of `list`, with the array's own wording of the error that it may raise. */
function listMethod(name: string, complaint?: (self: PyArray) => string): Method<PyArray> {
  return variadic(function* (py, self, args) {
    try {
      return yield* self.asList((list) => callMethod(list, name, args));
    } catch (error) {
      if (!complaint) throw error;
      throw py.raise(yield* makeException(py.caught(error, "ValueError", "IndexError").type, py.str(complaint(self))));
    }
  });
}

function copyOf(self: PyArray): Task<PyAny> {
  const { py } = self;
  return call(py.typeOf(ARRAY), [py.str(self.code), py.bytes(self.bytes())]);
}

const ARRAY: TypeDefinition = defineType<PyArray>({
  name: "array.array",
  storage: PyArray,
  struct: "PyVarObject",
  subclassable: true,
  weakrefs: true,
  unhashable: true,
  slots: {
    *tp_new(py, type, args) {
      const [typeCode, initial] = checkPositional(py, "array", args, 1, 2);
      const code = textOf(typeCode, "array() argument 1");
      if (code === "u" || code === "w") throw new Unsupported("an `array` of characters is not modelled");
      const scalar = Object.hasOwn(C_NAMES, code) ? scalarOf(code, true) : undefined;
      if (!scalar) throw py.error("ValueError", "bad typecode (must be b, B, u, h, H, i, I, l, L, q, Q, f or d)");
      const self = py.heap.create(PyArray, type);
      self.code = code;
      self.scalar = scalar;
      if (initial instanceof PyBytes || initial instanceof PyByteArray) self.appendBytes(initial.bytes());
      else if (initial) yield* self.extend(yield* collect(initial, false));
      return self;
    },
    *tp_repr(py, self) {
      const items = self.length > 0 ? `, ${yield* reprText(self.toList())}` : "";
      return py.str(`${self.type.shortName}('${self.code}'${items})`);
    },
    tp_richcompare: (py, self, other, op) =>
      other instanceof PyArray ? richCompare(self.toList(), other.toList(), op) : py.NotImplemented,
    sq_length: (_py, self) => self.length,
    sq_item: (_py, self, position) => item(self, position),
    *mp_subscript(py, self, key) {
      if (!(key instanceof PySlice)) {
        const position = yield* asSize(key, "IndexError");
        return item(self, position < 0 ? position + self.length : position);
      }
      const { start, step, count } = yield* sliceIndices(key, self.length);
      const items = py.list(Array.from({ length: count }, (_, at) => self.at(start + at * step)));
      return yield* call(py.typeOf(ARRAY), [py.str(self.code), items]);
    },
    *mp_ass_subscript(py, self, key, value) {
      if (value && key instanceof PySlice && !(value instanceof PyArray)) {
        throw py.error("TypeError", `can only assign array (not "${value.typeName}") to array slice`);
      }
      if (!value || key instanceof PySlice) return void (yield* self.asList((list) => setItem(list, key, value)));
      const asked = yield* asSize(key, "IndexError");
      const position = asked < 0 ? asked + self.length : asked;
      if (position < 0 || position >= self.length) throw py.error("IndexError", "array assignment index out of range");
      const bytes = yield* self.encode(value);
      py.memory.writeBytes(self.data + position * bytes.length, bytes);
    },
    *sq_repeat(py, self, times) {
      return yield* call(py.typeOf(ARRAY), [py.str(self.code), yield* repeat(py.bytes(self.bytes()), times)]);
    },
    *sq_concat(py, self, other) {
      if (!(other instanceof PyArray))
        throw py.error("TypeError", `can only append array (not "${other.typeName}") to array`);
      if (other.code !== self.code) throw py.error("TypeError", "bad argument type for built-in operation");
      return yield* call(py.typeOf(ARRAY), [
        py.str(self.code),
        py.bytes(Uint8Array.from([...self.bytes(), ...other.bytes()])),
      ]);
    },
    bf_getbuffer(py, self, view, flags) {
      fillBuffer(view, self, self.data, self.length * self.scalar.size, false, flags);
      view.set("itemsize", self.scalar.size);
      if (flags & BufferFlag.FORMAT) view.set("format", py.cString(self.code));
      if (flags & BufferFlag.ND) view.set("shape", self.address + py.layout.size);
      self.exports++;
    },
    bf_releasebuffer(_py, self) {
      self.exports--;
    },
  },
  methods: {
    append: oneArg((_py, self, value) => self.extend([value])),
    extend: oneArg(function* (_py, self, values) {
      yield* self.extend(yield* collect(values, false));
    }),
    frombytes: oneArg(function* (_py, self, buffer) {
      self.appendBytes(yield* bufferBytes(buffer));
    }),
    count: listMethod("count"),
    insert: listMethod("insert"),
    reverse: listMethod("reverse"),
    index: listMethod("index", () => "array.index(x): x not in array"),
    remove: listMethod("remove", () => "array.remove(x): x not in array"),
    pop: listMethod("pop", (self) => (self.length === 0 ? "pop from empty array" : "pop index out of range")),
    fromlist: listMethod("extend"),
    buffer_info: noArgs((py, self) => py.tuple([py.int(self.length && self.data), py.int(self.length)])),
    byteswap: noArgs((py, self) => {
      for (let at = 0; at < self.length; at++)
        py.memory.writeBytes(self.data + at * self.scalar.size, self.bytes(at, 1).reverse());
    }),
    __copy__: noArgs((_py, self) => copyOf(self)),
    __deepcopy__: oneArg((_py, self) => copyOf(self)),
    __reduce_ex__: oneArg(function* (py, self) {
      return py.tuple([self.type, py.tuple([py.str(self.code), self.toList()]), yield* objectState(self)]);
    }),
    tobytes: noArgs((py, self) => py.bytes(self.bytes())),
    tolist: noArgs((_py, self) => self.toList()),
  },
  getsets: {
    typecode: { get: (py, self) => py.str(self.code) },
    itemsize: { get: (py, self) => py.int(self.scalar.size) },
  },
});

export const arrayModule: NativeModule = (module, { py }) => {
  const typecodes = py.str(`bBu${py.minor >= 13 ? "w" : ""}hHiIlLqQfd`);
  addValues(module, { array: py.typeOf(ARRAY), ArrayType: py.typeOf(ARRAY), typecodes });
};
