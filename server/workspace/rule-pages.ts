import type { RuleId } from "../../runtime/report";
import { RULES } from "../rules";

export interface RulePage {
  readonly id: RuleId;
  readonly summary: string;
  readonly markdown: string;
}

export function rulePages(): RulePage[] {
  return RULES.map(({ id, summary }) => ({ id, summary, markdown: `# ${id}\n\n${summary}\n` }));
}

/** Undefined for a rule that only a simulation reports. */
export function rulePage(id: RuleId): RulePage | undefined {
  return rulePages().find((page) => page.id === id);
}

/** Where the build leaves a rule's page in dist/. The manifest has VS Code open this suffix as a preview. */
export function rulePageFile(id: RuleId): string {
  return `rules/${id}.portwright.md`;
}
