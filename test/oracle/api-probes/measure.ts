// Calls every API function on a real interpreter: as it should be called, with each object null, and with one of the wrong type.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ConcreteType } from "../../../runtime/api";
import { NULL_OUTCOMES } from "../../../runtime/api/facts/nulls";
import { type Interpreter, runReal } from "../real";
import { EXCLUSIVE, SAMPLES } from "./arguments";
import { type Probe, probesOf } from "./calls";

export type Outcome = "crashes" | "raises" | "deletes" | "passes";

/** What a call with good arguments did. Null stands for what could not be seen. */
export interface Ordinary {
  readonly raised: boolean;
  readonly value: number;
  readonly kinds: readonly ConcreteType[] | null;
  /** Arguments whose count rose. */
  readonly gained: readonly number[];
  /** Arguments whose count fell, or did not rise with their holders. */
  readonly lost: readonly number[];
  readonly result?: "new" | "borrowed" | null;
  readonly outputs?: readonly ("new" | "borrowed" | null)[];
}

export interface Measurement extends Probe {
  readonly ordinary: Ordinary | "crashes";
  readonly nulls: Readonly<Record<number, Outcome>>;
  readonly strangers: Readonly<Record<number, Outcome>>;
  readonly accepted: readonly ConcreteType[] | null;
}

const fixture = (name: string): string => readFileSync(resolve("test/oracle/api-probes", name), "utf8");
const asPython = (value: unknown): string => `__import__("json").loads(${JSON.stringify(JSON.stringify(value))})`;

export function measure(python: Interpreter, family: "capi" | "hpy"): Measurement[] {
  const probes = probesOf(python.version, family);
  const cases = probes.map(({ statement }, index) => `    case ${index}: { ${statement} break; }`);
  const described = probes.map(({ facts, arity, objects }) => ({
    arity,
    objects,
    typed: facts.expects.map(({ argument }) => argument),
    tests: facts.tests !== undefined,
    sets: facts.name.includes("_Set"),
    exclusive: EXCLUSIVE.test(facts.name),
  }));
  const real = runReal({
    sources: [{ path: "m.c", text: fixture("module.c").replace("    // cases", () => cases.join("\n")) }],
    script: `PROBES = ${asPython(described)}\nSAMPLES = ${asPython(SAMPLES)}\n${fixture("driver.py")}`,
    abi: family === "hpy" ? "hybrid" : "capi",
    debug: false,
    flags: ["-g0", "-w", "-fno-builtin"],
    python,
  });
  if (real.status !== 0) throw new Error(`the probes failed on Python ${python.version}:\n${real.stderr}`);
  const lines = real.stdout.trim().split("\n");
  return probes.map((probe, index) => ({ ...probe, ...JSON.parse(lines[index] ?? "") }));
}

/** Whether the call with good arguments did what it is for. */
export function worked({ ordinary, facts }: Measurement): boolean {
  return (
    ordinary !== "crashes" &&
    (!ordinary.raised || facts.error === "always" || /^PyErr_(?:Restore|SetRaised)/.test(facts.name))
  );
}

/** What null does to each object argument, as far as the measurement shows. */
export function nullOutcomes(measurement: Measurement): Map<number, Outcome> {
  const { ordinary, nulls } = measurement;
  if (ordinary === "crashes" || !worked(measurement)) return new Map();
  // A call whose work is to raise shows only crashes.
  const shown = Object.entries(nulls).filter(([, outcome]) => !ordinary.raised || outcome === "crashes");
  return new Map(shown.map(([index, outcome]) => [Number(index), outcome]));
}

/** How the table records an outcome. Deleting what is absent raises, which is not what null did. */
export function nullLetter({ facts }: Measurement, index: number, outcome: Outcome): string {
  return outcome === "deletes" || facts.deletesOnNull.includes(index) ? NULL_OUTCOMES.passes : NULL_OUTCOMES[outcome];
}
