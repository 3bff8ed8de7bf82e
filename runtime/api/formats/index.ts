export { formatCall } from "./calls";
export { textDialect } from "./directives";
export { readFormat } from "./read";
export type * from "./types";
