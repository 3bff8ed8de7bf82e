// A header that is missing stops nothing by itself, so it is named only when a run stops at something that C lacks.
import type { TranslationUnit } from "../c";
import type { RunResult, SkippedStep } from "../report";

type Stop = NonNullable<RunResult["stop"]>;

const MAX_NAMED = 3;
const ADVICE = /(?<=\.) The headers? `.* not found: add .*$/;

/** Adds the headers that were not found: those of the file where it stopped, if that is C. */
export function withMissingHeaders({ message, at }: Stop, units: readonly TranslationUnit[]): Stop {
  const own = units.filter(({ files }) => files.some(({ path }) => path === at?.file));
  const missing = (own.length > 0 ? own : units)
    .flatMap(({ inclusions }) => inclusions)
    .filter(({ resolved }) => resolved === "missing");
  const names = [...new Set(missing.map(({ name }) => `\`${name}\``))];
  const place = at && { at };
  if (names.length === 0) return { message, ...place };
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  const listed = names.slice(0, MAX_NAMED).join(", ") + more;
  const advice =
    names.length === 1
      ? `The header ${listed} was not found: add its folder`
      : `The headers ${listed} were not found: add their folders`;
  const sentence = message.endsWith(".") ? message : `${message}.`;
  return { message: `${sentence} ${advice} with \`-I\`, or to the setting \`portwright.include\`.`, ...place };
}

/** One header can stop every step of a scenario. Only the first says so. */
export function advisingOnce(steps: readonly SkippedStep[]): SkippedStep[] {
  const given = new Set<string>();
  const once = (advice: string): string => {
    if (given.has(advice)) return "";
    given.add(advice);
    return advice;
  };
  return steps.map((step) => ({ ...step, reason: step.reason.replace(ADVICE, once) }));
}
