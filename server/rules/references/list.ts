import type { Rule } from "../rule";
import { contextEscape } from "./context-escape";
import { destroyNotThreadSafe } from "./destroy-not-thread-safe";
import { fieldMisuse } from "./field-misuse";
import { fieldNotTraversed } from "./field-not-traversed";
import { globalNotRegistered } from "./global-not-registered";
import { handleEscape } from "./handle-escape";

export const REFERENCE_RULES: readonly Rule[] = [
  destroyNotThreadSafe,
  contextEscape,
  handleEscape,
  fieldNotTraversed,
  fieldMisuse,
  globalNotRegistered,
];
