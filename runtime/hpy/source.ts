// Finds the user's names for what happened at a place, so that a finding can say `total` and not "a handle".
import {
  type Call,
  descendants,
  type Node,
  type RecordDefinition,
  spanOf,
  type TranslationUnit,
  textOf,
  withoutCasts,
} from "../c";
import type { StackEntry } from "../machine";
import { type Location, locate } from "../report";

interface CallSite {
  readonly call: Call;
  /** The variable or member that is given the call's result. */
  readonly receiver: string | undefined;
}

const MAX_NAME_LENGTH = 40;

function placeOf({ file, line, column, endLine, endColumn }: Location): string {
  return `${file}:${line}:${column}:${endLine}:${endColumn}`;
}

function* assignmentsIn(node: Node): Iterable<readonly [value: Node, name: string]> {
  if (node.kind === "assignment") yield [withoutCasts(node.value), textOf(node.target)];
  if (node.kind !== "declaration") return;
  for (const { initializer, name } of node.declarators) if (initializer) yield [initializer, name.text];
}

export class Source {
  readonly #sites = new Map<string, Map<string, CallSite>>();

  constructor(private readonly units: readonly TranslationUnit[]) {}

  get isSnippet(): boolean {
    return this.units.some((unit) => unit.snippet);
  }

  /** What holds the handle, tracker or builder that the call at a place returned. */
  receiverAt(entry: StackEntry | undefined): string | undefined {
    const site = this.#siteAt(entry);
    return site?.call.type.kind === "record" ? short(site.receiver) : undefined;
  }

  /** An argument of the call at a place, without a leading `&`. */
  argumentAt(entry: StackEntry | undefined, index: number): string | undefined {
    const argument = this.#siteAt(entry)?.call.arguments[index];
    return argument && short(textOf(argument.kind === "address" ? argument.operand : argument));
  }

  /** The `T` of a spec variable that is initialised with `.basicsize = sizeof(T)`. */
  structOfSpec(name: string | undefined): RecordDefinition | undefined {
    const [variable, namesake] = this.units.flatMap((unit) => unit.globals).filter((global) => global.name === name);
    if (variable?.initializer?.kind !== "list" || namesake) return undefined;
    const size = variable.initializer.entries.find((entry) => entry.member?.name === "basicsize")?.value;
    const measured = size && size.kind !== "list" ? withoutCasts(size) : undefined;
    return measured?.kind === "sizeof" && measured.measured.type.kind === "record"
      ? measured.measured.type.record
      : undefined;
  }

  #siteAt(entry: StackEntry | undefined): CallSite | undefined {
    if (entry?.language !== "c") return undefined;
    const sites = this.#sites.get(entry.function) ?? this.#index(entry.function);
    return sites.get(placeOf(entry.at));
  }

  #index(name: string): Map<string, CallSite> {
    const sites = new Map<string, CallSite>();
    const definitions = this.units.flatMap(({ functions, script }) => (script ? [...functions, script] : functions));
    for (const definition of definitions.filter(({ symbol }) => symbol.name === name)) {
      const nodes = descendants(definition);
      const receivers = new Map(nodes.flatMap((node) => [...assignmentsIn(node)]));
      for (const call of nodes.filter((node) => node.kind === "call")) {
        const place = placeOf(locate(spanOf(call)));
        // Calls in one macro's body share a place, and none of them can be told from the others.
        sites.set(place, { call, receiver: sites.has(place) ? undefined : receivers.get(call) });
      }
    }
    this.#sites.set(name, sites);
    return sites;
  }
}

function short(text: string | undefined): string | undefined {
  return text !== undefined && text.length <= MAX_NAME_LENGTH ? text : undefined;
}
