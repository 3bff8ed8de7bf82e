import { magnitudeOf } from "../../../c/exact";
import { fail } from "./failure";
import { formatDouble } from "./float-text";
import { reprInteger } from "./number-text";
import { pad } from "./text";
import { checkSize, concat, type Units, unitsOf } from "./units";

/** One `%` conversion, with its stars filled in. */
export interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly type: string;
}

export interface Directive {
  readonly key: Units | undefined;
  readonly flags: string;
  readonly width: number | "*";
  readonly precision: number | "*" | undefined;
  /** Undefined when the template ends too soon. */
  readonly type: string | undefined;
  readonly typeIndex: number;
}

const PERCENT = 37;

/** The pieces of a `%` template, lazily, so that errors come in reading order. */
export function* parsePercent(units: Units): Generator<Units | Directive> {
  let at = 0;
  const take = (allowed: string, most = Infinity): string => {
    let text = "";
    while (text.length < most && at < units.length && allowed.includes(String.fromCodePoint(units[at] ?? 0))) {
      text += String.fromCharCode(units[at++] ?? 0);
    }
    return text;
  };
  const takeCount = (what: string, limit: number): number | "*" => {
    if (take("*", 1)) return "*";
    const count = Number(take("0123456789"));
    return count >= limit ? fail("ValueError", `${what} too big`) : count;
  };
  const takeKey = (): Units => {
    const start = at;
    for (let depth = 1; depth > 0; at++) {
      if (at >= units.length) fail("ValueError", "incomplete format key");
      if (units[at] === 40) depth++;
      if (units[at] === 41) depth--;
    }
    return units.subarray(start, at - 1);
  };
  for (let next = units.indexOf(PERCENT); next >= 0; next = units.indexOf(PERCENT, at)) {
    const escaped = units[next + 1] === PERCENT;
    yield units.subarray(at, escaped ? next + 1 : next);
    at = next + (escaped ? 2 : 1);
    if (escaped) continue;
    const key = take("(", 1) ? takeKey() : undefined;
    const flags = take("-+ #0");
    const width = takeCount("width", 2 ** 63);
    const precision = take(".", 1) ? takeCount("precision", 2 ** 31) : undefined;
    take("hlL", 1);
    const type = units[at];
    yield {
      key,
      flags,
      width,
      precision,
      type: type === undefined ? type : String.fromCodePoint(type),
      typeIndex: at++,
    };
  }
  yield units.subarray(at);
}

export function percentPad(body: Units, { flags, width }: Conversion): Units {
  const margin = width - body.length;
  return flags.includes("-") ? pad(body, 0, margin, 32) : pad(body, margin, 0, 32);
}

function percentNumber(negative: boolean, prefix: string, digits: string, conversion: Conversion): Units {
  const { flags, width } = conversion;
  const head = (negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "") + prefix;
  if (!flags.includes("0") || flags.includes("-")) return percentPad(unitsOf(head + digits), conversion);
  return concat([unitsOf(head), pad(unitsOf(digits), width - head.length - digits.length, 0, 0x30)]);
}

export function percentInteger(value: bigint, conversion: Conversion): Units {
  const { type, flags, precision = 0 } = conversion;
  const decimal = "diu".includes(type);
  const digits = decimal ? reprInteger(magnitudeOf(value)) : magnitudeOf(value).toString(type === "o" ? 8 : 16);
  const padded = (type === "X" ? digits.toUpperCase() : digits).padStart(checkSize(precision), "0");
  return percentNumber(value < 0n, flags.includes("#") && !decimal ? `0${type}` : "", padded, conversion);
}

export function percentFloat(value: number, conversion: Conversion): Units {
  const { type, flags, precision = 6 } = conversion;
  const text = formatDouble(value, { type, precision, alternate: flags.includes("#") });
  return percentNumber(text.startsWith("-"), "", text.replace(/^-/, ""), conversion);
}
