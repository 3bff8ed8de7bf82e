import { plural } from "../../runtime/report";
import {
  type LineCoverage,
  type Run,
  SIMULATION_RUNTIMES,
  type SimulateOptions,
  type SimulateResult,
  type SimulationFinding,
  type Story,
  type StoryEvent,
} from "../../server/protocol";
import { commandUri, switcher } from "../view/links";
import { type Content, html, type Markup, prose } from "../view/markup";
import { chooser, link, step, VIEW_COMMANDS, verdict } from "./parts";
import { firstSelection, runAt, type Selection, type ViewState, viewOf } from "./state";
import { timelineSection } from "./timeline";
import { comparison, reproductionVerdict, runVerdict } from "./verdicts";

export function content(state: ViewState, selection?: Selection): string {
  const action =
    state.kind === "running"
      ? html`<a class="action" href="command:${VIEW_COMMANDS.cancel}">Cancel</a>`
      : html`<a class="action" href="command:${VIEW_COMMANDS.again}">Run again</a>`;
  return html`<header><h1>Simulation of ${state.title}</h1>${action}</header>${body(state, selection)}`.source;
}

function body(state: ViewState, selection: Selection | undefined): Content {
  if (state.kind === "finished") return finished(state.result, selection ?? firstSelection(state.result));
  if (state.kind === "failed") return verdict("error", "It could not be run", html`<p>${prose(state.message)}</p>`);
  if (state.kind === "cancelled") return [verdict("info", "The run was cancelled"), output("Output", state.output)];
  const { message = "", fraction } = state.progress ?? {};
  const bar = html`<progress aria-label="Progress"${fraction !== undefined && html` value="${fraction}"`}></progress>`;
  return [
    verdict("info", "It is running", html` <span class="context">${prose(message)}</span>${bar}`),
    output("Output", state.output),
  ];
}

function finished(result: SimulateResult, selection: Selection): Content {
  const run = runAt(result, selection.run);
  const { findings, skipped = [], reach } = run;
  const { stale, others, reproduction } = result;
  const isTold = reproduction?.happened || (others && !run.stop && !reach && skipped.length === 0);
  const opened = reproduction?.finding ?? 0;
  return [
    context(run),
    !reproduction && controls(result),
    stale && html`<p class="stale" role="status">The code has changed since this run, so lines may have moved.</p>`,
    html`<div${stale && html` class="outdated"`}>${[
      reproduction && reproductionVerdict(reproduction),
      others && comparison(result, selection.run),
      !isTold && runVerdict(run),
      findings.length > 0 &&
        html`<section aria-label="Findings">${findings.map((each, index) => finding(each, index === opened, run))}</section>`,
      timelineSection(run.timelines, selection),
      reach && unreached(reach),
      output("Output", run.stdout),
      output("Standard error", run.stderr),
      skipped.length > 0 &&
        html`<section><h2>Not run</h2><ul>${skipped.map((each) => html`<li>${step(each)}</li>`)}</ul></section>`,
      stories(run),
    ]}</div>`,
  ];
}

function again(options: SimulateOptions): string {
  return commandUri(VIEW_COMMANDS.again, options);
}

function context({ scenario, runtime, python, seed, timelines }: Run): Markup {
  const generated = scenario?.text !== undefined;
  const edit = html` (<a href="command:${VIEW_COMMANDS.editScenario}">edit a copy</a>)`;
  const script = scenario && [
    link(scenario.place, generated ? "Generated scenario" : undefined),
    generated && edit,
    " · ",
  ];
  const scheduled = timelines.some(({ threads }) => threads.length > 1);
  const schedule = html` · seed ${seed} (<a href="${again({ seed: seed + 1 })}">try another schedule</a>)`;
  return html`<p class="context">${script}${runtime}, Python ${python}${scheduled && schedule}</p>`;
}

function controls({ runtime, others, failures }: SimulateResult): Markup {
  const runtimes = SIMULATION_RUNTIMES.map((each) => ({
    text: each,
    href: again({ runtimes: [each] }),
    current: !others && each === runtime,
  }));
  const all = { text: "all three", href: again({ runtimes: SIMULATION_RUNTIMES }), current: others !== undefined };
  const sweeps = [false, true].map((failEach) => ({
    text: failEach ? "each in turn" : "none",
    href: again({ failEach }),
    current: failEach === (failures !== undefined),
  }));
  return html`<div class="controls">${switcher("Runtime", [...runtimes, all])}${switcher("Failures", sweeps)}</div>`;
}

function output(heading: string, text: string): Content {
  // A line break straight after the opening tag is dropped, so one is put there to be dropped.
  return (
    text !== "" && html`<section><h2>${heading}</h2><pre tabindex="0" aria-label="${heading}">\n${text}</pre></section>`
  );
}

/** All but one start closed, so that the timeline stays in sight. */
function finding(
  { severity, rule, message, place, chain, moment }: SimulationFinding,
  open: boolean,
  run: Run,
): Markup {
  return html`<div class="finding ${severity}"><details${open && " open"}>
<summary><strong><span class="severity">${severity}</span> ${rule}</strong></summary>
<p>${prose(message)}</p>
${chain.length > 0 && html`<ol>${chain.map((each) => html`<li>${step(each)}</li>`)}</ol>`}</details>
<span class="whereabouts">${place && link(place)}${moment && chooser(viewOf(run, moment), "Show in timeline")}</span></div>`;
}

function unreached({ unreached: ranges }: LineCoverage): Content {
  const functions = [...new Set(ranges.map((range) => range.function))].map((name) => {
    const links = ranges.flatMap((range) => (range.function === name ? [link(range.place), " "] : []));
    return html`<dt><code>${name}</code></dt><dd>${links}</dd>`;
  });
  return (
    ranges.length > 0 &&
    html`<section><h2>Lines that no run reached</h2><dl class="unreached">${functions}</dl></section>`
  );
}

function stories({ stories: told, objects }: Run): Content {
  const more = objects - told.length;
  return (
    told.length > 0 &&
    html`<details class="stories"><summary>Life stories <span class="context">${plural(objects, "object")}</span></summary>${told.map(story)}
${more > 0 && html`<p class="context">${plural(more, "more object")}: <code>portwright run --format json</code> lists them all.</p>`}</details>`
  );
}

function story({ number, type, freed, events, omitted }: Story): Markup {
  const rows = events.map(storyRow);
  if (omitted)
    rows.splice(
      omitted.after,
      0,
      html`<tr><td></td><td colspan="2">… ${plural(omitted.count, "more event")}</td></tr>`,
    );
  const fate = `${freed ? "freed" : "alive at the end"}, ${plural(events.length + (omitted?.count ?? 0), "event")}`;
  return html`<details><summary><strong>${type}</strong> #${number} <span class="context">${fate}</span></summary>
<table><thead><tr><th scope="col">Where</th><th scope="col">What happened</th><th scope="col">Count</th></tr></thead>
<tbody>${rows}</tbody></table></details>`;
}

function storyRow({ place, message, count }: StoryEvent): Markup {
  return html`<tr><td>${place && link(place)}</td><td>${prose(message)}</td><td>${count}</td></tr>`;
}
