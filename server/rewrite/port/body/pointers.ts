// The author's own function pointers that take or give objects. One type of them is ported as a whole: the functions
// that it points to, those that call through it, and each place that spells it.
import {
  type CType,
  type Declarator,
  descendants,
  type FunctionDefinition,
  type FunctionType,
  type Node,
  spanOf,
  tokenRange,
  typeText,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { positionIn, UnitIndex } from "../references";
import type { Revision } from "../revision";
import { involvesObjects, isPlainObject } from "./objects";

export interface PointerFamily {
  /** As `keyOf` gives it. */
  readonly key: string;
  /** The names by which the functions become pointers. */
  readonly mentions: ReadonlySet<Node>;
  readonly targets: ReadonlySet<FunctionDefinition>;
  readonly callers: ReadonlySet<FunctionDefinition>;
}

function functionIn(type: CType | undefined): FunctionType | undefined {
  if (type?.kind === "pointer") return functionIn(type.target);
  if (type?.kind === "array") return functionIn(type.element);
  return type?.kind === "function" && involvesObjects(type) ? type : undefined;
}

/** The signature of what the type points to, if that has to do with objects. */
export function keyOf(type: CType | undefined): string | undefined {
  const fn = functionIn(type);
  return fn && [fn.result, ...fn.parameters.map((each) => each.type)].map((each) => typeText(each)).join();
}

/** The type of the place that a value goes to. */
function destinationOf(index: UnitIndex, value: Node): CType | undefined {
  const user = index.parentOf(value);
  switch (user?.kind) {
    case "conditional":
    case "address":
      return destinationOf(index, user);
    case "assignment":
      return user.target.type;
    case "binary":
      return (user.left === value ? user.right : user.left).type;
    case "declaration":
      return user.declarators.find(({ initializer }) => initializer === value)?.type;
    case "list":
      return user.entries.find((entry) => entry.value === value)?.member?.type ?? user.type;
    case "return": {
      const fn = index.ancestorsOf(user).at(-1);
      return fn?.kind === "function" ? fn.type.result : undefined;
    }
    case "call":
      return user.callee.kind === "name" && user.callee.symbol.kind === "function"
        ? user.callee.symbol.definition?.parameters[positionIn(user.arguments, value)]?.type
        : undefined;
    default:
      return undefined;
  }
}

export function pointerFamilies(revision: Revision): readonly PointerFamily[] {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const isOwn = (type: CType | undefined): boolean => {
    const fn = functionIn(type);
    const list = fn?.parameterList?.first;
    const isPlain = (each: CType): boolean => isPlainObject(each) || !involvesObjects(each);
    return (
      type?.kind !== "function" &&
      fn !== undefined &&
      !fn.variadic &&
      list?.spelling.file === unit.main &&
      !list.expansion &&
      [fn.result, ...fn.parameters.map((each) => each.type)].every(isPlain)
    );
  };
  const families = new Map<
    string,
    { key: string; mentions: Set<Node>; targets: Set<FunctionDefinition>; callers: Set<FunctionDefinition> }
  >();
  /** Those whose pointers come from, or go to, where they cannot be followed. */
  const open = new Set<string | undefined>();
  for (const item of unit.items) {
    for (const node of descendants(item)) {
      const key = "type" in node && node.kind !== "function" && node.kind !== "list" ? keyOf(node.type) : undefined;
      if (!key || !("type" in node)) continue;
      const family = families.get(key) ?? { key, mentions: new Set(), targets: new Set(), callers: new Set() };
      families.set(key, family);
      const user = index.parentOf(node);
      const destination = destinationOf(index, node);
      if (node.kind === "name" && node.symbol.kind === "function") {
        if (!isOwn(destination)) continue;
        const target = node.symbol.definition;
        if (!target || keyOf(destination) !== key) open.add(keyOf(destination));
        else [family.mentions, family.targets] = [family.mentions.add(node), family.targets.add(target)];
      } else if (isOwn(node.type) || (node.kind === "dereference" && isOwn(node.operand.type))) {
        const isCalled = user?.kind === "call" && user.callee === node;
        if (isCalled && item.kind === "function") family.callers.add(item);
        const escapes =
          user?.kind === "cast" ||
          (user?.kind === "call" && !isCalled && !isOwn(destination)) ||
          (user?.kind !== "binary" && destination !== undefined && !isOwn(destination));
        const isForeign = node.kind === "name" && "linkage" in node.symbol && node.symbol.linkage === "external";
        if (escapes || isForeign || node.kind === "cast") open.add(key);
      } else if (isOwn(destination)) open.add(keyOf(destination));
    }
  }
  return [...families.values()].filter(({ key, targets }) => targets.size > 0 && !open.has(key));
}

/** Gives the context and handles to each pointer type of these families. */
export function respellPointers(
  revision: Revision,
  editor: Editor,
  families: readonly PointerFamily[],
  context: string,
): void {
  const { unit } = revision;
  const declared = unit.items
    .flatMap((item) => descendants(item))
    .flatMap((node): readonly Pick<Declarator, "type" | "symbol">[] =>
      node.kind === "declaration" ? node.declarators : node.kind === "function" ? [node] : [],
    )
    .flatMap(({ type, symbol }) =>
      symbol.kind === "function" && type.kind === "function"
        ? [type.result, ...type.parameters.map((each) => each.type)]
        : [type],
    );
  const members = unit.records.flatMap((record) => record.members ?? []).map(({ type }) => type);
  const spelled = new Map(
    [...declared, ...members].flatMap((type) => {
      const fn = families.some(({ key }) => key === keyOf(type)) ? functionIn(type) : undefined;
      return fn?.parameterList?.first.spelling.file === unit.main ? [[fn.parameterList, fn] as const] : [];
    }),
  );
  for (const [list, { result, parameters }] of spelled) {
    const { file, start, end } = spanOf(tokenRange(list.first));
    if (isObjectPointer(result)) {
      const above = file.text.slice(Math.max(start - 300, 0), start);
      const written =
        /\bPy\w*Object\s*\*\s*(?=(?:\([^()]*\)|\w+)\s*$)/.exec(above) ??
        refuse("a function pointer's result is not written as a plain pointer");
      const from = start - above.length + written.index;
      editor.replaceSpan({ file, start: from, end: from + written[0].length }, "HPy ");
    }
    const head = `HPyContext *${parameters.some(({ name }) => name) ? context : ""}`;
    if (parameters.length === 0) editor.replace(unit, list, `(${head})`);
    else editor.insert(file, end, `${head}, `);
    for (const { type, name, range } of parameters)
      if (range && isObjectPointer(type)) editor.replace(unit, range, name ? `HPy ${name.text}` : "HPy");
  }
}
