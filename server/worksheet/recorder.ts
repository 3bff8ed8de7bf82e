// Notes, after each statement of a worksheet, what it came to and what it changed.
import {
  descendants,
  type Node,
  type Statement,
  sizeOf,
  spanOf,
  type TranslationUnit,
  type Variable,
} from "../../runtime/c";
import { declaredBy, type Inspector, isDefinitionTable, isWritten, localsOf, objectValue } from "../../runtime/inspect";
import { CFrame, type HostFrame } from "../../runtime/machine";
import { locate, type WorksheetStatement, type WorksheetValue } from "../../runtime/report";
import { changesBetween, freedSince, type Reading, type State, stateOf } from "./state";
import { type Outcome, summaryOf } from "./summary";
import { isResult, type Watched, type WatchedScript } from "./watched-script";

/** A statement in a loop is described this often, and after that only counted, so that an endless loop still ends soon. */
const DESCRIBED_TURNS = 200;
const LONGEST_OUTPUT = 2000;
const LARGEST_CONSTANT = 1 << 16;

interface Entry {
  times: number;
  before?: State;
  outcome?: Outcome;
}

export class Recorder {
  readonly #entries = new Map<Statement, Entry>();
  readonly #globals: readonly Variable[];
  #hasBegun = false;

  constructor(
    private readonly inspector: Inspector,
    private readonly unit: TranslationUnit,
    private readonly script: WatchedScript,
  ) {
    this.#globals = unit.globals.filter(
      (variable) => unit.lookup(variable.name) === variable && isOfInterest(variable),
    );
  }

  /** Those that have something to show. `isCutShort`: the run was stopped at a limit, so its loops had more turns. */
  statements(isCutShort: boolean): WorksheetStatement[] {
    return [...this.#entries].flatMap(([statement, { outcome, times }]): WorksheetStatement[] => {
      const repeats = { times, ...(times > DESCRIBED_TURNS && { turn: DESCRIBED_TURNS }) };
      const summary = outcome && summaryOf(outcome, { ...repeats, isCutShort });
      if (!summary) return [];
      const changes = outcome.changes.map(({ value }) => value);
      return [{ ...locate(spanOf(statement)), ...outcome, changes, ...repeats, summary }];
    });
  }

  /** Before each statement of the user's C. */
  reach(host: HostFrame): void {
    const frame = CFrame.of(host);
    const mark = frame && this.script.marks.get(frame.node);
    if (!mark) return;
    const { watched, isEnd } = mark;
    const entry = this.#entries.get(watched.statement) ?? { times: 0 };
    if (entry.times < DESCRIBED_TURNS) {
      this.inspector.unobserved(() => {
        if (!this.#hasBegun) this.#begin(frame);
        this.#entries.set(watched.statement, entry);
        if (isEnd) entry.outcome = this.#outcome(frame, watched, entry);
        else entry.before = this.#state(frame, []);
      });
    }
    if (isEnd) entry.times++;
  }

  /** A declaration with a constant initialiser is no statement: it holds its value from the start. */
  #begin(frame: CFrame): void {
    this.#hasBegun = true;
    const constants = this.#globals.filter(isPlainConstant);
    for (const variable of constants) frame.place(variable);
    const { readings } = stateOf(this.inspector, frame, constants);
    for (const item of this.unit.items) {
      if (item.kind !== "declaration" || spanOf(item).file !== this.unit.main) continue;
      const values = initialisedBy(item).flatMap((variable) => readings.get(variable)?.value ?? []);
      if (values.length > 0)
        this.#entries.set(item, { times: 1, outcome: { values, changes: [], freed: [], output: "" } });
    }
  }

  #outcome(frame: CFrame, { statement, result }: Watched, entry: Entry): Outcome {
    const { inspector } = this;
    const own = result ? [result] : initialisedBy(statement);
    const after = this.#state(frame, own);
    // A `goto` may have led into the middle of it.
    const { before = after, times } = entry;
    // To find owners takes a look through the whole heap, which is too much for each turn of a loop.
    const described = (reading: Reading): WorksheetValue => (times > 0 ? reading.value : this.#withOwners(reading));
    const values = own.flatMap((variable) => after.readings.get(variable) ?? []).map(described);
    const shown = new Set([...own, ...assignedBy(statement)]);
    const raised = after.exception !== before.exception && after.exception;
    return {
      values: result ? values.map(({ name: _name, ...value }) => value) : values,
      changes: changesBetween(before, after, shown).map((change) => ({ ...change, value: described(change) })),
      freed: freedSince(before),
      output: inspector.machine.stdout.slice(before.printed, before.printed + LONGEST_OUTPUT),
      ...(raised && { raised: inspector.show(objectValue(raised)).text }),
    };
  }

  #state(frame: CFrame, own: readonly Variable[]): State {
    return stateOf(this.inspector, frame, [...this.#globals, ...localsOf(frame).filter(isOfInterest), ...own]);
  }

  #withOwners({ value, object }: Reading): WorksheetValue {
    if (!object || typeof value.count !== "number") return value;
    return { ...value, owners: this.inspector.ownersOf(object).map(({ label }) => label) };
  }
}

function isOfInterest(variable: Variable): boolean {
  return isWritten(variable) && !isDefinitionTable(variable.type) && !isResult(variable);
}

function initialisedBy(statement: Statement): Variable[] {
  return declaredBy(statement).filter((variable) => variable.initializer && isOfInterest(variable));
}

/** The value of `x = …` is the variable's, and need not be told twice. */
function assignedBy(statement: Statement): Variable[] {
  const expression = statement.kind === "expression" ? statement.expression : undefined;
  const target = expression?.kind === "assignment" ? expression.target : undefined;
  return target?.kind === "name" && target.symbol.kind === "variable" ? [target.symbol] : [];
}

/** To give such a variable its memory early cannot fail, and makes no object. */
function isPlainConstant({ storage, defined, initializer, type }: Variable): boolean {
  const isNamed = (node: Node): boolean =>
    node.kind === "unknown" || (node.kind === "name" && node.symbol.kind !== "enumerator");
  const isSmall = (sizeOf(type) ?? LARGEST_CONSTANT) < LARGEST_CONSTANT;
  return storage === "static" && defined && isSmall && !(initializer && descendants(initializer).some(isNamed));
}
