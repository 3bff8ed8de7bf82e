// The fix of `destroy-not-thread-safe`: a lone counter becomes atomic, and anything else gets one lock round every use.
import { type Node, textOf, tokensIn } from "../../../runtime/c";
import { type Fix, isAvailable } from "../../../runtime/report";
import { apiCalled, isMember, type Place, type Race, type Use } from "../../flow";
import type { Model } from "../../model";
import { refuse } from "../refusal";
import { declarationsOf } from "./declarations";
import { lockEveryUse } from "./locking";
import { operate, type Surgery } from "./surgery";

export function synchroniseFix(model: Model, race: Race): Fix {
  const counters = countersOf(race);
  const names = counters?.map(({ name }) => `\`${name}\``).join(" and ");
  const atomic =
    counters &&
    operate(model, { title: `Make ${names} atomic`, safe: true }, (surgery) => makeAtomic(surgery, race, counters));
  if (atomic && isAvailable(atomic)) return atomic;
  return operate(model, { title: "Hold one lock round every use", safe: false }, (surgery) =>
    lockEveryUse(surgery, race),
  );
}

function placeOf({ state: { location } }: Use): Place | undefined {
  const last = location.steps.at(-1);
  if (last) return last === "pointee" ? undefined : last;
  return location.root.kind === "global" ? location.root.variable : undefined;
}

/** The state, if it is only integers that destroy touches in one step each, and no lock is in use for it. */
function countersOf({ uses }: Race): readonly Place[] | undefined {
  const places = new Set<Place>();
  const steps = new Map<Place, Set<Node | undefined>>();
  for (const use of uses) {
    const place = placeOf(use);
    const type = place?.type.kind === "array" ? place.type.element : place?.type;
    if (!place || type?.kind !== "integer" || (isMember(place) && place.bitField)) return undefined;
    if (use.access.locks.length > 0 && !use.access.atomic) return undefined;
    places.add(place);
    const node = use.access.chain.at(-1)?.node;
    const updates = node?.kind === "increment" || (node?.kind === "assignment" && node.operator) || use.access.atomic;
    if (use.access.effect !== "read" && use.access.effect !== "write" && !updates) return undefined;
    if (use.run.role !== "destroy") continue;
    if (use.access.effect === "write" && place.type.kind === "array") return undefined;
    steps.set(place, (steps.get(place) ?? new Set()).add(node));
  }
  // A test and then a change would be two atomic steps, with room for another thread between them.
  const inOneStep = (nodes: Set<Node | undefined>): boolean => {
    const operands = [...nodes].map((node) =>
      node?.kind === "increment" ? node.operand : node?.kind === "assignment" && node.target,
    );
    return [...nodes].filter((node) => !operands.some((operand) => operand === node)).length === 1;
  };
  return [...steps.values()].every(inOneStep) ? [...places] : undefined;
}

function makeAtomic(surgery: Surgery, race: Race, counters: readonly Place[]): undefined {
  const { bindings, editor, model } = surgery;
  if (race.uses.some(({ access }) => access.atomic)) {
    useBuiltins(surgery, race);
    return undefined;
  }
  const declarations = counters.flatMap((counter) => declarationsOf(model, counter));
  for (const { unit, specifiers, items } of new Map(declarations.map((each) => [each.whole, each])).values()) {
    for (const { place } of items) {
      const type = place?.type.kind === "array" ? place.type.element : place?.type;
      if (!place || type?.kind !== "integer") refuse("the counter shares its declaration with something else");
      const addressed = bindings.usesOf(place).some((use) => {
        const [parent, grandparent] = bindings.ancestorsOf(use);
        return (
          (place.type.kind === "array"
            ? parent?.kind === "subscript"
              ? grandparent?.kind
              : "address"
            : parent?.kind) === "address"
        );
      });
      if (addressed) refuse(`the address of \`${place.name}\` is taken`);
    }
    const word =
      tokensIn(unit, specifiers).find(({ text }) => text !== "static" && text !== "extern") ?? specifiers.first;
    const { file, start } = editor.span(unit, { first: word, last: specifiers.last });
    editor.insert(file, start, "_Atomic ");
  }
  return undefined;
}

/** Where other uses go through the compiler's built-ins, the plain changes do too. */
function useBuiltins(surgery: Surgery, { uses }: Race): void {
  const plain = uses.filter(({ access }) => !access.atomic && access.effect !== "read");
  for (const { node, fn } of new Map(
    plain.flatMap(({ access }) => access.chain.slice(-1)).map((link) => [link.node, link]),
  ).values()) {
    const call = (name: string, target: Node, amount: string): void =>
      surgery.replace(fn, node, `__atomic_${name}(&${surgery.code(fn, target)}, ${amount}, __ATOMIC_SEQ_CST)`);
    const operation =
      node.kind === "increment" ? (node.step > 0 ? "+" : "-") : node.kind === "assignment" && node.operator;
    const verb = operation === "+" ? "add" : operation === "-" ? "sub" : undefined;
    if (node.kind === "increment") call(node.prefix ? `${verb}_fetch` : `fetch_${verb}`, node.operand, "1");
    else if (node.kind === "assignment" && verb) call(`${verb}_fetch`, node.target, surgery.code(fn, node.value));
    else if (node.kind === "assignment" && !operation) call("store_n", node.target, surgery.code(fn, node.value));
    else refuse(`\`${apiCalled(node) || textOf(node)}\` has no atomic form`);
  }
}
