// A pointer to an instance is both an object and a struct; in HPy these are a handle and a pointer. This decides which
// of the two each local has.
import {
  descendants,
  type Expression,
  type FunctionDefinition,
  type Node,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import type { LocalNames } from "../naming";
import type { UnitIndex } from "../references";
import { allocatedType, instanceRecord, isNull, variableIn } from "./objects";
import type { Signature } from "./signatures";

export type Form =
  /** A handle under the variable's name. Any struct is fetched where it is used. */
  | { readonly kind: "handle" }
  /** Still a pointer, and no handle is known. */
  | { readonly kind: "native" }
  /** Still a pointer, into the object of another variable that never changes. */
  | { readonly kind: "view"; readonly source: Variable }
  /** Still a pointer, with a new variable for its handle. */
  | { readonly kind: "pair"; readonly handle: string };

interface Store {
  readonly at: Node;
  /** Undefined where the variable's address is taken. */
  readonly value: Expression | undefined;
}

const BRANCHES = ["if", "switch", "conditional", "logical", "while", "for"];

export function formsOf(
  index: UnitIndex,
  fn: FunctionDefinition,
  signature: Signature,
  names: LocalNames,
  trustsSelf: boolean,
): ReadonlyMap<Variable, Form> {
  const nodes = descendants(fn.body);
  const declarators = nodes.flatMap((node) =>
    node.kind === "declaration" ? node.declarators.map((declarator) => ({ node, declarator })) : [],
  );
  const usesOf = (variable: Variable): readonly Node[] => index.referencesTo(variable).map(({ node }) => node);
  const storesTo = (variable: Variable): readonly Store[] => [
    ...declarators.flatMap(({ declarator: { symbol, initializer } }) =>
      symbol === variable && initializer && initializer.kind !== "list"
        ? [{ at: initializer, value: initializer }]
        : [],
    ),
    ...usesOf(variable).flatMap((node): Store[] => {
      const parent = index.parentOf(node);
      if (parent?.kind === "address") return [{ at: parent, value: undefined }];
      return parent?.kind === "assignment" && parent.target === node ? [{ at: parent, value: parent.value }] : [];
    }),
  ];
  const isStructUse = (node: Node): boolean => ["member", "dereference"].includes(index.useOf(node).user?.kind ?? "");
  /** Debug mode checks the type when the struct is fetched, so that may not come before the author's own check. */
  const isUsedAtOnce = (variable: Variable, from: Node | undefined): boolean => {
    const first = usesOf(variable).find(isStructUse);
    const between = nodes.slice(from ? nodes.indexOf(from) : 0, first ? nodes.indexOf(first) : 0);
    const guards = (node: Node): boolean =>
      BRANCHES.includes(node.kind) &&
      !("condition" in node && node.condition && first && isFirstIn(node.condition, first)) &&
      !(node.kind === "logical" && first && isFirstIn(node, first));
    return !between.some(guards);
  };
  const isChecked = (variable: Variable): boolean => {
    const uses = usesOf(variable);
    return uses
      .slice(0, uses.findIndex(isStructUse))
      .some((node) =>
        index
          .ancestorsOf(node)
          .some(
            (outer) =>
              (outer.kind === "if" || outer.kind === "conditional") &&
              descendants(outer.condition).includes(node) &&
              !/^field_/.test(textOfCallee(index, node)),
          ),
      );
  };

  const forms = new Map<Variable, Form>();
  const trusted = new Set<Variable>();
  const [self] = fn.parameters.filter(({ type }) => isObjectPointer(type));
  for (const [position, parameter] of fn.parameters.entries()) {
    if (!isObjectPointer(parameter.type)) continue;
    const role = signature.roles[position];
    const isTrusted = signature.shim
      ? parameter === self && trustsSelf
      : !isChecked(parameter) && !!instanceRecord(parameter.type);
    if (isTrusted) trusted.add(parameter);
    const isPair =
      instanceRecord(parameter.type) &&
      usesOf(parameter).some(isStructUse) &&
      storesTo(parameter).length === 0 &&
      (isTrusted || isUsedAtOnce(parameter, undefined));
    if (role === "native") forms.set(parameter, { kind: "native" });
    else if (role === "handle")
      forms.set(parameter, isPair ? { kind: "pair", handle: names.fresh(`h_${parameter.name}`) } : { kind: "handle" });
  }

  for (const { declarator } of declarators) {
    const variable = declarator.symbol;
    if (variable.kind !== "variable" || variable.storage === "static" || !isObjectPointer(variable.type)) continue;
    forms.set(variable, { kind: "handle" });
    if (!instanceRecord(variable.type) || !usesOf(variable).some(isStructUse)) continue;
    const stores = storesTo(variable);
    const real = stores.filter(({ value }) => !value || !isNull(value));
    if (real.length > 0 && real.every(({ value }) => value && allocatedType(value))) {
      forms.set(variable, { kind: "pair", handle: names.fresh(`h_${variable.name}`) });
      continue;
    }
    const [only] = stores;
    const source = stores.length === 1 && only?.value ? variableIn(withoutCasts(only.value)) : undefined;
    if (!only || !source || !forms.has(source)) continue;
    const isFixed =
      storesTo(source).every(({ at }) => nodes.indexOf(at) < nodes.indexOf(only.at)) && storesTo(source).length <= 1;
    const isWhole = only.at.kind !== "assignment" || index.parentOf(only.at)?.kind === "expression";
    if (isFixed && isWhole && (trusted.has(source) || isUsedAtOnce(variable, only.at)))
      forms.set(variable, { kind: "view", source });
  }
  return forms;
}

/** Whether the node is evaluated whenever the expression is. */
function isFirstIn(expression: Expression, node: Node): boolean {
  if (expression.kind === "logical") return isFirstIn(expression.left, node);
  if (expression.kind === "conditional") return isFirstIn(expression.condition, node);
  return descendants(expression, ({ kind }) => kind !== "logical" && kind !== "conditional").includes(node);
}

function textOfCallee(index: UnitIndex, node: Node): string {
  const { user } = index.useOf(node);
  return user?.kind === "call" ? user.callee.first.text : "";
}
