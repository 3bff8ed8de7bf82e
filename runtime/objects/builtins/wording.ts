interface Rewording {
  /** The first and last minor version that words it so. */
  readonly versions: readonly [number, number];
  readonly from: RegExp;
  readonly to: string;
}

/** The messages in this folder are those of Python 3.11. These are some of those that other versions change. */
const REWORDINGS: readonly Rewording[] = [
  { versions: [9, 10], from: /^integer modulo by zero$/, to: "integer division or modulo by zero" },
  { versions: [9, 10], from: /^(string indices must be integers), not .*/, to: "$1" },
  { versions: [9, 10], from: /^(Invalid format specifier) .*/, to: "$1" },
  { versions: [14, Infinity], from: /^\S+ is not in range$/, to: "range.index(x): x not in range" },
  { versions: [13, 13], from: /^float modulo$/, to: "float modulo by zero" },
  {
    versions: [14, Infinity],
    from: /^((integer|float|complex) [a-z ]+ by zero|float modulo|float divmod\(\))$/,
    to: "division by zero",
  },
  { versions: [14, Infinity], from: /^0\.0 (cannot be raised )?to a negative/, to: "zero to a negative" },
];

export function wordedFor(minor: number, message: string): string {
  const found = REWORDINGS.find(
    ({ versions, from }) => minor >= versions[0] && minor <= versions[1] && from.test(message),
  );
  return found ? message.replace(found.from, found.to) : message;
}
