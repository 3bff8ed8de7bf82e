// Character classes in the "C" locale.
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

export const CTYPE_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries(
    Object.entries(CLASSES).map(([name, [pattern, bit]]) => [
      name,
      plain((_, code) => (code >= 0 && code < 128 && pattern.test(String.fromCharCode(code)) ? bit : 0)),
    ]),
  ),
  isascii: plain((_, code) => Number(code >= 0 && code < 128)),
  toascii: plain((_, code) => code & 127),
  tolower: plain((_, code) => toLower(code)),
  toupper: plain((_, code) => (code >= 97 && code <= 122 ? code - 32 : code)),
};
