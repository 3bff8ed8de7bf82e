import type { Rule } from "../rule";
import { asStructMismatch } from "./as-struct-mismatch";
import { baseNotEmbedded } from "./base-not-embedded";
import { basicsizeMismatch } from "./basicsize-mismatch";
import { builtinStructEmbedded } from "./builtin-struct-embedded";
import { hpyKnownBug } from "./hpy-known-bug";
import { invalidMetaclass } from "./invalid-metaclass";
import { invalidSpec } from "./invalid-spec";
import { legacyHeadMissing } from "./legacy-head-missing";
import { legacyInheritsPure } from "./legacy-inherits-pure";
import { memberTypeMismatch } from "./member-type-mismatch";
import { opaqueBaseExtended } from "./opaque-base-extended";
import { pureInheritsLegacy } from "./pure-inherits-legacy";
import { shapeMismatch } from "./shape-mismatch";
import { signatureMismatch } from "./signature-mismatch";
import { staticType } from "./static-type";

export const LAYOUT_RULES: readonly Rule[] = [
  baseNotEmbedded,
  builtinStructEmbedded,
  legacyHeadMissing,
  shapeMismatch,
  asStructMismatch,
  opaqueBaseExtended,
  basicsizeMismatch,
  legacyInheritsPure,
  pureInheritsLegacy,
  invalidMetaclass,
  invalidSpec,
  memberTypeMismatch,
  signatureMismatch,
  hpyKnownBug,
  staticType,
];
