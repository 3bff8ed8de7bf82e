// What can be decided only with all the callers in view: whose mistake a finding is, and how often it can happen.
import { type FunctionDefinition, type Node, producerOf, withoutCasts } from "../../../runtime/c";
import { append, type CallSite, parentsIn } from "../../model";
import type { OwnershipAnalysis } from "./analysis";
import { type Defect, isGraver } from "./defects";
import type { EntryPoint } from "./entry-points";
import { isZero, NULL } from "./ranges";
import { type Outcome, returnsNew } from "./summary";
import { isReleasedAfter, takerOf } from "./usage";
import { type Handover, isLent, newReference, type Reference, resourceOf } from "./values";

/** A finding in a caller, and the helper that may be the cause. */
interface Complaint {
  readonly defect: Defect;
  readonly handover: Handover;
}

export function blamed(analysis: OwnershipAnalysis, defects: readonly Defect[]): readonly Defect[] {
  // The innermost helper is asked first.
  const found = movedToHelpers(
    analysis,
    movedToHelpers(analysis, withLeaksInHelpers(analysis, defects), innermost),
    (handover) => handover,
  );
  const atImport = importOnly(analysis);
  const reported = new Set(found.map(({ node }) => node));
  const mixed = analysis.functions.flatMap((fn) => mixedReturns(analysis, fn));
  return distinct([...found, ...mixed.filter(({ node }) => !reported.has(node))]).map((defect) =>
    atImport.has(defect.function) ? { ...defect, severity: "info" } : defect,
  );
}

function innermost(handover: Handover): Handover {
  return handover.inner ? innermost(handover.inner) : handover;
}

function movedToHelpers(
  analysis: OwnershipAnalysis,
  defects: readonly Defect[],
  choose: (handover: Handover) => Handover,
): readonly Defect[] {
  const own: Defect[] = [];
  const byExit = new Map<Node, Complaint[]>();
  for (const defect of defects) {
    const outer = defect.consequences ? undefined : handoverOf(defect);
    const handover = outer && choose(outer);
    if (handover) append(byExit, handover.exit, { defect, handover });
    else own.push(defect);
  }
  const moved = [...byExit.values()].flatMap((group) => inHelper(analysis, group) ?? group.map(({ defect }) => defect));
  return [...own, ...moved];
}

/** A mistake that lies wholly in a macro's body is one mistake, however often the macro is used. */
function distinct(defects: readonly Defect[]): readonly Defect[] {
  const seen = new Set<string>();
  return defects.filter((defect) => {
    const { kind, node, function: fn } = defect;
    const writesFunction = producerOf(fn.body.first) !== undefined;
    const isTemporary =
      kind === "leak"
        ? !defect.reference.variable || producerOf(defect.reference.variable.token) !== undefined
        : kind === "unchecked-null" && defect.use.operand?.kind === "call";
    if (!writesFunction && !isTemporary) return true;
    const { file, start } = ([node.first, node.last].find((token) => !token.spelling.file.builtin) ?? fn.body.first)
      .spelling;
    const key = `${kind} ${start} ${fn.body.first.spelling.start} ${file.path}`;
    return (!writesFunction && !producerOf(node.last)) || (!seen.has(key) && seen.add(key));
  });
}

/** If several calls, and all that there are, drop the new reference that they pass, the helper was to take it over. */
function withLeaksInHelpers(
  { model: { calls, program }, entries }: OwnershipAnalysis,
  defects: readonly Defect[],
): readonly Defect[] {
  const dropped = new Map<Node, Defect>(
    defects.flatMap((defect) =>
      defect.kind === "leak" && !defect.reference.variable ? [[defect.node, defect] as const] : [],
    ),
  );
  const explained = new Set<Defect | undefined>();
  const found: Defect[] = [];
  for (const helper of dropped.size > 1 ? program.functions : []) {
    const sites = entries.of(helper) ? [] : calls.directCallsOf(helper);
    for (const [position, variable] of sites.length > 1 ? helper.parameters.entries() : []) {
      const leaks = sites.map(
        ({ call }) => call.arguments[position] && dropped.get(withoutCasts(call.arguments[position])),
      );
      const [first] = leaks;
      if (first?.kind !== "leak" || !leaks.every(Boolean)) continue;
      for (const leak of leaks) explained.add(leak);
      const reference = { ...first.reference, origin: helper, variable };
      const consequences = leaks.flatMap((leak) => leak?.node ?? []);
      found.push({
        ...first,
        function: helper,
        node: helper,
        reference,
        everywhere: true,
        places: [],
        trail: undefined,
        consequences,
      });
    }
  }
  return [...defects.filter((defect) => !explained.has(defect)), ...found];
}

/** Where a helper took over an argument that its caller did not mean to give. */
function takingIn(defect: Defect): Handover | undefined {
  return defect.kind === "borrowed-release"
    ? defect.handover
    : defect.kind === "double-release"
      ? defect.earlier.handover
      : undefined;
}

function handoverOf(defect: Defect): Handover | undefined {
  if (defect.kind === "error-without-exception") return defect.silent;
  if (defect.kind === "leak") return defect.reference.declined;
  const taking = takingIn(defect);
  if (taking) return taking;
  if (defect.kind === "use-after-release" || defect.kind === "double-release")
    return defect.reference.handover?.isEcho ? defect.reference.handover : undefined;
  const isDebt = defect.kind === "borrowed-return" || defect.kind === "borrowed-release";
  return isDebt && isLent(defect.reference) ? defect.reference.handover : undefined;
}

