// The names of the commonest characters. All of Unicode's would be a megabyte.
import { Unsupported } from "../../machine/stop";
import BLOCKS from "./character-names.json";

let names: Map<number, string> | undefined;

/** Each block lists its names in order, from its first code point. */
function namesByPoint(): Map<number, string> {
  names ??= new Map(
    Object.entries(BLOCKS).flatMap(([first, listed]) =>
      listed.split(",").map((name, offset) => [Number.parseInt(first, 16) + offset, name] as const),
    ),
  );
  return names;
}

export function characterNamed(name: string): number {
  const wanted = name.toUpperCase();
  for (const [point, known] of namesByPoint()) if (known === wanted && known !== "") return point;
  throw new Unsupported(`the character name \`${name}\` is not modelled`);
}

/** Empty if it has none. */
export function nameOfCharacter(point: number): string {
  const hex = point.toString(16).toUpperCase().padStart(4, "0");
  const name = point >= 0x4e00 && point <= 0x9fef ? `CJK UNIFIED IDEOGRAPH-${hex}` : namesByPoint().get(point);
  if (name === undefined) throw new Unsupported(`the name of U+${hex} is not modelled`);
  return name;
}
