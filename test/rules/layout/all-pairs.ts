import { DEFINITION_PAIRS } from "./definitions";
import { STRUCT_PAIRS } from "./structs";

export const PAIRS = Object.entries({ ...STRUCT_PAIRS, ...DEFINITION_PAIRS }).flatMap(([rule, pairs]) =>
  pairs.map((pair) => ({ rule, ...pair })),
);