/** The reference that an outcome lends to its caller, which may be the caller's own argument. */
function lentBy(helper: FunctionDefinition, { result, parameters }: Outcome): Reference | undefined {
  if (result && "parameter" in result) {
    const variable = helper.parameters[result.parameter];
    const isLoan =
      variable &&
      resourceOf(variable.type) &&
      parameters[result.parameter]?.change === 0 &&
      !isZero(parameters[result.parameter]?.range ?? NULL);
    return isLoan
      ? newReference(resourceOf(variable.type) ?? "reference", "argument", helper, { variable })
      : undefined;
  }
  return result && !isZero(result.facts) && result.facts.reference?.source === "borrowed"
    ? result.facts.reference
    : undefined;
}

/** If the helper's other exits, or all its callers, expect otherwise, the one that differs is the mistake. */
function inHelper(analysis: OwnershipAnalysis, group: readonly Complaint[]): readonly Defect[] | undefined {
  const { defect: worst, handover } = group.reduce((gravest, each) =>
    isGraver(each.defect.severity, gravest.defect.severity) ? each : gravest,
  );
  const { helper, exit } = handover;
  const complaints = new Set(group.map((each) => each.handover.call));
  const sites = analysis.model.calls.directCallsOf(helper);
  const isUnanimous = sites.every(({ call }) => complaints.has(call));
  const place = {
    function: helper,
    node: exit,
    severity: worst.severity,
    trail: undefined,
    consequences: group.map(({ defect }) => defect.node),
  };
  if (worst.kind === "error-without-exception")
    return isUnanimous || complaints.size > 1 ? [{ kind: worst.kind, silent: undefined, ...place }] : undefined;
  if (worst.kind === "leak") {
    const reference = newReference("reference", "parameter", helper, {
      variable: helper.parameters[handover.position ?? 0],
    });
    const isExpected = complaints.size > 1 && complaints.size > sites.length / 2;
    return isExpected ? [{ kind: "leak", reference, places: [exit], ...place }] : undefined;
  }
  const outcomes = analysis.summaryOf(helper)?.outcomes ?? [];
  if (takingIn(worst)) {
    const effects = outcomes.flatMap(({ parameters }) => [...parameters.entries()]);
    const [position = -1, effect] = effects.find(([, { given }]) => given?.node === exit) ?? [];
    const reference = newReference("reference", "argument", helper, { variable: helper.parameters[position] });
    // One that releases the argument when it fails means to take it over.
    const isMeant = effects.some(([other, { given }]) => other === position && given?.how === "released");
    const isSlip = effect?.given?.how === "stored" || complaints.size > 1;
    const agreeing = sites.filter((site) => !complaints.has(site.call) && analysis.pays(site));
    return complaints.size > 2 * agreeing.length && isSlip && effect?.given && !isMeant
      ? [{ kind: "borrowed-release", reference, how: effect.given.how, ...place }]
      : undefined;
  }
  const reference = outcomes.flatMap((outcome) => (outcome.exit === exit && lentBy(helper, outcome)) || [])[0];
  const givesOther = outcomes.some(
    (outcome) =>
      outcome.result && "facts" in outcome.result && !isZero(outcome.result.facts) && !lentBy(helper, outcome),
  );
  const isOdd = outcomes.some(returnsNew) || (isUnanimous && (complaints.size > 1 || givesOther));
  return reference && isOdd ? [{ kind: "borrowed-return", reference, ...place }] : undefined;
}

/** Whether the caller, without asking which object it got, releases the result or gives it to Python. */
function takesForNew({ call, caller }: CallSite, entry: EntryPoint | undefined): boolean {
  const parents = parentsIn(caller);
  let user = parents.get(call);
  while (user?.kind === "cast") user = parents.get(user);
  if (user?.kind === "return") return entry?.returnsReference === true;
  const taker = user && takerOf([user], call);
  while (user && "type" in user) user = parents.get(user);
  return taker !== undefined && user !== undefined && isReleasedAfter(caller, user, taker);
}

/** A function must agree with itself. Callers show whether it means to lend a result, unless that is their own argument. */
function mixedReturns(analysis: OwnershipAnalysis, fn: FunctionDefinition): readonly Defect[] {
  if (analysis.entries.of(fn)) return [];
  const sites = analysis.model.calls.directCallsOf(fn);
  const outcomes =
    analysis.summaryOf(fn)?.outcomes.filter(({ status, outputs }) => !status.doubtful && outputs.length === 0) ?? [];
  if (!outcomes.some(returnsNew)) return [];
  return outcomes.flatMap((outcome): Defect[] => {
    const reference = lentBy(fn, outcome);
    if (
      reference &&
      sites.length > 0 &&
      (reference.source !== "argument" || !sites.some((site) => takesForNew(site, analysis.entries.of(site.caller))))
    )
      return [];
    // Its argument may be one that it takes over.
    if (
      !reference ||
      (reference.source === "argument" &&
        outcomes.some(({ parameters }) => parameters.some(({ change }) => change !== 0)))
    )
      return [];
    return [
      { kind: "borrowed-return", reference, function: fn, node: outcome.exit, severity: "error", trail: undefined },
    ];
  });
}

/** The functions that run only while a module is imported. */
function importOnly({ model: { calls, program }, entries }: OwnershipAnalysis): ReadonlySet<FunctionDefinition> {
  const found = new Set(
    program.functions.filter((fn) => /^(init|mod_exec|mod_create)$/.test(entries.of(fn)?.role ?? "")),
  );
  for (const fn of found) {
    for (const site of calls.callsIn(fn)) {
      for (const { definition } of calls.calleesAt(site)) {
        const isCandidate = definition && !found.has(definition) && !entries.of(definition);
        if (isCandidate && calls.directCallsOf(definition).every(({ caller }) => found.has(caller)))
          found.add(definition);
      }
    }
  }
  return found;
}
