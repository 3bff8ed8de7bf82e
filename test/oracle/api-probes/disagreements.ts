// Where a measurement contradicts the facts.
import { isKindOf, type Ownership } from "../../../runtime/api";
import { NULL_OUTCOMES, recordedNulls } from "../../../runtime/api/facts/nulls";
import { type Measurement, nullLetter, nullOutcomes, type Ordinary, worked } from "./measure";

/** What these take goes where the collector cannot see it, so a stolen reference looks like an ignored one. */
const HIDDEN_THEFT = /^PyErr_SetExcInfo$/;

function* ownership(what: string, stated: Ownership | undefined, seen: Ordinary["result"]): Iterable<string> {
  if (seen && stated?.kind !== "unknown" && stated?.kind !== seen) yield `${what} is ${seen}`;
}

function* references({ facts, objects }: Measurement, seen: Ordinary): Iterable<string> {
  yield* ownership("the result", facts.result, seen.result);
  for (const [index, output] of (seen.outputs ?? []).entries())
    yield* ownership(`output ${index}`, facts.outputs.find(({ argument }) => argument === index)?.ownership, output);
  const taken = [...facts.steals, ...facts.stealsOnSuccess, ...facts.releases];
  for (const [index] of objects) {
    const isLost = seen.lost.includes(index);
    if (isLost && !taken.includes(index)) yield `argument ${index} is stolen`;
    if (!isLost && taken.includes(index) && !HIDDEN_THEFT.test(facts.name)) yield `argument ${index} is not stolen`;
    if ([...facts.retains, ...facts.acquires].includes(index) && !seen.gained.includes(index))
      yield `argument ${index} is not kept`;
  }
}

function* values({ facts, accepted }: Measurement, { kinds, value }: Ordinary): Iterable<string> {
  const { resultType, success, tests } = facts;
  if (resultType && kinds && !kinds.includes(resultType)) yield `the result is no ${resultType}`;
  const most = { zero: 0, boolean: 1, natural: Number.POSITIVE_INFINITY, any: undefined }[success];
  if (most !== undefined && facts.error !== "always" && (value < 0 || value > most)) yield `it succeeds with ${value}`;
  const others = accepted?.filter((kind) => tests && !isKindOf(kind, tests) && !isKindOf(tests, kind)) ?? [];
  if (others.length > 0) yield `it is true of ${others.join(", ")}`;
}

function* nulls(measurement: Measurement): Iterable<string> {
  const { name, deletesOnNull } = measurement.facts;
  for (const [index, outcome] of nullOutcomes(measurement)) {
    const recorded = recordedNulls(name)[index] ?? NULL_OUTCOMES.passes;
    const fits = recorded === NULL_OUTCOMES.varies || recorded === nullLetter(measurement, index, outcome);
    if (!fits || (outcome === "deletes" && !deletesOnNull.includes(index))) yield `null for ${index} ${outcome}`;
  }
}

function* types({ facts, strangers }: Measurement): Iterable<string> {
  for (const { argument, checked } of facts.expects) {
    if (strangers[argument] === (checked ? "crashes" : "raises"))
      yield `another type for ${argument} ${strangers[argument]}`;
  }
}

export function disagreements(measurement: Measurement): string[] {
  const { ordinary, facts } = measurement;
  const found = [...nulls(measurement)];
  if (ordinary !== "crashes" && worked(measurement))
    found.push(...references(measurement, ordinary), ...values(measurement, ordinary), ...types(measurement));
  return found.map((text) => `${facts.name}: ${text}`);
}
