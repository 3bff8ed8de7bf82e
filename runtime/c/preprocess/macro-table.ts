import { SourceFile } from "../../report";
import { tokenize } from "../lexer";
import type { Macro, Token } from "../token";
import type { BuiltinHeaders } from "../unit";

export interface MacroLookup {
  get(name: string): Macro | undefined;
}

/** Reads what follows `#define`. A string is the reason that it is malformed. */
export function readDefinition(tokens: readonly Token[], builtin: boolean): Macro | string {
  const [token, open] = tokens;
  if (token?.kind !== "identifier") return "`#define` needs a name";
  const name = token.text;
  if (open?.text !== "(" || open.spaceBefore) {
    return { name, parameters: undefined, variadic: false, body: tokens.slice(1), token, builtin };
  }
  const close = tokens.findIndex(({ text }) => text === ")");
  if (close < 0) return `the parameters of \`${name}\` are not closed`;
  const list = tokens.slice(2, close);
  const parameters = list.filter(({ kind }) => kind === "identifier").map(({ text }) => text);
  const variadic = list.at(-1)?.text === "...";
  if (variadic && list.at(-2)?.kind !== "identifier") parameters.push("__VA_ARGS__");
  return { name, parameters, variadic, body: tokens.slice(close + 1), token, builtin };
}

export function builtinDefinition(text: string): Macro | undefined {
  const macro = readDefinition(tokenize(new SourceFile("<built-in>", text, true)), true);
  return typeof macro === "string" ? undefined : macro;
}

/** Built-in text never moves, so every unit can share its tokens. The tables bound how many there are. */
const DEFINITIONS = new Map<string, Macro | undefined>();

function sharedDefinition(text: string): Macro | undefined {
  if (!DEFINITIONS.has(text)) DEFINITIONS.set(text, builtinDefinition(text));
  return DEFINITIONS.get(text);
}

/** The built-in headers' macros, read on first use. */
export class BuiltinMacros implements MacroLookup {
  readonly #read = new Map<string, Macro | null>();

  constructor(private readonly headers: BuiltinHeaders) {}

  get(name: string): Macro | undefined {
    let macro = this.#read.get(name);
    if (macro === undefined) {
      const text = this.headers.macro(name);
      macro = (text === undefined ? undefined : sharedDefinition(text)) ?? null;
      this.#read.set(name, macro);
    }
    return macro ?? undefined;
  }

  /** A header may bring new names and change old ones. */
  forget(): void {
    this.#read.clear();
  }
}

interface Version {
  readonly time: number;
  readonly macro: Macro | undefined;
  readonly previous: Version | undefined;
}

/** Keeps every version of every macro, so that one body can be expanded again as it was the first time. */
export class MacroTable implements MacroLookup {
  readonly #versions = new Map<string, Version>();
  /** The built-in headers as they were until each time. */
  readonly #pastHeaders: { readonly until: number; readonly headers: BuiltinHeaders }[] = [];
  #time = 0;

  constructor(readonly builtins: BuiltinMacros) {}

  get time(): number {
    return this.#time;
  }

  get(name: string): Macro | undefined {
    const version = this.#versions.get(name);
    return version ? version.macro : this.builtins.get(name);
  }

  /** Leaves the built-in headers aside. */
  own(name: string): Macro | undefined {
    return this.#versions.get(name)?.macro;
  }

  set(name: string, macro: Macro | undefined): void {
    // Undefining what is not defined yet must not hide what a later header defines.
    if (!macro && !this.get(name)) return;
    this.#versions.set(name, { time: this.tick(), macro, previous: this.#versions.get(name) });
  }

  tick(): number {
    return ++this.#time;
  }

  /** A built-in header has been included; `before` is what was visible until then. */
  noteInclusion(before: BuiltinHeaders): void {
    this.#pastHeaders.push({ until: this.tick(), headers: before });
    this.builtins.forget();
  }

  asOf(time: number): MacroLookup {
    const past = this.#pastHeaders.find(({ until }) => time < until);
    const builtins = past ? new BuiltinMacros(past.headers) : this.builtins;
    return {
      get: (name) => {
        let version = this.#versions.get(name);
        while (version && version.time > time) version = version.previous;
        return version ? version.macro : builtins.get(name);
      },
    };
  }
}
