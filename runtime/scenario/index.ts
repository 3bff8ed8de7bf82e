export { Frame as ScriptFrame } from "./evaluate/frame";
export type { ExtensionLoader } from "./importer";
export { Interpreter, type InterpreterOptions } from "./interpreter";
export { type Failure, reportUncaught, runScript, shutDown } from "./script";
export { isKeyword } from "./syntax/keywords";
export { PyCell } from "./types/cell";
