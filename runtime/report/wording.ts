export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** By code unit, which is the same in every locale and has no collator to load. */
export function compareNames(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}
