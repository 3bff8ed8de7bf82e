import { allocator, type Entry } from "./entry";

export const LIBC_ENTRIES: readonly Entry[] = allocator(
  "malloc",
  "malloc calloc aligned_alloc memalign valloc strdup strndup wcsdup",
  "realloc reallocarray",
  "free",
);
