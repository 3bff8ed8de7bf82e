// What the debug console says, beside what the run prints.
import type { SourceText } from "../../runtime/c";
import { ENDINGS, type Finding, type Location, plural, type RunResult } from "../../runtime/report";
import { GENERATED_SCENARIO, type SimulationJob } from "../workspace";
import type { DebuggeeEvent } from "../workspace/debuggee-messages";
import { nameOf } from "./presentation";

type Write = (category: "console" | "stdout" | "stderr", text: string, at?: Location) => void;

export class DebugConsole {
  #findings = 0;

  constructor(private readonly send: Write) {}

  begin({ sources, runtime, seed }: SimulationJob, scenario: SourceText | undefined): void {
    const script = scenario?.path === GENERATED_SCENARIO ? "a generated scenario" : scenario && nameOf(scenario.path);
    const files = sources.map(({ path }) => nameOf(path)).join(", ");
    this.#say(`Simulating ${files}${script ? ` with ${script}` : ""} on ${runtime}, seed ${seed ?? 0}.`);
  }

  write(event: Exclude<DebuggeeEvent, { kind: "halted" }>): void {
    if (event.kind === "output") this.send(event.stream, event.text);
    else if (event.kind === "log") this.#say(event.text, event.at);
    else if (event.kind === "finding") this.#tell(event.finding);
    else if (event.kind === "ended") this.#end(event.result);
    else this.send("stderr", `${event.message}\n`);
  }

  #tell(finding: Finding): void {
    const { severity, rule, message, related, file } = finding;
    this.#findings++;
    this.send("stderr", `${severity}[${rule}]: ${message}\n`, file ? finding : undefined);
    for (const note of related) this.#say(`  ${note.message}`, note);
  }

  #end({ outcome, stop }: Pick<RunResult, "outcome" | "stop">): void {
    const found = this.#findings > 0 ? plural(this.#findings, "finding") : "no findings";
    if (outcome === "ok" || outcome === "fault" || !stop) this.#say(`${ENDINGS[outcome]}: ${found}.`);
    else this.#say(`${ENDINGS[outcome]}: ${stop.message}`, stop.at);
  }

  #say(line: string, at?: Location): void {
    this.send("console", `${line}\n`, at);
  }
}
