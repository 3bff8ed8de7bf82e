import { minorVersion, type PythonVersion } from "../configuration";
import { argumentsOfDirective, DIRECTIVE } from "./directives";
import type { Format, FormatArgument, FormatCall, FormatProblem, FormatUnit } from "./types";
import { unitsOf } from "./units";

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
/** A unit with its suffix, or any other single character. */
const PIECE = /e[st]#?|[a-zA-Z][#*!&]?|./gs;

interface Group {
  readonly opener: string;
  readonly offset: number;
  items: number;
}

/** Gathers units, and numbers their arguments. */
class Reading {
  private readonly units: FormatUnit[] = [];
  private next: number;
  optional = false;

  constructor(call: FormatCall) {
    this.next = call.first;
  }

  add(text: string, offset: number, taken: readonly FormatArgument[]): void {
    const numbered = taken.map((argument) => ({ ...argument, index: this.next++ }));
    this.units.push({ text, offset, optional: this.optional, arguments: numbered });
  }

  end(items: number, problem?: FormatProblem): Format {
    return { units: this.units, items, problem };
  }
}

function readDirectives(call: FormatCall, format: string, minor: number): Format {
  const reading = new Reading(call);
  for (const { 0: text, index: offset } of format.matchAll(DIRECTIVE)) {
    const taken = argumentsOfDirective(call, minor, text);
    if (!taken) return reading.end(1, { kind: "unknown-unit", text, offset });
    if (taken.length > 0) reading.add(text, offset, taken);
  }
  return reading.end(1);
}

/** The brackets that a call takes, and the characters that it skips. */
function punctuationOf({ grammar, family }: FormatCall): { openers: string; skipped: string } {
  if (grammar === "build") return { openers: "([{", skipped: " \t,:" };
  return { openers: family === "hpy" ? "" : "(", skipped: "" };
}

/** HPy builds with commas alone between items, and wants a dict written out as `{k:v,k:v}`. */
function suitsHpy({ opener, items }: Group, previous: string, text: string): boolean {
  const followsItem = !/^[([{,:]?$/.test(previous);
  if (opener !== "{") return text === "," ? followsItem : text !== " " && text !== ":";
  if (items % 2 === 1) return followsItem ? text === ":" : !" ,:".includes(text);
  return text === " " || text === "}" || (followsItem ? text === "," : !",:".includes(text));
}

function readUnits(call: FormatCall, format: string, minor: number): Format {
  const reading = new Reading(call);
  const table = unitsOf(call, minor);
  const { openers, skipped } = punctuationOf(call);
  const parses = call.grammar === "parse";
  const whole: Group = { opener: "", offset: 0, items: 0 };
  const open = [whole];
  let previous = "";
  for (const { 0: text, index: offset } of (parses ? format.replace(/[:;].*/s, "") : format).matchAll(PIECE)) {
    const group = open.at(-1) ?? whole;
    const stop = (kind: FormatProblem["kind"]): Format => reading.end(whole.items, { kind, text, offset });
    if (!parses && call.family === "hpy" && !suitsHpy(group, previous, text)) return stop("separator");
    if (text !== " ") previous = text;
    if (skipped.includes(text)) continue;
    if (parses && (text === "|" || text === "$")) {
      if (group !== whole || (text === "$" && call.keywords === undefined)) return stop("misplaced");
      // CPython's keyword parser refuses a `|` after either mark. Its positional one, and HPy's, do not.
      if (text === "|" && /[|$]/.test(format.slice(0, offset)) && call.keywords !== undefined && call.family === "capi")
        return stop("misplaced");
      reading.optional ||= text === "|" || call.family === "hpy";
    } else if (openers.includes(text)) {
      group.items++;
      open.push({ opener: text, offset, items: 0 });
    } else if (openers !== "" && ")]}".includes(text)) {
      if (CLOSERS[group.opener] !== text) return stop("unbalanced");
      if (text === "}" && group.items % 2 === 1) return stop("odd-dict");
      open.pop();
    } else {
      const taken = table.get(text);
      if (!taken) return stop("unknown-unit");
      group.items++;
      reading.add(text, offset, taken);
    }
  }
  const unclosed = open[1];
  return reading.end(whole.items, unclosed && { kind: "unbalanced", text: unclosed.opener, offset: unclosed.offset });
}

/** The units of a format, each with the positions and roles of the C arguments that it takes. */
export function readFormat(call: FormatCall, format: string, python: PythonVersion): Format {
  const read = call.grammar === "parse" || call.grammar === "build" ? readUnits : readDirectives;
  return read(call, format, minorVersion(python));
}
