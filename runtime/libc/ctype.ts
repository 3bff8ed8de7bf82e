// Character classes in the "C" locale.
import { Fault, Unsupported } from "../machine";
import { type FunctionTable, plain } from "./library";

/** Each class's characters, and the bit that glibc's macro returns for them. */
const CLASSES: Readonly<Record<string, readonly [RegExp, number]>> = {
  isupper: [/[A-Z]/, 0x100],
  islower: [/[a-z]/, 0x200],
  isalpha: [/[A-Za-z]/, 0x400],
  isdigit: [/\d/, 0x800],
  isxdigit: [/[\dA-Fa-f]/, 0x1000],
  isspace: [/[\t-\r ]/, 0x2000],
  isprint: [/[ -~]/, 0x4000],
  isgraph: [/[!-~]/, 0x8000],
  isblank: [/[\t ]/, 1],
  iscntrl: [/[^ -~]/, 2],
  ispunct: [/[!-/:-@[-`{-~]/, 4],
  isalnum: [/[\dA-Za-z]/, 8],
};

export function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

export function toLower(code: number): number {
  return code >= 65 && code <= 90 ? code + 32 : code;
}

/** Python sets `LC_CTYPE` from the environment, so only ASCII has an answer that holds everywhere. */
function asciiOnly(name: string, code: number): number {
  if (code < 128) return code;
  throw new Unsupported(`\`${name}\` beyond ASCII depends on the locale, which is not modelled.`);
}

/** As `iswalpha` is to `isalpha`. */
function wide(name: string, body: (code: number) => number): FunctionTable {
  const wideName = `${name.slice(0, 2)}w${name.slice(2)}`;
  return { [wideName]: plain((_, code) => body(asciiOnly(wideName, code))) };
}

function toUpper(code: number): number {
  return code >= 97 && code <= 122 ? code - 32 : code;
}

/** The characters beyond ASCII that some locale might take for spaces. */
const WIDE_SPACE = /[\p{White_Space}\p{Cf}]/u;

export const CTYPE_FUNCTIONS: FunctionTable = {
  ...Object.assign(
    {},
    ...Object.entries(CLASSES).map(([name, [pattern, bit]]) =>
      wide(name, (code) => (pattern.test(String.fromCharCode(code)) ? bit : 0)),
    ),
  ),
  iswdigit: plain((_, code) => Number(code >= 48 && code <= 57)),
  ...wide("tolower", toLower),
  ...wide("toupper", toUpper),
  iswspace: plain((_, code) => {
    const mayBeSpace = code <= 0x10ffff && WIDE_SPACE.test(String.fromCodePoint(code));
    return mayBeSpace && isSpace(asciiOnly("iswspace", code)) ? 0x2000 : 0;
  }),
  ...Object.fromEntries(
    Object.entries(CLASSES).map(([name, [pattern, bit]]) => [
      name,
      plain((_, code) => {
        if (code < -128 || code > 255)
          throw new Fault(
            "invalid-memory-access",
            `\`${name}\` is given ${code}, and reads outside its table of bytes.`,
          );
        return code >= 0 && code < 128 && pattern.test(String.fromCharCode(code)) ? bit : 0;
      }),
    ]),
  ),
  isascii: plain((_, code) => Number(code >= 0 && code < 128)),
  toascii: plain((_, code) => code & 127),
  tolower: plain((_, code) => toLower(code)),
  toupper: plain((_, code) => toUpper(code)),
};
