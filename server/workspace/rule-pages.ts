import { RULE_TARGETS, type RuleId } from "../../runtime/report";
import { RULES, type Rule } from "../rules";

export interface RulePage {
  readonly id: RuleId;
  readonly summary: string;
  readonly markdown: string;
}

export function rulePages(): RulePage[] {
  return RULES.map(pageOf);
}

function pageOf({ id, summary, why, wrong, right, fix }: Rule): RulePage {
  const targets = RULE_TARGETS[id].map((target) => `\`${target}\``).join(" or ");
  const kind = targets
    ? `The code is correct today, but blocks a port: it is reported for the target ${targets}.`
    : "It is a defect today.";
  const code = (text: string): string => ["```c", text, "```"].join("\n");
  const sections = { Why: why, Wrong: code(wrong), Right: code(right), Fix: fix };
  const blocks = [
    `# ${id}`,
    `${summary}\n${kind}`,
    ...Object.entries(sections).map(([heading, text]) => `## ${heading}\n\n${text}`),
    `To silence one finding, put \`// portwright: ignore[${id}] reason\` on its line or the line above.`,
  ];
  return { id, summary, markdown: `${blocks.join("\n\n")}\n` };
}

/** Undefined for a rule that only a simulation reports. */
export function rulePage(id: RuleId): RulePage | undefined {
  const rule = RULES.find((candidate) => candidate.id === id);
  return rule && pageOf(rule);
}

/** Where the build leaves a rule's page in dist/. The manifest has VS Code open this suffix as a preview. */
export function rulePageFile(id: RuleId): string {
  return `rules/${id}.portwright.md`;
}
