// Edits of `setup.py` and `pyproject.toml`. They are made only where the text leaves no doubt.
import type { TextEdit } from "../../runtime/report";

const STRINGS_AND_COMMENTS = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;

/** The text with its strings and comments blanked, so that brackets and names can be searched for. */
function skeleton(text: string): string {
  return text.replace(STRINGS_AND_COMMENTS, (match) => match.replace(/[^\r\n]/g, " "));
}

/** The offset after the bracket that closes the one at `opening`. */
function closing(code: string, opening: number): number {
  let depth = 0;
  for (let at = opening; at < code.length; at++) {
    if ("([{".includes(code[at] ?? "")) depth++;
    else if (")]}".includes(code[at] ?? "") && --depth === 0) return at + 1;
  }
  return code.length;
}

/** The innermost bracket that is open at the offset. */
function enclosing(code: string, offset: number): number {
  const openings = [...code.slice(0, offset).matchAll(/[([{]/g)].map(({ index }) => index);
  return openings.findLast((opening) => closing(code, opening) > offset) ?? -1;
}

/** Moves the extensions that are built from these files to `hpy_ext_modules`. Undefined if that cannot be done safely. */
export function setupScriptEdits(
  file: string,
  text: string,
  sources: readonly string[],
): readonly TextEdit[] | undefined {
  const code = skeleton(text);
  // `distutils` knows nothing of the plug-in that reads `hpy_ext_modules`.
  if (!/\bsetuptools\b/.test(code) || /\bdistutils\.core\b|\bhpy_ext_modules\b|\bcmdclass\b/.test(code))
    return undefined;
  const extensions = [...code.matchAll(/[\w.]*Extension\s*\(/g)].map(({ index, 0: head }) => {
    const end = closing(code, index + head.length - 1);
    const strings = text.slice(index, end).match(STRINGS_AND_COMMENTS) ?? [];
    const builds = (source: string): boolean =>
      strings.some((each) => /^["']/.test(each) && each.slice(1, -1).split("/").at(-1) === source);
    return { start: index, end, sources: sources.filter(builds) };
  });
  const ported = extensions.filter((extension) => extension.sources.length > 0);
  const [keyword, another] = [...code.matchAll(/\bext_modules(?=\s*=[^=])/g)].filter(
    ({ index }) => code[enclosing(code, index)] === "(",
  );
  if (!keyword || another || !sources.every((source) => ported.some((each) => each.sources.includes(source))))
    return undefined;
  const start = keyword.index;
  if (ported.length === extensions.length) return [{ file, start, end: start, text: "hpy_" }];

  const list = start + (/^ext_modules\s*=\s*(?=\[)/.exec(code.slice(start))?.[0].length ?? -1);
  if (list < start || ported.some((each) => enclosing(code, each.start) !== list)) return undefined;
  const marginAt = (offset: number): string | undefined => /(?:\r\n?|\n)[ \t]*$/.exec(text.slice(0, offset))?.[0];
  const [outer, inner] = [marginAt(start), marginAt(ported[0]?.start ?? 0)];
  const items = ported.map((each) => text.slice(each.start, each.end));
  const moved = outer && inner ? `${items.map((item) => `${inner}${item},`).join("")}${outer}` : items.join(", ");
  return [
    { file, start, end: start, text: `hpy_ext_modules=[${moved}],${outer ?? " "}` },
    ...ported.map((each) => {
      const margin = marginAt(each.start);
      const comma = (margin ? /^\s*,/ : /^\s*, */).exec(code.slice(each.end))?.[0].length ?? 0;
      return { file, start: each.start - (margin?.length ?? 0), end: each.end + comma, text: "" };
    }),
  ];
}

/** Adds `hpy` to what the build requires. Undefined if the file lists no such requirements. */
export function buildRequirementEdits(file: string, text: string): readonly TextEdit[] | undefined {
  const code = skeleton(text);
  const match = /^\[build-system\](?:(?!^\[)[\s\S])*?^\s*requires\s*=\s*\[/m.exec(code);
  if (!match) return undefined;
  const start = match.index + match[0].length;
  const list = text.slice(start, closing(code, start - 1) - 1);
  if (/["']hpy\b(?![-_.])/.test(list)) return [];
  const margin = /^[ \t]*((?:\r\n?|\n)[ \t]+)/.exec(list)?.[1];
  return [{ file, start, end: start, text: margin ? `${margin}"hpy>=0.9",` : `"hpy>=0.9"${list.trim() ? ", " : ""}` }];
}
