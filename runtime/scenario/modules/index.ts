import { arrayModule } from "./array";
import { builtinsModule } from "./builtins";
import { codecsModule } from "./codecs";
import type { NativeModule } from "./define";
import { gcModule } from "./gc";
import { mathModule } from "./math";
import { errnoModule, posixModule } from "./platform";
import { signalModule } from "./signal";
import { supportModule } from "./support";
import { sysModule } from "./sys";
import { timeModule } from "./time";

/** The standard modules that are modelled in TypeScript. */
export const NATIVE_MODULES: ReadonlyMap<string, NativeModule> = new Map([
  ["_portwright", supportModule],
  ["array", arrayModule],
  ["builtins", builtinsModule],
  ["_codecs", codecsModule],
  ["_signal", signalModule],
  ["_errno", errnoModule],
  ["gc", gcModule],
  ["math", mathModule],
  ["posix", posixModule],
  ["sys", sysModule],
  ["time", timeModule],
]);
