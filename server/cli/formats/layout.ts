import type { Lane, Region, RegionKind, TypePicture } from "../../protocol";
import { type Colours, printable } from "../terminal";

type Picture = TypePicture<unknown>;

const BAR_WIDTH = 32;
const FILLS: Readonly<Record<RegionKind, string>> = {
  header: "H",
  builtin: "B",
  padding: ".",
  inherited: "=",
  member: "#",
  runtime: "R",
};

export function layoutJson(pictures: readonly Picture[]): string {
  const types = pictures.map(
    ({ name, struct, base, metaclass, shape, basicsize, itemsize, payloadOffset, lanes, notes }) => {
      const regions = lanes[0]?.regions ?? [];
      const members = regions
        .filter(({ kind }) => kind === "member" || kind === "inherited")
        .map((member) => ({ name: member.name, offset: member.offset, size: member.size }));
      const conflicts = regions.flatMap((region) =>
        region.conflict ? [`\`${region.name}\` ${region.conflict}.`] : [],
      );
      return {
        name,
        struct,
        base,
        metaclass,
        shape,
        basicsize,
        itemsize,
        payloadOffset,
        members,
        problems: [...notes, ...conflicts],
      };
    },
  );
  return `${JSON.stringify({ types }, null, 2)}\n`;
}

export function layoutText(pictures: readonly Picture[], colours: Colours): string {
  return pictures.map((picture) => `${pictureLines(picture, colours).join("\n")}\n`).join("\n");
}

function pictureLines(picture: Picture, colours: Colours): readonly string[] {
  const { name, basicsize, itemsize, base, metaclass, shape, access, lanes, notes } = picture;
  const facts = [
    basicsize === null ? "size unknown" : `${basicsize} bytes${itemsize ? `, then ${itemsize} for each item` : ""}`,
    `base ${base ?? "unknown"}`,
    ...(metaclass ? [`metaclass ${metaclass}`] : []),
    ...(shape ? [`shape ${shape}`] : []),
  ];
  const extent = Math.max(1, ...lanes.flatMap(({ regions }) => regions.map(({ offset, size }) => offset + size)));
  return [
    `${colours.bold(printable(name))}: ${printable(facts.join(", "))}`,
    ...lanes.flatMap((lane, position) => laneLines(lane, position > 0, extent, colours)),
    ...(access ? ["", `  ${printable(access)}`] : []),
    ...notes.map((note) => `  ${colours.red(note)}`),
  ];
}

/** Each region's bar stands at its place in the object, to scale, but is never too thin to see. */
function laneLines(
  { viewer, regions }: Lane<unknown>,
  isRival: boolean,
  extent: number,
  colours: Colours,
): readonly string[] {
  const scale = Math.min(BAR_WIDTH / extent, 1);
  const width = Math.ceil(extent * scale);
  const label = ({ name, type }: Region<unknown>): string => printable(type ? `${name}: ${type}` : name);
  const rows = regions.map((region) => {
    const start = Math.min(Math.floor(region.offset * scale), width - 1);
    const length = Math.max(1, Math.floor((region.offset + region.size) * scale) - start);
    const bar = (" ".repeat(start) + (region.conflict ? "!" : FILLS[region.kind]).repeat(length)).padEnd(width);
    const row = `  ${String(region.offset).padStart(6)} ${String(region.size).padStart(5)}  |${bar}|  ${label(region)}`;
    return region.conflict
      ? colours.red(`${row}  ${printable(region.conflict)}`)
      : region.kind === "padding"
        ? colours.dim(row)
        : row;
  });
  return [
    "",
    ...(isRival ? [`  The same bytes, as ${printable(viewer)} uses them:`] : [colours.dim("  offset  size")]),
    ...rows,
  ];
}
