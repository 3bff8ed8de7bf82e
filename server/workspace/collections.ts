/** The first item for each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  const first = new Map<string, T>();
  for (const item of items) remember(first, key(item), () => item);
  return [...first.values()];
}

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) remember(groups, key(item), () => []).push(item);
  return groups;
}

export function remember<K, V>(cache: Map<K, V>, key: K, compute: () => NoInfer<V>): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}

/** `start` and all that `next` leads to, nearest first. */
export function reachable<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const seen = new Set(start);
  for (const item of seen) for (const neighbour of next(item)) seen.add(neighbour);
  return seen;
}
