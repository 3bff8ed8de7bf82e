import type { Rule } from "../rule";
import { baseNotEmbedded } from "./base-not-embedded";
import { staticType } from "./static-type";

export const LAYOUT_RULES: readonly Rule[] = [baseNotEmbedded, staticType];
