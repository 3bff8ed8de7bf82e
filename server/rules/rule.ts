import type { Configuration } from "../../runtime/api";
import type { FunctionDefinition, TokenRange } from "../../runtime/c";
import type { Fix, RuleId, Severity } from "../../runtime/report";
import type { Model } from "../model";

/** One step of the chain that leads to a report. */
export interface Remark {
  readonly at: TokenRange;
  readonly message: string;
}

/** What a rule finds. Its file, line, enclosing function and final severity are worked out for it. */
export interface Report extends Remark {
  /** Of a defect, by how it is reached; `error` if left out. A porting finding's comes from the settings. */
  readonly severity?: Severity;
  readonly notes?: readonly Remark[];
  /** Best first. Called only when someone asks. */
  readonly fixes?: () => readonly Fix[];
}

export interface RuleContext {
  readonly model: Model;
  readonly configuration: Configuration;
  /**
   * Checks each subject on its own. If that throws, the subject's function is listed as skipped (its file's, if it has
   * none), and the other subjects are still checked.
   */
  each<T>(
    subjects: Iterable<T>,
    owner: (subject: T) => Owner,
    check: (subject: T) => Iterable<Report>,
  ): Iterable<Report>;
  /**
   * `each` over every function, for a check that reads nothing but that body, the declarations and the configuration.
   * A function that it finds clean is not checked again until it is edited. A rule may call it once.
   */
  eachFunction(check: (fn: FunctionDefinition) => Iterable<Report>): Iterable<Report>;
}

/** What to list as skipped: a function, or something else by name and place. */
export type Owner = FunctionDefinition | { readonly label: string; readonly at: TokenRange | undefined };

/** A rule's page and its check. The texts are Markdown. */
export interface Rule {
  readonly id: RuleId;
  /** One sentence. */
  readonly summary: string;
  readonly why: string;
  /** Snippets. The tests require `wrong` to draw this rule, and `right` to draw nothing. */
  readonly wrong: string;
  readonly right: string;
  /** What to do, and what the quick-fix does. */
  readonly fix: string;
  check(context: RuleContext): Iterable<Report>;
}

/** Takes the source's indentation out of the page's texts. */
export function defineRule(rule: Rule): Rule {
  return {
    ...rule,
    why: dedent(rule.why),
    wrong: dedent(rule.wrong),
    right: dedent(rule.right),
    fix: dedent(rule.fix),
  };
}

function dedent(text: string): string {
  const margin = /^\n( *)/.exec(text)?.[1] ?? "";
  return text.replaceAll(`\n${margin}`, "\n").trim();
}
