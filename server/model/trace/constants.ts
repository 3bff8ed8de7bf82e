import { ANYTHING, type Meaning } from "../meaning";

export function constantOf(meanings: readonly Meaning[]): bigint | undefined {
  const only = meanings[0];
  return meanings.length === 1 && only?.kind === "constant" ? only.value : undefined;
}

export function truthOf(meanings: readonly Meaning[]): boolean | undefined {
  const value = constantOf(meanings);
  return value === undefined ? undefined : value !== 0n;
}

export function constant(value: bigint | undefined): readonly Meaning[] {
  return value === undefined ? ANYTHING : [{ kind: "constant", value }];
}
