import { type Formula, formulaFor, type Inspector, reasonOf } from "../inspect";
import type { HostFrame, StackEntry } from "../machine";
import type { Location } from "../report";
import type { BreakpointRequest, PlacedBreakpoint } from "./messages";
import type { Placement } from "./places";
import { headline } from "./snapshot";

type Terms = Omit<BreakpointRequest, "line">;

interface Breakpoint extends Terms {
  readonly id: number;
  readonly at: Location;
  readonly isDue: (hits: number) => boolean;
  hits: number;
  /** By statement, as each on a line may see other variables. */
  readonly conditions: WeakMap<StackEntry, Formula>;
}

const HIT_TESTS: Readonly<Record<string, (hits: number, wanted: number) => boolean>> = {
  "==": (hits, wanted) => hits === wanted,
  ">=": (hits, wanted) => hits >= wanted,
  ">": (hits, wanted) => hits > wanted,
  "<=": (hits, wanted) => hits <= wanted,
  "<": (hits, wanted) => hits < wanted,
  "%": (hits, wanted) => hits % wanted === 0,
};

function hitTest(condition: string | undefined): Breakpoint["isDue"] | undefined {
  if (!condition?.trim()) return () => true;
  const [, operator, wanted] = /^\s*(==|>=|>|<=|<|%)?\s*(\d+)\s*$/.exec(condition) ?? [];
  const test = HIT_TESTS[operator ?? "=="];
  return wanted === undefined || !test ? undefined : (hits) => test(hits, Number(wanted));
}

export class Breakpoints {
  readonly #groups = new Map<string, readonly Breakpoint[]>();
  #byLine = new Map<number, Breakpoint[]>();
  #made = 0;

  constructor(private readonly log: (text: string, at: Location) => void) {}

  /** Replaces a group: those of one file, or those set by a function's name. */
  set(group: string, requests: readonly (Terms & { readonly placement: Placement })[]): PlacedBreakpoint[] {
    const earlier = this.#groups.get(group) ?? [];
    const kept: Breakpoint[] = [];
    const answers = requests.map(({ placement, condition, hitCondition, logMessage }): PlacedBreakpoint => {
      const id = ++this.#made;
      const isDue = hitTest(hitCondition);
      if ("refused" in placement) return { id, ...placement };
      if (!isDue) return { id, refused: "A hit count is a number, as in `3`, `>= 3` or `% 3`." };
      const { at } = placement;
      // To add a breakpoint sends all the others of its file again, which must not start their counts afresh.
      const hits = earlier.find((old) => old.at.line === at.line && old.hitCondition === hitCondition)?.hits ?? 0;
      kept.push({ id, at, condition, hitCondition, logMessage, isDue, hits, conditions: new WeakMap() });
      return { id, at };
    });
    this.#groups.set(group, kept);
    this.#byLine = new Map();
    for (const breakpoint of [...this.#groups.values()].flat()) {
      const { line } = breakpoint.at;
      this.#byLine.set(line, [...(this.#byLine.get(line) ?? []), breakpoint]);
    }
    return answers;
  }

  /** The ids of those that stop a frame which has come to a new line. Undefined if none does. */
  hitBy(inspector: Inspector, frame: HostFrame, entry: StackEntry): number[] | undefined {
    const here = this.#byLine.get(entry.at.line)?.filter(({ at }) => at.file === entry.at.file);
    const hit = here && inspector.unobserved(() => here.filter((each) => this.#stops(each, inspector, frame, entry)));
    return hit?.length ? hit.map(({ id }) => id) : undefined;
  }

  #stops(breakpoint: Breakpoint, inspector: Inspector, frame: HostFrame, entry: StackEntry): boolean {
    const { condition, conditions, logMessage, at } = breakpoint;
    try {
      if (condition?.trim()) {
        const formula = conditions.get(entry) ?? formulaFor(inspector, frame, condition);
        conditions.set(entry, formula);
        if (!formula.isTrue(frame)) return false;
      }
    } catch (error) {
      // To go on in silence would look as if the condition were false.
      this.log(`The condition \`${condition}\` cannot be worked out: ${reasonOf(error)}`, at);
      return true;
    }
    if (!breakpoint.isDue(++breakpoint.hits)) return false;
    if (!logMessage) return true;
    const workedOut = (_: string, expression: string): string => {
      try {
        return headline(inspector.show(formulaFor(inspector, frame, expression).value(frame)));
      } catch (error) {
        return `<${reasonOf(error)}>`;
      }
    };
    this.log(logMessage.replace(/\{([^{}]+)\}/g, workedOut), at);
    return false;
  }
}
