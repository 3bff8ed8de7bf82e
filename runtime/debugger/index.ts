export { type DebugHost, debug } from "./debugger";
export type * from "./messages";
