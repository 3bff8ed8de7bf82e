import { RUNTIME_FUNCTIONS } from "../../objects";
import type { Shim } from "../shim";
import { ARGUMENTS } from "./arguments";
import { CHECKS } from "./checks";
import { ERRORS } from "./errors";
import { FLOATS } from "./floats";
import { INTEGERS } from "./integers";
import { MEMORY } from "./memory";
import { MODULES } from "./modules";
import { REFERENCES } from "./references";
import { TYPES } from "./types";

const TABLES = [ARGUMENTS, CHECKS, ERRORS, FLOATS, INTEGERS, MEMORY, MODULES, REFERENCES, TYPES];

export const SHIMS: ReadonlyMap<string, Shim> = new Map(TABLES.flatMap((table) => Object.entries(table)));

/** Every function that is modelled. */
export const CAPI_NAMES: readonly string[] = [...SHIMS.keys(), ...RUNTIME_FUNCTIONS];
