export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
