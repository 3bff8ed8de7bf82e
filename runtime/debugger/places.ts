// Where a breakpoint can stand: on a line at which a statement starts.
import { type FunctionDefinition, spanOf, type TranslationUnit } from "../c";
import { statementsOf } from "../machine";
import { type Location, locate, SourceFile, type Span } from "../report";
import type { Code, FunctionTemplate } from "../scenario/compile/code";
import { compile } from "../scenario/compile/functions";
import { PythonSyntaxError } from "../scenario/syntax/error";

export type Placement = { readonly at: Location } | { readonly refused: string };

interface Body {
  readonly name: string;
  /** The lines from which a breakpoint may move into it. */
  readonly extent: Location;
  readonly statements: readonly Location[];
}

export class Places {
  readonly #scripts = new Map<string, readonly Body[] | string>();

  constructor(
    private readonly units: readonly TranslationUnit[],
    /** The text of the scenario, or of a Python file that it might import. */
    private readonly scriptText: (path: string) => string | undefined,
  ) {}

  /** The statement that holds the line, or else the next in the same function. */
  forLine(file: string, line: number): Placement {
    const isC = this.units.some(({ files }) => files.some(({ path }) => path === file));
    const bodies = isC ? this.#functions(({ body }) => spanOf(body).file.path === file) : this.#script(file);
    if (typeof bodies === "string") return { refused: bodies };
    const around = bodies.filter(({ extent }) => extent.line <= line && line <= extent.endLine);
    const statements = around.flatMap((body) => body.statements).filter((at) => at.file === file);
    // A Python block's own range covers its body, so only in C can a statement be said to hold a later line.
    const holder = statements.findLast((at) => at.line < line && line <= at.endLine && isC);
    const [next] = statements.filter((at) => at.line >= line).sort((one, other) => one.line - other.line);
    const at = next?.line === line ? next : (holder ?? next);
    const isInactive = this.units.some(({ inactive }) =>
      inactive
        .map(({ span }) => locate(span))
        .some((off) => off.file === file && off.line <= line && line <= off.endLine),
    );
    if (isInactive && next?.line !== line) return { refused: "This branch of `#if` is not compiled." };
    return at ? { at } : { refused: "No statement starts on this line, or after it in the same function." };
  }

  /** `scenario` is the one Python file that is searched. */
  forFunction(name: string, scenario: string | undefined): Placement {
    const script = scenario === undefined ? [] : this.#script(scenario);
    const inScript = typeof script === "string" ? [] : script.filter((body) => body.name === name);
    const inC = this.#functions(({ symbol }) => symbol.name === name || symbol.name === `${name}_impl`);
    const at = [...inC, ...inScript].flatMap(({ statements }) => statements)[0];
    return at ? { at } : { refused: `The run has no function \`${name}\` with a statement in it.` };
  }

  #functions(isWanted: (definition: FunctionDefinition) => boolean): Body[] {
    return this.units.flatMap(({ functions, script, main }) =>
      [...functions, ...(script ? [script] : [])].filter(isWanted).map((definition) => ({
        name: definition.symbol.name,
        extent: locate(definition === script ? wholeOf(main) : spanOf(definition)),
        statements: statementsOf(definition).map(({ at }) => at),
      })),
    );
  }

  #script(path: string): readonly Body[] | string {
    const bodies = this.#scripts.get(path) ?? this.#readScript(path);
    this.#scripts.set(path, bodies);
    return bodies;
  }

  #readScript(path: string): readonly Body[] | string {
    const text = this.scriptText(path);
    if (text === undefined) return "This file is no part of the run.";
    const file = new SourceFile(path, text);
    try {
      return bodiesIn(compile(file, "exec"));
    } catch (error) {
      if (error instanceof PythonSyntaxError) return `This file is not valid Python: ${error.message}.`;
      throw error;
    }
  }
}

function wholeOf(file: SourceFile): Span {
  return { file, start: 0, end: file.text.length };
}

function bodiesIn({ name, file, instructions }: Code): Body[] {
  const statements = instructions
    .filter(({ opcode }) => opcode === "tick")
    .map((tick) => locate({ file, ...tick.range }));
  const inner = instructions.flatMap(({ opcode, operand }) =>
    opcode === "makeFunction" ? bodiesIn((operand as FunctionTemplate).code) : [],
  );
  return [{ name, extent: locate(wholeOf(file)), statements }, ...inner];
}
