import { spanOf, type TranslationUnit, tokenRange } from "../../runtime/c";
import { Inspector } from "../../runtime/inspect";
import { DEFAULT_LIMITS } from "../../runtime/machine";
import { type Location, locate, type Outcome, type WorksheetStatement } from "../../runtime/report";
import { prepare, type Run, runTrial, type SimulationRequest } from "../../runtime/simulation";
import { Recorder } from "./recorder";
import { WatchedScript } from "./watched-script";

/** Watching is slower than running, so a run that is known to reach its limit is watched for this share of it. */
const SHARE_OF_ENDLESS_RUN = 0.1;
/** To keep each statement's value takes steps of its own. */
const ROOM_FOR_WATCHING = 2;

/**
 * What each of a snippet's statements comes to, in the order in which they end in the text. It takes a run of its
 * own, so that the one which is reported, and ended in `outcome`, stays as written.
 */
export function evaluateWorksheet(asked: SimulationRequest, outcome: Outcome): WorksheetStatement[] {
  const share = outcome === "limit" ? SHARE_OF_ENDLESS_RUN : ROOM_FOR_WATCHING;
  const steps = Math.ceil((asked.limits?.steps ?? DEFAULT_LIMITS.steps) * share);
  const { request, units } = prepareWithScript({ ...asked, limits: { ...asked.limits, steps } });
  const [unit] = units;
  if (!unit) return [];
  let recorder: Recorder | undefined;
  if (unit.script) {
    const script = new WatchedScript(unit.script);
    const watch = (run: Run): void => {
      recorder = new Recorder(new Inspector(run, units), unit, script);
      run.machine.probe = { script: () => script.definition, statement: (frame) => recorder?.reach(frame) };
    };
    runTrial(request, units, { watch });
  }
  const ran = recorder?.statements(outcome === "limit") ?? [];
  return [...ran.filter((inner) => !ran.some((outer) => sumsUp(outer, inner))), ...notUnderstood(unit)].sort(
    (one, other) => one.endLine - other.endLine || one.endColumn - other.endColumn,
  );
}

/** Values are read as statements run, so a worksheet that has only declarations so far is given an empty one. */
function prepareWithScript(asked: SimulationRequest): ReturnType<typeof prepare> {
  const prepared = prepare(asked);
  const [unit] = prepared.units;
  if (!unit || unit.script || unit.errors.length > 0 || unit.globals.length === 0) return prepared;
  const sources = asked.sources.map(({ path, text }) => ({ path, text: `${text}\n\n;(void)0;` }));
  return prepare({ ...asked, sources });
}

/** A loop or a branch that ends on the line of a statement inside it speaks for that statement. */
function sumsUp(outer: Location, inner: Location): boolean {
  const startsBefore = (outer.line - inner.line || outer.column - inner.column) < 0;
  return outer.endLine === inner.endLine && outer.endColumn >= inner.endColumn && startsBefore;
}

/** What the run passes over in silence: a declaration or a directive that cannot be read. */
function notUnderstood({ items, errors }: TranslationUnit): WorksheetStatement[] {
  const broken = items.filter((item) => item.kind === "broken");
  const others = errors.filter(({ message }) => !broken.some(({ reason }) => reason === message));
  return [...broken.map(({ first, reason }) => ({ token: first, message: reason })), ...others].flatMap(
    ({ token, message }) => {
      const span = spanOf(tokenRange(token));
      const summary = `not understood: ${message.replaceAll("`", "'")}`;
      const nothing = { values: [], changes: [], freed: [], output: "", times: 0 };
      return span.file.builtin ? [] : [{ ...locate(span), ...nothing, problem: message, summary }];
    },
  );
}
