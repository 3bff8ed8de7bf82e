// Context variables. Each thread has one context, as in a program that never copies or runs one.

import { type Thread, Unsupported } from "../../machine";
import {
  addressText,
  bindArguments,
  type Defined,
  defineType,
  type Field,
  oneArg,
  PyAny,
  PyStr,
  positional,
  reprText,
} from "../core";
import { CLASS_GETITEM } from "./generic-alias";

export class PyContextVar extends PyAny {
  readonly name: Field<PyStr> = this.field();
  readonly fallback: Field = this.field();
  readonly #values = new Map<Thread, Field>();

  /** Its value on this thread. */
  get current(): Field {
    const { thread } = this.py.machine;
    const field = this.#values.get(thread) ?? this.field();
    this.#values.set(thread, field);
    return field;
  }

  get(fallback: PyAny | undefined): PyAny | undefined {
    return this.current.get() ?? fallback ?? this.fallback.get();
  }

  set(value: PyAny): PyToken {
    const token = this.py.create(TOKEN);
    token.variable.set(this);
    token.old.set(this.current.get());
    this.current.set(value);
    return token;
  }
}

class PyToken extends PyAny {
  readonly variable: Field<PyContextVar> = this.field();
  readonly old: Field = this.field();
  used = false;
}

const TOKEN = defineType<PyToken>({
  name: "_contextvars.Token",
  storage: PyToken,
  gc: true,
  unhashable: true,
  getsets: {
    var: { get: (_, self) => self.variable.value },
    old_value: {
      get(_, self) {
        const old = self.old.get();
        if (old) return old;
        throw new Unsupported("`Token.MISSING` is not modelled");
      },
    },
  },
});

export const CONTEXT_VAR: Defined<PyContextVar> = defineType<PyContextVar>({
  name: "_contextvars.ContextVar",
  storage: PyContextVar,
  gc: true,
  slots: {
    tp_new(py, _type, args, kwargs) {
      const [name, fallback] = bindArguments(py, "ContextVar", ["name", "/", "*", "default"], 1, args, kwargs);
      if (!(name instanceof PyStr)) throw py.error("TypeError", "context variable name must be a str");
      return newContextVar(name, fallback);
    },
    *tp_repr(py, self) {
      const fallback = self.fallback.get();
      const rest = fallback ? ` default=${yield* reprText(fallback)}` : "";
      return py.str(`<ContextVar name=${yield* reprText(self.name.value)}${rest} at ${addressText(self)}>`);
    },
  },
  getsets: { name: { get: (_, self) => self.name.value } },
  methods: {
    __class_getitem__: CLASS_GETITEM,
    get: positional(0, 1, (py, self, [fallback]) => {
      const value = self.get(fallback);
      if (value) return value;
      throw py.error("LookupError", self);
    }),
    set: oneArg((_, self, value) => self.set(value)),
    reset: oneArg(function* (py, self, token) {
      const text = yield* reprText(token);
      if (!(token instanceof PyToken)) throw py.error("TypeError", `expected an instance of Token, got ${text}`);
      if (token.used) throw py.error("RuntimeError", `${text} has already been used once`);
      if (token.variable.value !== self) throw py.error("ValueError", `${text} was created by a different ContextVar`);
      token.used = true;
      self.current.set(token.old.get());
    }),
  },
});

export function newContextVar(name: PyStr, fallback: PyAny | undefined): PyContextVar {
  const variable = name.py.create(CONTEXT_VAR);
  variable.name.set(name);
  variable.fallback.set(fallback);
  return variable;
}
