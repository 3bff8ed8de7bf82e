import type { Rule } from "../rule";
import { allocatorMismatch } from "./allocator-mismatch";
import { formatMismatch } from "./format-mismatch";
import { handleIdentity } from "./handle-identity";
import { removedApi } from "./removed-api";

export const USAGE_RULES: readonly Rule[] = [formatMismatch, allocatorMismatch, handleIdentity, removedApi];
