import { type Units, unitsOf } from "./units";

// JavaScript's regular expressions have no Numeric_Type property, so these two are listed.
const OTHER_DIGIT =
  /[\u00b2-\u00b3\u00b9\u1369-\u1371\u19da\u2070\u2074-\u2079\u2080-\u2089\u2460-\u2468\u2474-\u247c\u2488-\u2490\u24ea\u24f5-\u24fd\u24ff\u2776-\u277e\u2780-\u2788\u278a-\u2792\u{10a40}-\u{10a43}\u{10e60}-\u{10e68}\u{11052}-\u{1105a}\u{1f100}-\u{1f10a}]/u;
const NUMERIC_IDEOGRAPH =
  /[\u3405\u3483\u382a\u3b4d\u4e00\u4e03\u4e07\u4e09\u4e5d\u4e8c\u4e94\u4e96\u4ebf-\u4ec0\u4edf\u4ee8\u4f0d\u4f70\u5104\u5146\u5169\u516b\u516d\u5341\u5343-\u5345\u534c\u53c1-\u53c4\u56db\u58f1\u58f9\u5e7a\u5efe-\u5eff\u5f0c-\u5f0e\u5f10\u62fe\u634c\u67d2\u6f06\u7396\u767e\u8086\u842c\u8cae\u8cb3\u8d30\u9621\u9646\u964c\u9678\u96f6\uf96b\uf973\uf978\uf9b2\uf9d1\uf9d3\uf9fd\u{20001}\u{20064}\u{200e2}\u{20121}\u{2092a}\u{20983}\u{2098c}\u{2099c}\u{20aea}\u{20afd}\u{20b19}\u{22390}\u{22998}\u{23b1b}\u{2626d}\u{2f890}]/u;

export type Test = (point: number) => boolean;
export type Mapping = (point: number) => Iterable<number>;

function matching(pattern: RegExp): Test {
  const ascii = Array.from({ length: 128 }, (_, point) => pattern.test(String.fromCharCode(point)));
  return (point) => ascii[point] ?? pattern.test(String.fromCodePoint(point));
}

export const isAlpha = matching(/\p{L}/u);
export const isDecimal = matching(/\p{Nd}/u);
export const isLower = matching(/\p{Lowercase}/u);
export const isUpper = matching(/\p{Uppercase}/u);
export const isTitle = matching(/\p{Lt}/u);
export const isIdentifierStart = matching(/[_\p{XID_Start}]/u);
export const isIdentifierPart = matching(/\p{XID_Continue}/u);
export const isPrintable = matching(/[ \p{L}\p{M}\p{N}\p{P}\p{S}]/u);
const isCaseIgnorable = matching(/\p{Case_Ignorable}/u);
const isCased = matching(/\p{Cased}/u);
const isOtherDigit = matching(OTHER_DIGIT);
const isNumber = matching(/\p{N}/u);
const isNumericIdeograph = matching(NUMERIC_IDEOGRAPH);
const isWhite = matching(/\p{White_Space}/u);

export const isDigit: Test = (point) => isDecimal(point) || isOtherDigit(point);
export const isNumeric: Test = (point) => isNumber(point) || isNumericIdeograph(point);
export const isAlphanumeric: Test = (point) => isAlpha(point) || isNumeric(point);
export const isSpace: Test = (point) => (point >= 0x1c && point <= 0x1f) || isWhite(point);
export const isSurrogate: Test = (point) => point >= 0xd800 && point <= 0xdfff;
export const isLineBreak: Test = (point) =>
  (point >= 10 && point <= 13) || (point >= 0x1c && point <= 0x1e) || point === 0x85 || (point | 1) === 0x2029;

/** Unicode lays out each script's decimal digits as ten in a row, from zero. */
export function decimalValue(point: number): number {
  if (!isDecimal(point)) return -1;
  let first = point;
  while (isDecimal(first - 1)) first--;
  return (point - first) % 10;
}

export const toLower: Mapping = (point) => unitsOf(String.fromCodePoint(point).toLowerCase());
export const toUpper: Mapping = (point) => unitsOf(String.fromCodePoint(point).toUpperCase());

const between = (point: number, first: number, last: number): boolean => point >= first && point <= last;

export const toTitle: Mapping = (point) => {
  if (between(point, 0x1c4, 0x1cc)) return [point - ((point - 0x1c4) % 3) + 1];
  if (between(point, 0x1f1, 0x1f3)) return [0x1f2];
  if (between(point, 0x10d0, 0x10ff) || isTitle(point)) return [point];
  if (between(point, 0x1f80, 0x1faf)) return [point + 8];
  if (point === 0x1fb3 || point === 0x1fc3 || point === 0x1ff3) return [point + 9];
  const upper = [...toUpper(point)];
  if (upper.length === 1 || point === 0x149) return upper;
  // A Greek iota subscript stays a subscript.
  if (between(point, 0x1fb2, 0x1ff7) && upper.at(-1) === 0x399) return [...upper.slice(0, -1), 0x345];
  return upper.flatMap((each, index) => (index === 0 ? [each] : [...toLower(each)]));
};

export const toFolded: Mapping = (point) => {
  if (point === 0x131) return [point];
  if (between(point, 0x13a0, 0x13fd) || between(point, 0xab70, 0xabbf)) return toUpper(point);
  return [...toLower(point)].flatMap((lower) => [...toUpper(lower)]).flatMap((upper) => [...toLower(upper)]);
};

function lowerInContext(units: Units, index: number): Iterable<number> {
  const point = units[index] ?? 0;
  if (point !== 0x3a3) return toLower(point);
  const before = [...units.subarray(0, index)].findLast((each) => !isCaseIgnorable(each));
  const after = units.subarray(index + 1).find((each) => !isCaseIgnorable(each));
  const endsWord = before !== undefined && isCased(before) && !(after !== undefined && isCased(after));
  return [endsWord ? 0x3c2 : 0x3c3];
}

/** What tells str's methods from those of bytes. */
export interface Alphabet {
  readonly isSpace: Test;
  readonly isLineBreak: Test;
  readonly isAlpha: Test;
  readonly isDigit: Test;
  readonly isAlphanumeric: Test;
  readonly isLower: Test;
  readonly isUpper: Test;
  readonly isTitle: Test;
  readonly lowerAt: (units: Units, index: number) => Iterable<number>;
  readonly toUpper: Mapping;
  readonly toTitle: Mapping;
}

export const UNICODE: Alphabet = {
  isSpace,
  isLineBreak,
  isAlpha,
  isDigit,
  isAlphanumeric,
  isLower,
  isUpper,
  isTitle,
  lowerAt: lowerInContext,
  toUpper,
  toTitle,
};

const asciiOnly =
  (test: Test): Test =>
  (point) =>
    point < 128 && test(point);
const asciiUpper: Mapping = (point) => [between(point, 97, 122) ? point - 32 : point];

export const ASCII: Alphabet = {
  isSpace: asciiOnly(isWhite),
  isLineBreak: (point) => point === 10 || point === 13,
  isAlpha: asciiOnly(isAlpha),
  isDigit: asciiOnly(isDecimal),
  isAlphanumeric: asciiOnly(isAlphanumeric),
  isLower: asciiOnly(isLower),
  isUpper: asciiOnly(isUpper),
  isTitle: () => false,
  lowerAt(units, index) {
    const point = units[index] ?? 0;
    return [between(point, 65, 90) ? point + 32 : point];
  },
  toUpper: asciiUpper,
  toTitle: asciiUpper,
};
