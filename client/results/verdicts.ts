import { plural } from "../../runtime/report";
import type { Reproduction, Run, SimulateResult } from "../../server/protocol";
import { type Content, html, type Markup, prose } from "../view/markup";
import { chooser, link, step, type Tone, verdict } from "./parts";
import { runsOf } from "./state";

const OUTCOMES: Record<Run["outcome"], { readonly tone: Tone; readonly words: string; readonly short: string }> = {
  ok: { tone: "good", words: "The run finished", short: "Finished" },
  fault: { tone: "error", words: "A fault stopped the run", short: "Stopped by a fault" },
  exception: { tone: "error", words: "An uncaught exception ended the run", short: "Uncaught exception" },
  unsupported: {
    tone: "info",
    words: "The run met something that the simulator does not model",
    short: "Not modelled",
  },
  limit: { tone: "warning", words: "The run reached a limit", short: "Reached a limit" },
};

function found({ findings }: Run): string {
  return findings.length > 0 ? plural(findings.length, "finding") : "no findings";
}

function toneOf({ outcome, findings, skipped = [] }: Run): Tone {
  if (outcome !== "ok") return OUTCOMES[outcome].tone;
  if (findings.some(({ severity }) => severity === "error")) return "error";
  if (skipped.length > 0 || findings.some(({ severity }) => severity === "warning")) return "warning";
  return findings.length > 0 ? "info" : "good";
}

/** How a run ended, and how much it covered, so that a clean one claims no more than that. */
export function runVerdict(run: Run): Markup {
  const { outcome, skipped = [], stop, reach, failures } = run;
  const gaps = skipped.length > 0 ? `, but ${plural(skipped.length, "step")} could not be run` : "";
  const covered = [
    reach && `It reached ${reach.reached} of ${plural(reach.lines, "line")}.`,
    failures !== undefined && ` ${plural(failures, "call")} ${failures === 1 ? "was" : "were each"} made to fail.`,
  ];
  return verdict(toneOf(run), OUTCOMES[outcome].words + (outcome === "ok" ? `, with ${found(run)}${gaps}` : ""), [
    html` <span class="context">${covered}</span>`,
    stop && html`<p>${step(stop)}</p>`,
  ]);
}

export function reproductionVerdict({ rule, place, happened, message }: Reproduction): Markup {
  const details = html` <span class="context">The checker reported ${rule} at ${link(place)}.</span><p>${prose(message)}</p>`;
  return happened ? verdict("error", "Reproduced", details) : verdict("info", "Not reproduced", details);
}

/** The runtimes side by side. Choosing one shows its run below. */
export function comparison(result: SimulateResult, chosen: number): Markup {
  const cards = runsOf(result).map((run, index): Content => {
    if ("refused" in run)
      return html`<div class="card info"><h3>${run.runtime}</h3><p>Not run: ${prose(run.refused)}</p></div>`;
    const findings = [...new Set(run.findings.map(({ rule }) => rule))].map((rule) => {
      const same = run.findings.filter((finding) => finding.rule === rule);
      return html`<li class="${same[0]?.severity}"><span class="rule">${rule}</span>${same.length > 1 && ` ×${same.length}`}</li>`;
    });
    const differs =
      run.stdout !== result.stdout && html`<p class="context">Prints other output than ${result.runtime}</p>`;
    return html`<div class="card ${toneOf(run)}"><h3>${chooser({ run: index }, run.runtime, index === chosen)}</h3>
<p>${OUTCOMES[run.outcome].short}, ${found(run)}</p><ul>${findings}</ul>${differs}</div>`;
  });
  return html`<section class="comparison" aria-label="Runtimes side by side">${cards}</section>`;
}
