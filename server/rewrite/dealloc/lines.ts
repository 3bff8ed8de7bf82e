// The statements that the dealloc fixes add.
import { descendants, type Expression, type Member, type Node, withoutCasts } from "../../../runtime/c";
import { type OwnedField, roleOf, type Teardown } from "../../flow";
import { type Model, pathText } from "../../model";
import { refuse } from "../refusal";
import { fieldOf } from "./body";

/** The built-in types whose dealloc accepts an object that is already untracked. The others assume that it is tracked. */
const UNTRACKS_SAFELY = ["list", "dict", "tuple", "set", "frozenset", "OrderedDict", "module"];
const NOT_COLLECTED = ["object", "int", "float", "complex", "str", "bytes", "bytearray"];
const UNZEROED = /^_?PyObject_(GC_)?(New|NEW)(Var|_VAR)?$/;

/** Whether an object that was untracked must be tracked again for its outer base's dealloc. */
export function baseNeedsTracking({ outerBase, reachesOuterBase }: Teardown): boolean {
  if (!reachesOuterBase) return false;
  if (outerBase.kind !== "builtin") refuse("the base's dealloc, which may need the object tracked, cannot be seen");
  return ![...UNTRACKS_SAFELY, ...NOT_COLLECTED].includes(outerBase.name);
}

export function finalizes({ paths }: Teardown): boolean {
  return paths?.calls.some((call) => roleOf(call) === "finalize") ?? false;
}

/** Releases the field of `instance`, which points to the field's struct. */
export function releaseLines(model: Model, field: OwnedField, instance: string, counter: string): readonly string[] {
  requireInitialised(model, field);
  const place = fieldOf(instance, pathText(field.path));
  if (!field.many) return [`Py_CLEAR(${place});`];
  const guard = field.member.type.kind === "pointer" ? `${place} != NULL && ` : "";
  return [
    `for (Py_ssize_t ${counter} = 0; ${guard}${counter} < ${lengthOf(model, field, instance)}; ${counter}++)`,
    `\tPy_CLEAR(${place}[${counter}]);`,
  ];
}

function isAccessTo(model: Model, node: Node, member: Member): boolean {
  const accessed = node.kind === "member" ? node.path.at(-1) : undefined;
  return accessed !== undefined && model.program.member(accessed) === model.program.member(member);
}

/** How many elements are set: the bound of the loops that walk the array, or the counter that appending moves. */
function lengthOf(model: Model, { member, path, holder }: OwnedField, instance: string): string {
  const spelled = (bound: Expression): string | undefined => {
    const node = withoutCasts(bound);
    const sibling = node.kind === "member" ? node.path.at(-1) : undefined;
    const isSibling =
      sibling && member.owner.members?.some((each) => model.program.member(each) === model.program.member(sibling));
    return sibling && isSibling ? fieldOf(instance, pathText([...path.slice(0, -1), sibling])) : undefined;
  };
  const lengths = new Set<string | undefined>();
  for (const node of model.program.functions.flatMap((fn) => model.program.nodesOf(fn))) {
    const element = (inner: Node): inner is Extract<Node, { kind: "subscript" }> =>
      inner.kind === "subscript" && isAccessTo(model, inner.array, member);
    if (element(node) && node.index.kind === "increment") lengths.add(spelled(node.index.operand));
    if (node.kind !== "for" || node.condition?.kind !== "binary" || node.condition.operator !== "<") continue;
    const { left, right } = node.condition;
    const walks = descendants(node.body).some(
      (inner) =>
        element(inner) && inner.index.kind === "name" && left.kind === "name" && inner.index.symbol === left.symbol,
    );
    if (walks) lengths.add(spelled(right));
  }
  lengths.delete(undefined);
  const [length, another] = lengths;
  if (length && !another) return length;
  const fixed = member.type.kind === "array" ? member.type.length : undefined;
  if (!length && member.type.kind === "array" && holder.itemsize?.value) return `Py_SIZE(${instance})`;
  if (!length && fixed) return String(fixed);
  return refuse(`the code does not show how many elements of \`${member.name}\` are set`);
}

/** `PyObject_New` leaves the fields as it finds them, and releasing such a value crashes. */
function requireInitialised(model: Model, { member, holder }: OwnedField): void {
  for (const fn of model.program.functions) {
    const allocates = model.program.nodesOf(fn).some((node) => {
      const call = node.kind === "cast" && node.operand.kind === "call" ? node.operand : undefined;
      const made = node.kind === "cast" && node.type.kind === "pointer" ? node.type.target : undefined;
      const isHolder = made?.kind === "record" && made.record === holder.struct?.record;
      return isHolder && call?.callee.kind === "name" && UNZEROED.test(call.callee.symbol.name);
    });
    const sets = (node: Node): boolean =>
      isAccessTo(model, node, member) || (node.kind === "name" && node.symbol.name === "memset");
    if (allocates && ![...model.calls.reachableFrom(fn)].some((each) => model.program.nodesOf(each).some(sets))) {
      refuse(`\`${fn.symbol.name}\` makes an instance and leaves \`${member.name}\` uninitialised`);
    }
  }
}
