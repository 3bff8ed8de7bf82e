// How many elements an array on the heap has, as the user's own code counts them.
import { type Call, constantValue, type Expression, type Member, textOf, withoutCasts } from "../../../runtime/c";
import { apiCalled, type Bindings, isMember, Origins, type Site, variableOf } from "../../flow";

/** The subscripts that are applied to a member. */
export function indexesOf(bindings: Bindings, array: Member): readonly Site[] {
  return bindings.usesOf(array).flatMap(({ node, fn }) => {
    const user = bindings.parentOf({ node, fn });
    return user?.kind === "subscript" && user.array === node ? [{ node: user.index, fn }] : [];
  });
}

/** A member beside the array that holds its length, or the text of a constant. */
export function extentOf(bindings: Bindings, array: Member): Member | string | undefined {
  const sibling = (node: Expression): Member | undefined => {
    const inner = withoutCasts(node.kind === "increment" ? node.operand : node);
    const place = inner.kind === "member" ? bindings.placeOf(inner) : undefined;
    return place && isMember(place) && place.owner === array.owner ? place : undefined;
  };
  const blocks = bindings.valuesOf(array).flatMap((value) => Origins.of(bindings.model).pointees(value));
  const calls = blocks.flatMap((block) => (block.kind === "heap" ? [block.calls[0]] : []));
  const [only] = calls;
  // A block that is made once, zeroed, can be visited whole, which also suits a ring or a hash table.
  const count = only && calls.every(({ node }) => node === only.node) ? countIn(only) : undefined;
  if (only && count) {
    if (constantValue(count) !== undefined) return textOf(count);
    const kept = (array.owner.members ?? []).find((member) => {
      const values = bindings.valuesOf(member).filter(({ node }) => node.kind === "list" || constantValue(node) !== 0n);
      const same = ({ node }: (typeof values)[number]): boolean =>
        node.kind !== "list" && textOf(withoutCasts(node)) === textOf(count);
      const stepped = bindings.usesOf(member).some((use) => bindings.parentOf(use)?.kind === "increment");
      return values.length > 0 && values.every(same) && !stepped;
    });
    const found = sibling(count) ?? kept;
    if (found) return found;
  }
  const indexes = indexesOf(bindings, array);
  if (indexes.some(({ node }) => /[%&]/.test(textOf(node)))) return undefined;
  const bounds = indexes.flatMap(({ node, fn }) => {
    const counter = variableOf(node);
    const loops = bindings.ancestorsOf({ node, fn }).flatMap((loop) => (loop.kind === "for" && loop.condition) || []);
    const test = loops.find(
      (each) => each.kind === "binary" && each.operator === "<" && variableOf(each.left) === counter,
    );
    return (counter && test?.kind === "binary" ? sibling(test.right) : sibling(node)) ?? [];
  });
  return new Set(bounds).size === 1 ? bounds[0] : undefined;
}

function countIn({ node }: Site<Call>): Expression | undefined {
  const name = apiCalled(node);
  const [size] = node.arguments;
  const product =
    /malloc$/i.test(name) && size?.kind === "binary" && size.operator === "*" ? [size.left, size.right] : [];
  const factors = (/calloc$/i.test(name) ? node.arguments : product).map(withoutCasts);
  const count = factors.some(({ kind }) => kind === "sizeof")
    ? factors.find(({ kind }) => kind !== "sizeof")
    : undefined;
  // `n ? n : 1` and `n + 1` only avoid asking for nothing.
  if (count?.kind === "conditional" && count.whenTrue) return withoutCasts(count.whenTrue);
  return count?.kind === "binary" && count.operator === "+" && constantValue(count) === undefined
    ? withoutCasts(count.left)
    : count;
}
