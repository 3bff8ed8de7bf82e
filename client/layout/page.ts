import {
  LAYOUT_FORMS,
  type LayoutForm,
  type LayoutResult,
  type Place,
  type Region,
  type TypePicture,
} from "../../server/protocol";
import { commandUri, switcher } from "../view/links";
import { type Content, html, type Markup, prose } from "../view/markup";

/** The page's links are these commands, and no other is allowed. */
export const LAYOUT_COMMANDS = { choose: "portwright.chooseLayout", reveal: "portwright.revealInLayout" } as const;

export interface LayoutChoice {
  readonly python?: string;
  readonly form: LayoutForm;
  /** The one type to show, with its metaclass; every type if left out. */
  readonly type?: string;
}

type Picture = TypePicture<Place>;

const FORM_NAMES: Readonly<Record<LayoutForm, string>> = { written: "as written", pure: "pure", legacy: "legacy" };
/** A struct that is less than this part of its object gets a second, magnified picture. */
const MAGNIFY_BELOW = 0.35;
const LANE = { label: 18, bar: 34, ticks: 18 };

export function layoutPage(file: string, result: LayoutResult<Place> | null, choice: LayoutChoice): string {
  const contents = result ? body(result, choice) : html`<p>Open the file to see its types.</p>`;
  return html`<div class="layout"><h1>Layout of ${file}</h1>${contents}</div>`.source;
}

function choices(label: string, options: readonly (readonly [string, LayoutChoice, boolean])[]): Markup {
  return switcher(
    label,
    options.map(([text, choice, current]) => ({ text, href: commandUri(LAYOUT_COMMANDS.choose, choice), current })),
  );
}

function body({ python, pythons, types }: LayoutResult<Place>, choice: LayoutChoice): Content {
  const chosen = types.find(({ name }) => name === choice.type);
  const metaclassOf = (picture: Picture): Picture | undefined =>
    types.find(({ name }) => name === picture.metaclass && name !== picture.name);
  const shown = chosen ? [chosen] : types.filter((picture) => !types.some((other) => metaclassOf(other) === picture));
  return [
    choices(
      "Python",
      pythons.map((version) => [version, { ...choice, python: version }, version === python]),
    ),
    choices(
      "Types",
      LAYOUT_FORMS.map((form) => [FORM_NAMES[form], { ...choice, form }, form === choice.form]),
    ),
    types.length > 1 &&
      choices("Show", [
        ["all", { ...choice, type: undefined }, !chosen],
        ...types.map(({ name }) => [name, { ...choice, type: name }, name === chosen?.name] as const),
      ]),
    types.length === 0 && html`<p>This file defines no Python type.</p>`,
    shown.map((picture) => {
      const metaclass = metaclassOf(picture);
      const caption = `The class \`${picture.name}\` is itself an instance of this metaclass.`;
      return html`<div class="pair">${section(picture)}${metaclass && section(metaclass, caption)}</div>`;
    }),
  ];
}

function link(text: string, at: Place | undefined): Content {
  return at ? html`<a href="${commandUri(LAYOUT_COMMANDS.reveal, at)}" title="${at.label}">${text}</a>` : text;
}

function section(picture: Picture, caption?: string): Markup {
  const { name, at, basicsize, itemsize, base, metaclass, shape, access, lanes, notes, payloadOffset } = picture;
  const facts = [
    basicsize === null ? "size unknown" : `${basicsize} bytes${itemsize ? `, then ${itemsize} for each item` : ""}`,
    `base \`${base ?? "unknown"}\``,
    ...(shape ? [`shape \`${shape}\``] : []),
    ...(metaclass ? [`metaclass \`${metaclass}\``] : []),
  ];
  const regions = lanes.flatMap((lane) => lane.regions);
  const extent = Math.max(1, ...regions.map(({ offset, size }) => offset + size));
  const members = regions.filter(({ kind }) => kind === "member" || kind === "inherited");
  const [from, to] = [
    Math.min(...members.map(({ offset }) => offset)),
    Math.max(...members.map(({ offset, size }) => offset + size)),
  ];
  const isSmall = to > from && to - from < extent * MAGNIFY_BELOW && extent > 96;
  return html`<section aria-label="${name}">
<h2>${link(name, at)}</h2>
${caption && html`<p class="context">${prose(caption)}</p>`}
<p class="context">${prose(facts.join(" · "))}</p>
${lanes.map((lane, position) => bar(lane.regions, 0, extent, position > 0 ? `as ${lane.viewer} uses the same bytes` : undefined, position === 0 && access ? payloadOffset : null))}
${isSmall && bar(lanes[0]?.regions ?? [], from, to, `bytes ${from} to ${to}, magnified`, null)}
${access !== null && html`<p>${prose(access)}</p>`}
${notes.map((note) => html`<p class="conflict">${prose(note)}</p>`)}
${lanes[0] && table(lanes[0].regions)}
</section>`;
}

function classOf({ kind, conflict }: Region<Place>): string {
  return conflict ? "conflict" : kind;
}

/** Bytes `from` to `to`, to scale. Each label is clipped to its own region by an inner viewport. */
function bar(
  regions: readonly Region<Place>[],
  from: number,
  to: number,
  caption: string | undefined,
  pointer: number | null,
): Markup {
  const percent = (bytes: number): string => `${((100 * bytes) / (to - from)).toFixed(3)}%`;
  const visible = regions.filter(({ offset, size }) => size > 0 && offset >= from && offset + size <= to);
  const shapes = visible.map(
    (
      region,
    ) => html`<svg class="${classOf(region)}" x="${percent(region.offset - from)}" y="${LANE.label}" width="${percent(region.size)}" height="${LANE.bar}">
<title>${region.name}: ${region.size} bytes at ${region.offset}</title>
<rect width="100%" height="100%"></rect>${region.kind !== "padding" && html`<text x="5" y="21">${region.name}</text>`}</svg>`,
  );
  const ticks: number[] = [];
  for (const { offset } of visible) {
    const gap = (to - from) / 12;
    if (offset - (ticks.at(-1) ?? -Infinity) >= gap && to - offset >= gap) ticks.push(offset);
  }
  const baseline = LANE.label + LANE.bar + LANE.ticks - 4;
  const atRight = pointer !== null && pointer - from > (to - from) / 2;
  return html`<svg class="bytes" width="100%" height="${LANE.label + LANE.bar + LANE.ticks}" role="img" aria-label="${caption ?? "The object's bytes, to scale"}">
${caption && html`<text class="tick" y="13">${caption}</text>`}
${pointer !== null && html`<text class="pointer" x="${percent(pointer - from)}" dx="${atRight ? 5 : pointer > 0 ? -5 : 0}" y="13" text-anchor="${atRight ? "end" : "start"}">${atRight ? "the struct ▼" : "▼ the struct"}</text>`}
${shapes}
${ticks.map((offset) => html`<text class="tick" x="${percent(offset - from)}" y="${baseline}">${offset}</text>`)}
<text class="tick" x="100%" y="${baseline}" text-anchor="end">${to}</text></svg>`;
}

function table(regions: readonly Region<Place>[]): Markup {
  const rows = regions.map(
    (region) => html`<tr class="${classOf(region)}"><td>${region.offset}</td><td>${region.size}</td>
<td><span class="swatch"></span>${link(region.name, region.at)}</td>
<td>${region.type && html`<code>${region.type}</code>`} ${region.conflict && prose(region.conflict)}</td></tr>`,
  );
  return html`<table><thead><tr><th>Offset</th><th>Size</th><th>Holds</th><th>Type</th></tr></thead><tbody>${rows}</tbody></table>`;
}
