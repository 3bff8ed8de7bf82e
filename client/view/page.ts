import type { Place, SimulateResult, SimulationFinding, Step, Story, StoryEvent } from "../../server/protocol";
import { plural } from "../text";
import { type Content, html, type Markup, prose } from "./markup";

/** The page's links are these commands, and no other is allowed. */
export const VIEW_COMMANDS = {
  reveal: "portwright.reveal",
  again: "portwright.simulateAgain",
  cancel: "portwright.cancelSimulation",
} as const;

export type ViewState = { readonly title: string } & (
  | { readonly kind: "running" | "cancelled"; readonly output: string }
  | { readonly kind: "failed"; readonly message: string }
  | { readonly kind: "finished"; readonly result: SimulateResult }
);

/** The first few stories start open, so that a small run is read without a click. */
const OPEN_STORIES = 4;

type Tone = "good" | "info" | "warning" | "error";

const VERDICTS: Record<SimulateResult["outcome"], readonly [Tone, string]> = {
  ok: ["good", "The run finished"],
  fault: ["error", "A fault stopped the run"],
  exception: ["error", "An uncaught exception ended the run"],
  unsupported: ["info", "The run met something that the simulator does not model"],
  limit: ["warning", "The run reached a limit"],
};

export function content(state: ViewState): string {
  return html`<h1>Simulation of ${state.title}</h1>${body(state)}`.source;
}

function body(state: ViewState): Content {
  const again = html`<a href="command:${VIEW_COMMANDS.again}">Run again</a>`;
  if (state.kind === "finished") return finished(state.result, again);
  if (state.kind === "failed")
    return [verdict("error", "It could not be run", { message: state.message }), html`<p>${again}</p>`];
  if (state.kind === "cancelled")
    return [verdict("info", "The run was cancelled"), html`<p>${again}</p>`, output("Output", state.output)];
  const cancel = html`<p><a href="command:${VIEW_COMMANDS.cancel}">Cancel</a></p>`;
  return [verdict("info", "It is running"), cancel, output("Output", state.output)];
}

function finished(result: SimulateResult, again: Markup): Content {
  const { outcome, findings, stories, objects, scenario, skipped = [] } = result;
  const [tone, words] = VERDICTS[outcome];
  const found = findings.length > 0 ? `, with ${plural(findings.length, "finding")}` : ", with no findings";
  const gaps = skipped.length > 0 ? `, but ${plural(skipped.length, "step")} could not be run` : "";
  const isClean = skipped.length === 0 && findings.every(({ severity }) => severity === "info");
  const script = scenario && link(scenario.place, scenario.text === undefined ? undefined : "Generated scenario");
  return [
    html`<p class="context">${script && [script, " · "]}CPython ${result.python} · ${again}</p>`,
    result.stale &&
      html`<p class="stale" role="status">The code has changed since this run, so lines may have moved.</p>`,
    outcome === "ok" ? verdict(isClean ? tone : "warning", words + found + gaps) : verdict(tone, words, result.stop),
    findings.length > 0 && html`<section><h2>Findings</h2>${findings.map(finding)}</section>`,
    skipped.length > 0 &&
      html`<section><h2>Not run</h2><ul>${skipped.map((each) => html`<li>${step(each)}</li>`)}</ul></section>`,
    output("Output", result.stdout),
    output("Standard error", result.stderr),
    stories.length > 0 &&
      html`<section><h2>Objects</h2>${stories.map((each, index) => story(each, index < OPEN_STORIES))}
${objects > stories.length && html`<p class="context">${plural(objects - stories.length, "more object")}: <code>portwright run --format json</code> lists them all.</p>`}</section>`,
  ];
}

function verdict(tone: Tone, words: string, detail?: Step): Markup {
  return html`<div class="verdict ${tone}" role="status"><strong>${words}.</strong>${detail && html`<p>${step(detail)}</p>`}</div>`;
}

function output(heading: string, text: string): Content {
  // A line break straight after the opening tag is dropped, so one is put there to be dropped.
  return (
    text !== "" && html`<section><h2>${heading}</h2><pre tabindex="0" aria-label="${heading}">\n${text}</pre></section>`
  );
}

function finding({ severity, rule, message, place, chain }: SimulationFinding): Markup {
  return html`<article class="finding ${severity}">
<h3><span class="severity">${severity}</span> ${rule} ${place && link(place)}</h3>
<p>${prose(message)}</p>
${chain.length > 0 && html`<ol>${chain.map((each) => html`<li>${step(each)}</li>`)}</ol>`}
</article>`;
}

function story({ number, type, freed, events, omitted }: Story, open: boolean): Markup {
  const rows = events.map(event);
  if (omitted)
    rows.splice(
      omitted.after,
      0,
      html`<tr><td></td><td colspan="2">… ${plural(omitted.count, "more event")}</td></tr>`,
    );
  const fate = `${freed ? "freed" : "alive at the end"}, ${plural(events.length + (omitted?.count ?? 0), "event")}`;
  return html`<details${open && " open"}><summary><strong>${type}</strong> #${number} <span class="context">${fate}</span></summary>
<table><thead><tr><th scope="col">Where</th><th scope="col">What happened</th><th scope="col">Count</th></tr></thead>
<tbody>${rows}</tbody></table></details>`;
}

function event({ place, message, count }: StoryEvent): Markup {
  return html`<tr><td>${place && link(place)}</td><td>${prose(message)}</td><td>${count}</td></tr>`;
}

function step({ message, place }: Step): Content {
  return [place && [link(place), " "], prose(message)];
}

function link(place: Place, label: string = place.label): Markup {
  // VS Code decodes a command's arguments twice, which would spoil the escapes in a URI; JSON can hide them.
  const query = encodeURIComponent(JSON.stringify([place]).replaceAll("%", "\\u0025"));
  return html`<a class="place" href="command:${VIEW_COMMANDS.reveal}?${query}" title="Go to ${place.label}">${label}</a>`;
}
