// Tries to make a finding of `check` happen, with ever more means, and says whether it did.
import { isFreeThreaded, type RuntimeName } from "../../runtime/api";
import { type SourceText, spanOf, type TranslationUnit } from "../../runtime/c";
import {
  type Aim,
  type Focus,
  type Location,
  locate,
  type Reproduction,
  type RuleId,
  type RunFinding,
  type RunResult,
} from "../../runtime/report";
import { prepare, type SimulationRequest } from "../../runtime/simulation";
import { CONSEQUENCES, OBSTACLES, RUNTIME_FOR } from "./consequences";
import { type ExploreOptions, explore } from "./explorer";
import { contains } from "./findings";
import { generateScenario } from "./scenario";

export interface AimedResult extends RunResult {
  readonly reproduction: Reproduction;
  readonly runtime: RuntimeName;
  readonly scenario: SourceText | undefined;
}

/** `generatedPath` names the scenarios that it makes. The request's own, if it is not one of those, is tried first. */
export function reproduce(
  asked: SimulationRequest,
  aim: Aim,
  { generated, holders, onProgress }: ExploreOptions,
  generatedPath: string,
): AimedResult {
  const results: Omit<AimedResult, "reproduction">[] = [];
  for (const runtime of runtimesFor(aim.rule, asked)) {
    const { request, units } = prepare({ ...asked, runtime, onOutput: undefined });
    const target = new Target(aim, units);
    const made = (focus?: Focus): string => generateScenario(units, request.configuration, { focus, runtime });
    const texts = request.snippet
      ? []
      : new Set([...(target.function ? [made({ function: target.function })] : []), made()]);
    const scenarios = [
      ...(generated ? [] : [request.scenario]),
      ...[...texts].map((text) => ({ path: generatedPath, text })),
    ];
    for (const scenario of scenarios) {
      const result = explore(
        { ...request, scenario },
        {
          generated: scenario?.path === generatedPath,
          failEach: !OBSTACLES.has(aim.rule),
          holders,
          onProgress,
          tries: ({ stack }) => !target.function || stack.some((entry) => entry.function === target.function),
          until: (finding) => target.likeness(finding) > 0,
        },
      );
      const ran = { ...result, runtime, scenario };
      const [finding] = result.diagnostics
        .filter((each) => target.likeness(each) > 0)
        .sort((a, b) => target.likeness(b) - target.likeness(a));
      if (finding)
        return { ...ran, reproduction: { happened: true, message: success(aim, finding, runtime), finding } };
      if (OBSTACLES.has(aim.rule)) return { ...ran, reproduction: { happened: false, message: NO_FAULT } };
      results.push(ran);
    }
  }
  const [first] = results as [Omit<AimedResult, "reproduction">];
  return { ...first, reproduction: { happened: false, message: failure(aim, results) } };
}

const NO_FAULT = "There is no fault to bring about: this finding stands in the way of a port, and the code runs today.";

function runtimesFor(rule: RuleId, { runtime = "cpython", configuration, sources }: SimulationRequest): RuntimeName[] {
  const mayMove = !isFreeThreaded(configuration.python) && sources.some(({ text }) => /\bHPy/.test(text));
  const wanted = RUNTIME_FOR[rule] ?? [runtime, "moving-gc"];
  const possible = wanted.filter((each) => each !== "moving-gc" || mayMove);
  return possible.length > 0 ? [...new Set(possible)] : [runtime];
}

/** Tells a run's findings that show the one aimed at from those that only lie near it. */
class Target {
  /** Undefined if the finding is about a definition. */
  readonly function: string | undefined;
  readonly #extent: Location | undefined;

  constructor(
    private readonly aim: Aim,
    units: readonly TranslationUnit[],
  ) {
    const definition = units.flatMap((unit) => unit.functions).find(({ symbol }) => symbol.name === aim.function);
    this.function = definition?.symbol.name;
    this.#extent = definition && locate(spanOf(definition));
  }

  /** Zero if it is something else. */
  likeness(finding: RunFinding): number {
    const { aim } = this;
    const extent = this.#extent;
    const consequence = CONSEQUENCES[aim.rule];
    const isSame = finding.rule === aim.rule;
    if (!isSame && !consequence?.rules.includes(finding.rule)) return 0;
    const places = [finding, ...finding.related];
    const shares = ({ file, line }: Pick<Location, "file" | "line">): boolean =>
      places.some((place) => place.file === file && place.line === line);
    if ([aim, ...(aim.related ?? [])].some(shares)) return isSame ? 4 : 3;
    if (consequence?.showsElsewhere || !extent) return isSame ? 2 : 1;
    // A function may lose several references, and both kinds of finding name the line that took theirs.
    if (aim.rule === "leak" && aim.related?.length) return 0;
    const isInside = places.some((place) => contains(extent, place));
    return isInside ? (isSame ? 2 : 1) : 0;
  }
}

function success(aim: Aim, finding: RunFinding, runtime: RuntimeName): string {
  const shape = finding.rule === aim.rule ? "" : `, as \`${finding.rule}\``;
  const cause = finding.related.find(({ message }) => message.startsWith("it happens when"));
  const when = cause ? `, when the call on line ${cause.line} fails` : "";
  return `It happened on \`${runtime}\`${shape}${when}: ${finding.message}`;
}

function failure({ file, line }: Aim, results: readonly Omit<AimedResult, "reproduction">[]): string {
  const runtimes = [...new Set(results.map(({ runtime }) => `\`${runtime}\``))].join(" or ");
  const misses = ({ exploration }: RunResult): boolean =>
    exploration?.unreached.some((range) => range.file === file && range.line <= line && line <= range.endLine) ?? false;
  const stop =
    results.find(({ outcome }) => outcome !== "ok")?.stop ??
    results[0]?.skipped?.map(({ reason }) => ({ message: reason }))[0];
  const obstacle = stop ? ` A run stopped early: ${stop.message}` : "";
  const reach = results.every(misses)
    ? `no run reached line ${line}`
    : "the scenarios tried may not be the ones that it needs";
  return `It did not happen on ${runtimes}, which does not clear the code: ${reach}.${obstacle}`;
}
