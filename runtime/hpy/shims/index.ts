import { BUILD_VALUE } from "../helpers/build-value";
import { FORMATTING } from "../helpers/format";
import { PARSING } from "../helpers/parse-arguments";
import { STRUCT_SEQUENCES } from "../helpers/struct-sequence";
import { CALLING } from "./calling";
import { CAPSULES } from "./capsules";
import { COLLECTIONS } from "./collections";
import { ERRORS } from "./errors";
import { INTERPRETER } from "./interpreter";
import { NUMBERS } from "./numbers";
import { OBJECTS } from "./objects";
import { REFERENCES } from "./references";
import type { Shim } from "./shim";
import { TEXT } from "./text";
import { TYPES } from "./types";

/** Every function of HPy's context and helper library, by name. */
export const SHIMS: ReadonlyMap<string, Shim> = new Map(
  [
    BUILD_VALUE,
    CALLING,
    CAPSULES,
    COLLECTIONS,
    ERRORS,
    FORMATTING,
    INTERPRETER,
    NUMBERS,
    OBJECTS,
    PARSING,
    REFERENCES,
    STRUCT_SEQUENCES,
    TEXT,
    TYPES,
  ].flatMap((table) => Object.entries(table)),
);
