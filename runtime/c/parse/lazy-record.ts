import type { RecordDefinition } from "../ctype";

const FILLED_BY_BODY = ["members", "size", "alignment", "body"] as const;

/**
 * Runs `define` when something first asks about the record's contents. Built-in structs point at each other in
 * cycles, and most files look inside only a few of them.
 */
export function deferBody(record: RecordDefinition, define: () => void): void {
  const settle = (): void => {
    for (const key of FILLED_BY_BODY) {
      Object.defineProperty(record, key, { value: key === "alignment" ? 1 : undefined, writable: true });
    }
    define();
  };
  for (const key of FILLED_BY_BODY) {
    const get = (): unknown => {
      settle();
      return record[key];
    };
    Object.defineProperty(record, key, { get, configurable: true });
  }
}
