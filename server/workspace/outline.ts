/**
 * What a file defines and uses, from one scan of its text with no preprocessing. It only decides which files
 * are read together; the checker does the real linking. So a name too many costs a little time, and nothing else.
 */
export interface Outline {
  /** Functions and variables that other files can link to. */
  readonly exports: ReadonlySet<string>;
  readonly statics: ReadonlySet<string>;
  /** The names in bodies, initialisers and macros. */
  readonly uses: ReadonlySet<string>;
  /** The names that it calls, or may declare with linkage. Any other use is of a local or a member. */
  readonly foreign: ReadonlySet<string>;
  readonly macros: ReadonlySet<string>;
  readonly definesModule: boolean;
  /** A header that only a C++ compiler can read. */
  readonly isCpp: boolean;
}

export interface Include {
  readonly name: string;
  readonly angled: boolean;
}

/** Repeats of a group are bounded, since each costs stack; a token longer than that is misread, and no more. */
const NOT_CODE = new RegExp(
  [
    /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/,
    /\/\/.*/,
    /"[^"\\\r\n]*(?:\\(?:\r\n|[\s\S])[^"\\\r\n]*){0,20000}"/,
    /'(?:[^'\\\r\n]|\\.){1,16}'/,
    /^[ \t]*#[^\\/\r\n]*(?:(?:\\\r?\n|\/\*[\s\S]*?\*\/|[\\/])[^\\/\r\n]*){0,20000}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);
const TOKEN = new RegExp(`${NOT_CODE.source}|${/\w+|[{}()[\];=,]/.source}`, "gm");
const INCLUDE = /^\s*#\s*include(?:_next)?\s*(?:"([^"]+)"|<([^>]+)>)/;
const CALLED = /\b\w+(?=\s*\()/g;
const CPP = /^[ \t]*(?:namespace\s+\w+\s*\{|template\s*<|using\s+namespace\b|class\s+\w+\s*[:{])/m;
export const MODULE_INIT = /^(?:H?PyInit_|PyModExport_)/;
const MODULE_DEFINITIONS = new Set(["PyModuleDef", "HPyModuleDef"]);
const MODULE_CREATORS = ["PyModule_Create", "PyModule_Create2", "PyModuleDef_Init"];
const DECORATIONS = new Set(["__attribute__", "__declspec", "asm", "__asm__"]);

/** In any branch. It is far quicker than an outline, which a project of one module never needs. */
export function includesIn(text: string): Include[] {
  const includes: Include[] = [];
  for (const token of text.match(NOT_CODE) ?? []) {
    const include = INCLUDE.exec(token);
    if (include) includes.push({ name: include[1] ?? include[2] ?? "", angled: !include[1] });
  }
  return includes;
}

export function outlineOf(text: string): Outline {
  const strict = scan(text, false);
  // Branches of an `#if`, or an edit, can leave braces unbalanced. Then one in the first column closes the function.
  return strict.balanced ? strict : scan(text, true);
}

function scan(text: string, trustsMargin: boolean): Outline & { readonly balanced: boolean } {
  const exports = new Set<string>();
  const statics = new Set<string>();
  const uses = new Set<string>();
  const foreign = new Set<string>();
  const macros = new Set<string>();
  let definesModule = false;
  let definesModuleTable = false;
  let braces = 0;
  let linkages = 0;
  let brackets = 0;
  let initialising = false;
  let isExtern = false;
  // The top-level declaration so far: its words outside brackets, and the last of them that was followed by `(`.
  let words: string[] = [];
  let callee: string | undefined;
  let previous = "";
  let beforePrevious = "";

  const define = (name: string | undefined): void => {
    if (!name || words.includes("typedef")) return;
    (words.includes("static") ? statics : exports).add(name);
    definesModule ||= MODULE_INIT.test(name);
  };
  const endDeclaration = (): void => {
    words = [];
    callee = undefined;
    brackets = 0;
    initialising = false;
  };

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const head = token.charAt(0);
    if (head === "/" || head === '"' || head === "'") continue;
    if (head === "#" || head === " " || head === "\t") {
      if (/^\s*#\s*define\b/.test(token)) {
        const [, macro = "", ...names] = token.match(/\w+/g) ?? [];
        macros.add(macro);
        for (const name of names) uses.add(name);
        for (const name of names.includes("extern") ? names : (token.match(CALLED) ?? [])) foreign.add(name);
      }
      continue;
    }
    isExtern = token === "extern" || (isExtern && token !== ";" && token !== "{");
    if (token === "(") foreign.add(previous);
    else if (braces > 0 ? isExtern : brackets === 0) foreign.add(token);
    // A macro's argument at the top level may be a name that it declares. A parameter has its type before it.
    else if (braces === 0 && (token === "," || token === ")") && (beforePrevious === "," || beforePrevious === "("))
      foreign.add(previous);
    if (token === "{") {
      // The brace of `extern "C" {` opens no scope.
      if (braces === 0 && previous === "extern") {
        linkages++;
        endDeclaration();
      } else if (braces++ === 0 && previous === ")" && !initialising) {
        define(callee);
        endDeclaration();
      }
    } else if (token === "}") {
      if (braces === 0) linkages--;
      braces = trustsMargin && /[\r\n]/.test(text[index - 1] ?? "") ? 0 : Math.max(0, braces - 1);
    } else if (braces > 0) {
      if (head > "9") uses.add(token);
      definesModuleTable ||= previous === "PyModuleDef" && /^\w/.test(token) && text[index - 1] !== "*";
    } else if (token === "(" || token === "[") {
      if (token === "(" && brackets === 0 && previous === words.at(-1) && !DECORATIONS.has(previous)) callee = previous;
      brackets++;
    } else if (token === ")" || token === "]") {
      brackets = Math.max(0, brackets - 1);
    } else if (token === ";" || (brackets === 0 && (token === "," || token === "="))) {
      const isVariable = token === "=" || (previous !== ")" && words.length > 1 && !words.includes("extern"));
      if (isVariable && !initialising) define(words.findLast((word) => !DECORATIONS.has(word)));
      definesModuleTable ||= token === "=" && words.some((word) => MODULE_DEFINITIONS.has(word));
      initialising = token === "=";
      if (token === ";") endDeclaration();
    } else if (initialising) {
      uses.add(token);
    } else if (brackets === 0) {
      definesModule ||= token === "HPy_MODINIT";
      words.push(token);
    } else if (callee?.startsWith("HPyDef_") || callee === "HPy_MODINIT") {
      if (previous === "(" && callee !== "HPy_MODINIT") exports.add(token);
      else uses.add(token);
    }
    beforePrevious = previous;
    previous = token;
  }
  // An init function is often named by a macro, and then the module's table and its use give it away.
  definesModule ||= definesModuleTable && MODULE_CREATORS.some((name) => uses.has(name));
  const isCpp = CPP.test(text) && !text.includes("__cplusplus") && CPP.test(text.replace(/\/\*[\s\S]*?\*\//g, ""));
  return { exports, statics, uses, foreign, macros, definesModule, isCpp, balanced: braces === 0 && linkages === 0 };
}

const GENERATORS: readonly (readonly [name: string, mark: RegExp])[] = [
  ["Cython", /^\s*\/\* Generated by (?:Cython|Pyrex) /],
  ["SWIG", /This file was automatically generated by SWIG/],
  [
    "cffi",
    /^\s*(?:#define _CFFI_USE_EMBEDDING\s+)?#define _CFFI_\s[\s\S]*_cffi_exports\b[\s\S]*\b_cffi_type_context\b/,
  ],
];

/** The tool that wrote the file, if one did. */
export function generatorOf(text: string): string | undefined {
  const head = text.slice(0, 2000);
  return GENERATORS.find(([name, mark]) => mark.test(name === "cffi" && head.includes("_CFFI_") ? text : head))?.[0];
}
