import { type Borrowed, newComplex, Py, type PyAny, type Python, strFromCodePoints } from "../../objects";
import type { Literal } from "../syntax/ast";

/** The objects for literals. Equal literals share one, which lives for the run. */
export class Constants {
  readonly #byNode = new WeakMap<Literal, PyAny>();
  readonly #byValue = new Map<string, Py>();

  constructor(private readonly py: Python) {}

  get(literal: Literal): Borrowed {
    let object = this.#byNode.get(literal);
    if (!object) {
      const key = keyOf(literal);
      const shared = this.#byValue.get(key) ?? new Py(this.#make(literal));
      this.#byValue.set(key, shared);
      object = shared.borrow();
      this.#byNode.set(literal, object);
    }
    return object;
  }

  #make(literal: Literal): Borrowed {
    const { py } = this;
    switch (literal.type) {
      case "int":
        return py.int(literal.value);
      case "float":
        return py.float(literal.value);
      case "imaginary":
        return newComplex(py, { real: 0, imag: literal.value });
      case "bytes":
        return py.bytes(Uint8Array.from(literal.value));
      case "tuple":
        return py.tuple(literal.items.map((item) => this.get(item)));
      case "str": {
        const text = strFromCodePoints(py, literal.value);
        return /^\w*$/.test(text.text) ? py.intern(text.text) : text;
      }
      default:
        return py[literal.type];
    }
  }
}

function keyOf(literal: Literal): string {
  if (literal.type === "tuple") return `(${literal.items.map(keyOf).join(";")})`;
  if (!("value" in literal)) return literal.type;
  return `${literal.type} ${Object.is(literal.value, -0) ? "-0" : literal.value}`;
}
