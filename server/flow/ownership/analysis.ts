// The ownership analysis of a whole extension: each function once, callees first, through their summaries.
import { type Configuration, minorVersion } from "../../../runtime/api";
import type { FunctionDefinition, Member, Variable } from "../../../runtime/c";
import { lowerFunction } from "../../../runtime/c/ir";
import { isGenerated, type Model } from "../../model";
import type { Surroundings } from "./context";
import { type Contract, Contracts } from "./contracts";
import type { Defect, Mistake } from "./defects";
import { FieldKnowledge } from "./fields";
import { type FunctionResult, followPaths } from "./paths";
import type { Summary } from "./summary";
import type { Failure } from "./values";

/** Callees this deep are treated as code that cannot be seen, which bounds the stack. */
const DEEPEST_CALL = 60;

export class OwnershipAnalysis implements Surroundings {
  readonly contracts: Contracts;
  readonly immortals: boolean;
  readonly #fields: FieldKnowledge;
  readonly #results = new Map<FunctionDefinition, FunctionResult | undefined>();
  #depth = 0;

  private constructor(
    readonly model: Model,
    configuration: Configuration,
  ) {
    this.contracts = new Contracts(model);
    this.#fields = new FieldKnowledge(model);
    this.immortals = minorVersion(configuration.python) >= 12;
  }

  static of(model: Model, configuration: Configuration): OwnershipAnalysis {
    const shared = model.shared(nothingYet);
    shared.analysis ??= new OwnershipAnalysis(model, configuration);
    return shared.analysis;
  }

  /** The functions that were read whole. */
  get functions(): readonly FunctionDefinition[] {
    return this.model.program.units.flatMap(({ functions }) =>
      functions.filter((fn) => fn.errors.length === 0 && !isGenerated(fn)),
    );
  }

  defectsIn<Kind extends Mistake["kind"]>(fn: FunctionDefinition, ...kinds: readonly Kind[]): readonly Defect<Kind>[] {
    const wanted: readonly string[] = kinds;
    return (this.#resultOf(fn)?.defects ?? []).filter((defect): defect is Defect & Defect<Kind> =>
      wanted.includes(defect.kind),
    );
  }

  isComplete(fn: FunctionDefinition): boolean {
    return this.#resultOf(fn)?.complete ?? true;
  }

  summaryOf(fn: FunctionDefinition): Summary | undefined {
    return fn.errors.length > 0 || (this.#depth > DEEPEST_CALL && !this.#results.has(fn))
      ? undefined
      : this.#resultOf(fn)?.summary;
  }

  emptiness(contract: Contract, member: Member): Failure | undefined {
    return this.#fields.emptiness(contract, member);
  }

  holdsArbitrary(holder: Member | Variable): boolean {
    return this.#fields.holdsArbitrary(holder);
  }

  #resultOf(fn: FunctionDefinition): FunctionResult | undefined {
    if (this.#results.has(fn)) return this.#results.get(fn);
    this.#results.set(fn, undefined);
    this.#depth++;
    try {
      this.#results.set(fn, followPaths(this, lowerFunction(fn)));
    } finally {
      this.#depth--;
    }
    return this.#results.get(fn);
  }
}

function nothingYet(): { analysis?: OwnershipAnalysis } {
  return {};
}
