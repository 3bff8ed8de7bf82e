import type { Rule } from "../rule";
import { baseNotEmbedded } from "./base-not-embedded";

export const LAYOUT_RULES: readonly Rule[] = [baseNotEmbedded];
