import { RUNTIME_FUNCTIONS } from "../../objects";
import type { Shim, Shims } from "../shim";
import { MAPPINGS, NUMBERS, SEQUENCES } from "./abstract";
import { ARGUMENTS } from "./arguments";
import { BUFFERS } from "./buffers";
import { BYTE_STRINGS } from "./bytes";
import { BYTES_WRITERS } from "./bytes-writers";
import { CALLS } from "./calls";
import { CHARACTERS } from "./characters";
import { CHARMAP } from "./charmap";
import { CHECKS } from "./checks";
import { CODEC_REGISTRY } from "./codec-registry";
import { CODECS } from "./codecs";
import { DATETIMES } from "./datetime";
import { DICTS, SETS } from "./dicts";
import { ERRORS } from "./errors";
import { ESCAPES } from "./escapes";
import { EVALUATION } from "./evaluation";
import { EXCEPTIONS } from "./exceptions";
import { FLOATS } from "./floats";
import { FRAMES } from "./frames";
import { FUNCTIONS } from "./functions";
import { HALF_FLOATS } from "./half-floats";
import { CAPSULES, CONTEXT_VARIABLES, WEAK_REFERENCES } from "./handles";
import { IDENTIFIERS } from "./identifiers";
import { INTEGERS } from "./integers";
import { INTERPRETER_GUARDS } from "./interpreter-guards";
import { LOCKS } from "./locks";
import { LONG_DIGITS } from "./long-digits";
import { MARSHAL } from "./marshal";
import { MEMORY } from "./memory";
import { MODULES } from "./modules";
import { OBJECTS } from "./objects";
import { REFERENCES } from "./references";
import { LISTS, SLICES, TUPLES } from "./sequences";
import { SIGNALS } from "./signals";
import { STRUCT_SEQUENCES } from "./struct-sequences";
import { SYNTAX_ERRORS } from "./syntax-errors";
import { SYSTEM } from "./system";
import { THREADS } from "./threads";
import { TYPES } from "./types";
import { UNICODE } from "./unicode";
import { UNICODE_METHODS } from "./unicode-methods";
import { WIDE_STRINGS } from "./wide-strings";
import { WRITERS } from "./writers";

export const SHIM_TABLES: readonly Shims[] = [
  NUMBERS,
  SEQUENCES,
  MAPPINGS,
  ARGUMENTS,
  BUFFERS,
  BYTE_STRINGS,
  CALLS,
  CHARACTERS,
  CHARMAP,
  CHECKS,
  CODEC_REGISTRY,
  CODECS,
  DATETIMES,
  DICTS,
  SETS,
  ERRORS,
  ESCAPES,
  EXCEPTIONS,
  FLOATS,
  FRAMES,
  FUNCTIONS,
  HALF_FLOATS,
  CAPSULES,
  WEAK_REFERENCES,
  CONTEXT_VARIABLES,
  INTEGERS,
  LOCKS,
  LONG_DIGITS,
  MEMORY,
  MODULES,
  OBJECTS,
  REFERENCES,
  TUPLES,
  LISTS,
  SLICES,
  SIGNALS,
  STRUCT_SEQUENCES,
  SYSTEM,
  THREADS,
  TYPES,
  UNICODE_METHODS,
  UNICODE,
  BYTES_WRITERS,
  EVALUATION,
  IDENTIFIERS,
  INTERPRETER_GUARDS,
  MARSHAL,
  SYNTAX_ERRORS,
  WIDE_STRINGS,
  WRITERS,
];

export const SHIMS: ReadonlyMap<string, Shim> = new Map(SHIM_TABLES.flatMap((table) => Object.entries(table)));

/** Every function that is modelled. */
export const CAPI_NAMES: readonly string[] = [...SHIMS.keys(), ...RUNTIME_FUNCTIONS];
