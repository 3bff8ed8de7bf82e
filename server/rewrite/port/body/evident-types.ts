// What the author's own code shows an object to be, so that its translation need not test for that.
import { apiFacts } from "../../../../runtime/api";
import { descendants, type Expression, type Member, type Node, textOf, withoutCasts } from "../../../../runtime/c";
import { positionIn } from "../references";
import { asWritten, isCallOf, isNull, nameCalled, PARSES, placeAt, variableIn } from "./objects";
import type { Translation } from "./translation";

/** The type that other calls take the object for: the function's, or for a field, the file's. */
export function assumedType(t: Translation, object: Expression): string | undefined {
  const fieldIn = (node: Expression): Member | undefined => {
    const read = withoutCasts(node);
    const place =
      read.kind === "call" && nameCalled(read) === t.batch.helpers.peek ? placeAt(read.arguments[2]) : undefined;
    return place?.kind === "member" ? place.path.at(-1) : undefined;
  };
  const [field, text] = [fieldIn(object), textOf(asWritten(object))];
  const isSame = (other: Expression): boolean => (field ? fieldIn(other) === field : textOf(asWritten(other)) === text);
  const types = (field ? t.index.unit.functions : [t.fn])
    .flatMap(({ body }) => descendants(body))
    .flatMap((node) => {
      const subject = node.kind === "call" ? node.arguments[0] : undefined;
      const type = /^Py(List|Tuple|Bytes|Long|ByteArray|Sequence)_/.exec(nameCalled(node))?.[1];
      return subject && type && isSame(subject) ? type : [];
    });
  return types.every((type) => type === types[0]) ? types.find((type) => /^(List|Tuple|Bytes)$/.test(type)) : undefined;
}

/** Whether the object is a local that was made as that type, was parsed as it, or has passed a test for it. */
export function isSurely(t: Translation, object: Expression, type: "List" | "Tuple"): boolean {
  const variable = variableIn(asWritten(object));
  if (!variable || variable.storage === "static") return false;
  const { index } = t;
  const sources = index.referencesTo(variable).flatMap(({ node }): readonly Node[] => {
    const parent = index.parentOf(node);
    if (parent?.kind === "address") return [parent];
    return parent?.kind === "assignment" && parent.target === node ? [parent.value] : [];
  });
  const stores = [...sources, ...(variable.initializer ? [variable.initializer] : [])].filter(
    (value) => value.kind === "address" || !("type" in value) || value.kind === "list" || !isNull(value as Expression),
  );
  const gives = (value: Node): boolean => {
    const call = index.parentOf(value);
    if (value.kind !== "address") return apiFacts(nameCalled(value))?.resultType === type.toLowerCase();
    const previous = isCallOf(call, PARSES) ? call.arguments[call.arguments.indexOf(value) - 1] : undefined;
    return variableIn(placeAt(previous))?.name === `Py${type}_Type`;
  };
  if (variable.storage !== "parameter" && stores.length > 0 && stores.every(gives)) return true;
  if (stores.length + Number(variable.storage === "parameter") > 1) return false;

  /** Whether the condition has that outcome only for an object of the type. */
  const proves = (condition: Expression, outcome: boolean): boolean => {
    if (condition.kind === "unary" && condition.operator === "!") return proves(condition.operand, !outcome);
    if (condition.kind === "logical")
      return (
        (condition.operator === "&&") === outcome &&
        (proves(condition.left, outcome) || proves(condition.right, outcome))
      );
    return (
      outcome &&
      isCallOf(condition, new RegExp(`^Py${type}_Check(Exact)?$`)) &&
      variableIn(condition.arguments[0]) === variable
    );
  };
  const leaves = (statement: Node | undefined): boolean =>
    statement?.kind === "block"
      ? leaves(statement.statements.at(-1))
      : statement?.kind === "return" || statement?.kind === "goto";
  const path = [object, ...index.ancestorsOf(object)];
  return path.some((outer, at) => {
    const inner = path[at - 1];
    if (outer.kind === "logical") return inner === outer.right && proves(outer.left, outer.operator === "&&");
    if (outer.kind === "if") return inner !== outer.condition && proves(outer.condition, inner === outer.whenTrue);
    if (outer.kind !== "block") return false;
    const above = outer.statements.slice(0, positionIn(outer.statements, inner) + 1);
    const since = above.slice(above.findLastIndex(({ kind }) => kind === "label" || kind === "case") + 1, -1);
    return since.some((each) => each.kind === "if" && leaves(each.whenTrue) && proves(each.condition, false));
  });
}
