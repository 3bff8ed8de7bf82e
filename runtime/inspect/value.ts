import type { CType, Member } from "../c";
import type { Address } from "../machine";
import type { PyAny } from "../objects";
import type { Location } from "../report";

/** A C value: in memory, or else a scalar that has no address. With neither, it was never initialised. */
export interface CDatum {
  readonly kind: "c";
  readonly type: CType;
  readonly address?: Address;
  readonly bitField?: Member["bitField"];
  readonly scalar?: bigint | number;
}

/** A Python value that an expression worked out. It is no object of the run, which must not notice the debugger. */
export type Computed = bigint | number | string | boolean;

export type Value =
  | CDatum
  | { readonly kind: "object"; readonly object: PyAny }
  | { readonly kind: "computed"; readonly value: Computed }
  | { readonly kind: "shown"; readonly shown: Shown };

export interface Part {
  readonly name: string;
  readonly value: Value;
  /** It says something about its parent, such as the count, and is no piece of it. */
  readonly isRemark?: boolean;
}

/** A value as the user sees it. */
export interface Shown {
  readonly text: string;
  /** As C spells it, or else the name of the Python type. */
  readonly type: string;
  /** The live object that it names. */
  readonly object?: PyAny;
  /** It names something that is gone: a closed handle, or freed memory. */
  readonly isStale?: boolean;
  readonly at?: Location;
  readonly members?: () => Part[];
  readonly items?: { readonly length: number; at(index: number): Part };
}

/** An expression cannot be worked out, or not without changing the run. */
export class Refusal extends Error {}

export function objectValue(object: PyAny): Value {
  return { kind: "object", object };
}

export function note(text: string, rest: Partial<Shown> = {}): Value {
  return { kind: "shown", shown: { text, type: "", ...rest } };
}

/** How much of a value is spelled out on its own line. The rest is among its parts. */
export const PREVIEW = { depth: 2, items: 8, characters: 60 } as const;

/** The first few of `length` texts, with `…` for the rest. */
export function listed(length: number, textAt: (index: number) => string): string {
  const texts: string[] = [];
  let room: number = PREVIEW.characters;
  while (texts.length < Math.min(length, PREVIEW.items) && room > 0) {
    const text = textAt(texts.length);
    texts.push(text);
    room -= text.length + 2;
  }
  return [...texts, ...(texts.length < length ? ["…"] : [])].join(", ");
}

export function placeText({ file, line }: Location): string {
  return `${file.replace(/.*[\\/]/, "")}:${line}`;
}
