import { type Alphabet, isIdentifierPart, isIdentifierStart, toFolded } from "./characters";
import type { Units } from "./units";

function expand(units: Units, map: (point: number, index: number) => Iterable<number>): Units {
  const result: number[] = [];
  units.forEach((point, index) => {
    result.push(...map(point, index));
  });
  return new Uint32Array(result);
}

const isCased = (point: number, alphabet: Alphabet): boolean =>
  alphabet.isLower(point) || alphabet.isUpper(point) || alphabet.isTitle(point);

export const CASE_CHANGES = {
  lower: (units, alphabet) => expand(units, (_, index) => alphabet.lowerAt(units, index)),
  upper: (units, alphabet) => expand(units, alphabet.toUpper),
  capitalize: (units, alphabet) =>
    expand(units, (point, index) => (index === 0 ? alphabet.toTitle(point) : alphabet.lowerAt(units, index))),
  title: (units, alphabet) =>
    expand(units, (point, index) =>
      isCased(units[index - 1] ?? 0, alphabet) ? alphabet.lowerAt(units, index) : alphabet.toTitle(point),
    ),
  swapcase: (units, alphabet) =>
    expand(units, (point, index) => {
      if (alphabet.isUpper(point)) return alphabet.lowerAt(units, index);
      return alphabet.isLower(point) ? alphabet.toUpper(point) : [point];
    }),
} satisfies Record<string, (units: Units, alphabet: Alphabet) => Units>;

export function casefold(units: Units): Units {
  return expand(units, toFolded);
}

export function isAll(units: Units, test: (point: number) => boolean): boolean {
  return units.length > 0 && units.every((point) => test(point));
}

export function isIdentifier(units: Units): boolean {
  return isIdentifierStart(units[0] ?? 0) && units.subarray(1).every((point) => isIdentifierPart(point));
}

export const CLASSIFICATIONS = {
  isalpha: (units, alphabet) => isAll(units, alphabet.isAlpha),
  isalnum: (units, alphabet) => isAll(units, alphabet.isAlphanumeric),
  isdigit: (units, alphabet) => isAll(units, alphabet.isDigit),
  isspace: (units, alphabet) => isAll(units, alphabet.isSpace),
  isascii: (units) => units.every((point) => point < 128),
  islower: (units, { isLower, isUpper, isTitle }) =>
    units.some(isLower) && !units.some((point) => isUpper(point) || isTitle(point)),
  isupper: (units, { isLower, isUpper, isTitle }) =>
    units.some(isUpper) && !units.some((point) => isLower(point) || isTitle(point)),
  istitle: (units, alphabet) =>
    units.some((point) => isCased(point, alphabet)) &&
    units.every(
      (point, index) =>
        !isCased(point, alphabet) || alphabet.isLower(point) === isCased(units[index - 1] ?? 0, alphabet),
    ),
} satisfies Record<string, (units: Units, alphabet: Alphabet) => boolean>;
