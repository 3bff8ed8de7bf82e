import { defineType, noArgs, PyAny, type Python } from "../core";
import { notModelled } from "./define";

export interface Cursor {
  /** Undefined at the end. */
  next(): PyAny | undefined;
  remaining(): number | bigint;
}

class PyCursorIterator extends PyAny {
  readonly source = this.field<PyAny>();
  cursor: Cursor | undefined;
}

/** Defines an iterator type, and returns its constructor. An iterator lets go of its source when it runs out. */
export function defineIterator(name: string): (py: Python, source: PyAny | undefined, cursor: Cursor) => PyAny {
  const definition = defineType<PyCursorIterator>({
    name,
    storage: PyCursorIterator,
    gc: !name.includes("range"),
    slots: {
      tp_iter: (_py, self) => self,
      tp_iternext(_py, self) {
        const item = self.cursor?.next();
        if (!item) {
          self.cursor = undefined;
          self.source.set(undefined);
        }
        return item;
      },
    },
    methods: {
      __length_hint__: noArgs((py, self) => py.int(self.cursor?.remaining() ?? 0)),
      ...notModelled(name, "__reduce__", "__setstate__"),
    },
  });
  return (py, source, cursor) => {
    const iterator = py.create<PyCursorIterator>(definition);
    iterator.source.set(source);
    iterator.cursor = cursor;
    return iterator;
  };
}

/** Asks for the length at each step, since a bytearray may change on the way. */
export function indexCursor(length: () => number, item: (index: number) => PyAny): Cursor {
  let position = 0;
  return {
    next: () => (position < length() ? item(position++) : undefined),
    remaining: () => Math.max(0, length() - position),
  };
}
