import { type Borrowed, type PyAny, type PyModule, PyStr } from "../../objects";
import type { Interpreter } from "../interpreter";

/** Fills a new, empty module. */
export type NativeModule = (module: PyModule, interpreter: Interpreter) => void;

export function addValues(module: PyModule, values: Readonly<Record<string, Borrowed>>): void {
  for (const [name, value] of Object.entries(values)) module.dict.setString(name, value);
}

export function mapValues<V, R>(
  table: Readonly<Record<string, V>>,
  make: (value: V, name: string) => R,
): Record<string, R> {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, make(value, name)]));
}

/** An optional argument for which `None` means the same as leaving it out. */
export function given(value: PyAny | undefined): PyAny | undefined {
  return value === value?.py.None ? undefined : value;
}

export function textOf(value: PyAny, what: string): string {
  if (value instanceof PyStr) return value.text;
  throw value.py.error("TypeError", `${what} must be str, not ${value.typeName}`);
}
