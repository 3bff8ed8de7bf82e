// Python can run a finalizer twice. A release in a macro or a helper cannot become a `Py_CLEAR`, so the finalizer
// empties the field after it.
import { textOf } from "../../../runtime/c";
import { apiName, roleOf } from "../../flow";
import { partText, type TracedCall } from "../../model";
import { refuse } from "../refusal";
import type { Extract } from "../split-destroy";

export interface Release {
  readonly step: TracedCall;
  /** As it would follow `self->`. */
  readonly field: string;
}

function refuseTwice({ node }: TracedCall): never {
  return refuse(`\`${textOf(node)}\` would release twice if the finalizer ran twice: make it a \`Py_CLEAR\` first`);
}

export function releaseOf(step: TracedCall): Release {
  const [part, another] = (step.arguments[0] ?? []).filter((meaning) => meaning.kind === "part");
  const isOwn = part?.path.every((access, index) => access !== "element" && (index === 0 || !access.arrow));
  if (!part || another || !isOwn || !/^Py_(X?DECREF|DecRef)$/.test(apiName(step))) refuseTwice(step);
  return { step, field: partText(part) };
}

/** `lines` are the extract's, and `struct` is an expression for the instance's struct. */
export function emptyingAfter(
  lines: readonly string[],
  releases: readonly Release[],
  extract: Extract,
  struct: string,
): readonly string[] {
  const places = [...new Set(releases.map(({ field }) => `${struct}->${field}`))];
  const emptied = [...lines, ...places.map((place) => `${place} = NULL;`)];
  const strict = releases.find(({ step }) => apiName(step) === "Py_DECREF");
  if (!strict) return emptied;
  // `Py_DECREF` cannot take the null of a second run, so all the work is skipped then. That must lose nothing.
  const other = extract.steps.find(
    (step) =>
      step.kind === "call" &&
      !["helper", "query"].includes(roleOf(step)) &&
      !apiName(step).startsWith("PyGILState_") &&
      !releases.some((each) => each.step === step && each.field === strict.field),
  );
  if (other) refuseTwice(strict.step);
  return [`if (${struct}->${strict.field} != NULL) {`, ...emptied.map((line) => (line === "" ? "" : `\t${line}`)), "}"];
}
