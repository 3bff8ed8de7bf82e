import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type Command,
  type Position,
} from "vscode-languageserver/node";
import { type Fix, isAvailable, RULE_TARGETS } from "../../runtime/report";
import { FIX_ALL_KIND } from "../protocol";
import { bulkFix, type Check, type CheckedFinding, settle, uniqueBy, verifiedFixes } from "../workspace";
import type { LiveChecker } from "./checker";
import type { DiagnosticBoard } from "./diagnostics";
import { pathOf, rangeOf } from "./places";
import { type EditWriter, editsBetween } from "./workspace-edit";

/** The server's own command, which shows its one argument as a message. */
export const SHOW_MESSAGE = "portwright.showMessage";

interface FixAllData {
  readonly uri: string;
  readonly unsafe: boolean;
}

/** The quick-fixes at a place, and "fix all in file". */
export class CodeActions {
  /** Editors ask at every move of the cursor, and verifying a fix costs a check. */
  readonly #verified = new WeakMap<CheckedFinding, readonly Fix[]>();

  constructor(
    private readonly capabilities: ClientCapabilities,
    private readonly checker: LiveChecker,
    private readonly board: DiagnosticBoard,
    private readonly edits: EditWriter,
    /** Those of the client's own commands that apply to a finding. */
    private readonly commandsFor: (finding: CheckedFinding) => readonly Command[],
  ) {}

  list({ textDocument: { uri }, range, context: { only } }: CodeActionParams): CodeAction[] {
    const path = pathOf(uri);
    const check = this.checker.current(path);
    const findings = check?.findings.filter(({ file }) => file === path) ?? [];
    if (!check || findings.length === 0) return [];
    const wants = (kind: string): boolean => only?.some((asked) => `${kind}.`.startsWith(`${asked}.`)) ?? false;
    const actions = wants(FIX_ALL_KIND)
      ? [this.#fixAll("Fix all safely fixable Portwright findings", FIX_ALL_KIND, { uri, unsafe: false })]
      : [];
    if (only && !wants(CodeActionKind.QuickFix)) return actions;

    const here = findings.filter((finding) => {
      const { start, end } = rangeOf(finding);
      return !isBefore(end, range.start) && !isBefore(range.end, start);
    });
    if (here.length === 0) return actions;
    this.#verify(check, here);
    const offers = here.flatMap((finding) => (this.#verified.get(finding) ?? []).map((fix) => ({ finding, fix })));
    for (const { finding, fix } of uniqueBy(offers, ({ fix }) => JSON.stringify(fix))) {
      actions.push(...this.#forFix(check, finding, fix));
    }
    if (offers.some(({ fix }) => isAvailable(fix))) actions.push(...this.#forFile(uri, findings));
    const distinct = uniqueBy(here, ({ rule, line }) => `${rule} ${line}`);
    for (const finding of distinct) {
      actions.push(
        ...this.commandsFor(finding).map((command) => ({ ...this.#quickFix(command.title, finding), command })),
      );
    }
    for (const finding of distinct) {
      const edit = this.edits.write(check, [check.suppressionsOf(path).editFor(finding)]);
      actions.push({ ...this.#quickFix(`Ignore this finding (${finding.rule})`, finding), edit });
    }
    return actions;
  }

  /** Fills in the edit of "fix all", which is too costly to make before it is chosen. */
  resolve(action: CodeAction): CodeAction {
    if (!action.data) return action;
    const { uri, unsafe } = action.data as FixAllData;
    const file = pathOf(uri);
    const check = this.checker.current(file);
    if (!check) return action;
    const { texts, applied } = settle(check, { unsafe, file });
    const edits = [...texts].flatMap(([path, text]) => editsBetween(path, check.textOf(path), text));
    const advice = [...new Set(applied.flatMap((fix) => fix.advice ?? []))].join(" ") || undefined;
    const edit = this.edits.write(check, edits, unsafe ? { title: action.title, advice } : undefined);
    return { ...action, edit, command: advice ? message(advice) : undefined };
  }

  #forFix(check: Check, finding: CheckedFinding, fix: Fix): CodeAction[] {
    const action = this.#quickFix(fix.title, finding);
    if (isAvailable(fix)) {
      const edit = this.edits.write(check, fix.edits, fix.safe ? undefined : fix);
      return [{ ...action, edit, isPreferred: fix.safe, command: fix.advice ? message(fix.advice) : undefined }];
    }
    // VS Code's quick-fix menu hides disabled actions, so the reason also gets an action that can be chosen.
    const why = {
      ...action,
      title: `Why not “${fix.title}”?`,
      command: message(`“${fix.title}” cannot be done here: ${fix.disabled}`),
    };
    const showsDisabled = this.capabilities.textDocument?.codeAction?.disabledSupport;
    return showsDisabled ? [{ ...action, disabled: { reason: fix.disabled } }, why] : [why];
  }

  /** Offered only where it would do more than a single fix. Its fixes are verified when it is chosen. */
  #forFile(uri: string, findings: readonly CheckedFinding[]): CodeAction[] {
    const [safeEdits, allEdits] = [new Set<string>(), new Set<string>()];
    // Working a fix out takes time, and one that ports takes the longest, so no more are than it takes to decide.
    for (const finding of findings.toSorted((a, b) => RULE_TARGETS[a.rule].length - RULE_TARGETS[b.rule].length)) {
      const fixes = this.#verified.get(finding) ?? finding.fixes();
      for (const [edits, unsafe] of [
        [safeEdits, false],
        [allEdits, true],
      ] as const) {
        const fix = bulkFix(finding, fixes, { unsafe });
        if (fix) edits.add(JSON.stringify(fix.edits));
      }
      if (safeEdits.size > 1 && allEdits.size > safeEdits.size) break;
    }
    const [safe, all] = [safeEdits.size, allEdits.size];
    const kind = CodeActionKind.QuickFix;
    return [
      ...(safe > 1 ? [this.#fixAll("Fix all in file", kind, { uri, unsafe: false })] : []),
      ...(all > Math.max(safe, 1)
        ? [this.#fixAll("Fix all in file, with a preview of the unsafe fixes", kind, { uri, unsafe: true })]
        : []),
    ];
  }

  #fixAll(title: string, kind: string, data: FixAllData): CodeAction {
    const action = { title, kind, data };
    const resolvesLater = this.capabilities.textDocument?.codeAction?.resolveSupport?.properties.includes("edit");
    return resolvesLater ? action : this.resolve(action);
  }

  #quickFix(title: string, finding: CheckedFinding): CodeAction {
    return { title, kind: CodeActionKind.QuickFix, diagnostics: [this.board.fromFinding(finding).diagnostic] };
  }

  #verify(check: Check, findings: readonly CheckedFinding[]): void {
    const waiting = findings.filter((finding) => !this.#verified.has(finding));
    for (const [finding, fixes] of verifiedFixes(check, waiting)) this.#verified.set(finding, fixes);
  }
}

function message(text: string): Command {
  return { title: "Show advice", command: SHOW_MESSAGE, arguments: [text] };
}

function isBefore(a: Position, b: Position): boolean {
  return a.line < b.line || (a.line === b.line && a.character < b.character);
}
