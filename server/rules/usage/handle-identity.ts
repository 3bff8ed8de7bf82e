import { type Binary, type Call, type Expression, pointee, textOf, withoutCasts } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled, Bindings, isEmptyValue, isField, isHandle, type Site, usesHpy } from "../../flow";
import { isContextPointer, type Model } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { sourceOf } from "../../rewrite/usage";
import { defineRule } from "../rule";
import { code } from "../wording";

export const handleIdentity = defineRule({
  id: "handle-identity",
  summary: "Two handles are compared by their bits.",
  why: `
    A handle is not an address. Two handles to one object have the same bits in the CPython ABI, so the comparison
    seems to work, but they differ in debug mode and on other interpreters. A closed handle's bits are reused for
    another object.`,
  wrong: `
    static int is_none(HPyContext *ctx, HPy value)
    {
        return value._i == ctx->h_None._i;
    }`,
  right: `
    static int is_none(HPyContext *ctx, HPy value)
    {
        return HPy_Is(ctx, value, ctx->h_None);
    }`,
  fix: "Ask the interpreter with `HPy_Is`. The quick-fix needs a context in scope.",

  check({ model, each }) {
    if (!usesHpy(model)) return [];
    const { program } = model;
    return each(
      Bindings.of(model).functions,
      (fn) => fn,
      (fn) =>
        [...program.nodesOfKind(fn, "binary"), ...program.nodesOfKind(fn, "call")].flatMap((node) => {
          const [left, right] = sidesOf(model, { node, fn });
          if (!left || !right || [left, right].some(({ handle }) => isEmptyValue(handle))) return [];
          const [first, second] = [left, right].map(({ handle }) => code(textOf(handle)));
          return {
            at: node,
            message: `${first} and ${second} are compared by their bits, which can differ for one object. Use \`HPy_Is\`.`,
            fixes: () => [askInterpreter(model, { node, fn }, left, right)],
          };
        }),
    );
  },
});

interface Bits {
  readonly handle: Expression;
  /** The handle is named in the comparison itself, and not where a variable or a helper got its bits. */
  readonly isDirect: boolean;
}

const COMPARISONS = /^(?:[=!<>]=|[<>^-])$/;
const MOST_STEPS = 3;

const isReference = ({ type }: Expression): boolean => isHandle(type) || isField(type);

/** The handle that a pointer leads to. */
function pointedTo(pointer: Expression): Bits | undefined {
  const inner = withoutCasts(pointer);
  if (inner.kind === "address")
    return isReference(inner.operand) ? { handle: inner.operand, isDirect: true } : undefined;
  const target = pointee(inner.type);
  return target && isHandle(target) ? { handle: inner, isDirect: false } : undefined;
}

function bitsIn(model: Model, { node, fn }: Site, steps: number = MOST_STEPS): Bits | undefined {
  const value = withoutCasts(node);
  if (isReference(value)) return { handle: value, isDirect: true };
  if (value.kind === "member" && !value.arrow && isReference(value.object))
    return { handle: value.object, isDirect: true };
  if (value.kind === "member" && value.arrow && /^_[io]$/.test(value.name)) return pointedTo(value.object);
  if (value.kind === "dereference") return pointedTo(value.operand);
  const [argument] = value.kind === "call" ? value.arguments : [];
  if (argument && apiCalled(value) === "HPy_AsVoidP") return { handle: argument, isDirect: true };
  if (steps === 0 || !/^(?:name|member|subscript|call)$/.test(value.kind)) return undefined;

  const bindings = Bindings.of(model);
  const callee = value.kind === "call" ? bindings.definitionCalled({ node: value, fn }) : undefined;
  const place = bindings.placeOf(value);
  const sources = callee ? bindings.resultsOf(callee) : place ? bindings.valuesOf(place) : [];
  const holdsBits = sources.some(
    (source) => source.node.kind !== "list" && bitsIn(model, { node: source.node, fn: source.fn }, steps - 1),
  );
  return holdsBits ? { handle: value, isDirect: false } : undefined;
}

function sidesOf(model: Model, { node, fn }: Site<Binary | Call>): readonly (Bits | undefined)[] {
  if (node.kind === "call")
    return /^(?:__builtin_)?(?:memcmp|bcmp)$/.test(apiCalled(node)) ? node.arguments.slice(0, 2).map(pointedTo) : [];
  const left = COMPARISONS.test(node.operator) ? bitsIn(model, { node: node.left, fn }) : undefined;
  return left ? [left, bitsIn(model, { node: node.right, fn })] : [];
}

function askInterpreter(model: Model, { node, fn }: Site<Binary | Call>, left: Bits, right: Bits): Fix {
  return buildFix(model.program, { title: "Compare with `HPy_Is`", safe: true }, (editor) => {
    const unit = model.program.unitOf(fn);
    const context = fn.parameters.find(({ type }) => isContextPointer(type));
    if (!context) refuse(`${code(fn.symbol.name)} has no \`HPyContext *\``);
    const indirect = [left, right].find(({ isDirect, handle }) => !isDirect || !isHandle(handle.type));
    if (indirect) refuse(`${code(textOf(indirect.handle))} is not a handle`);
    const test = `HPy_Is(${context.name}, ${sourceOf(editor, unit, left.handle)}, ${sourceOf(editor, unit, right.handle)})`;
    const user = Bindings.of(model).parentOf({ node, fn });
    // `memcmp` gives zero for equal bits, as `^` and `-` do.
    const testsZero = node.kind === "call" && user?.kind === "binary" && [user.left, user.right].some(isEmptyValue);
    const isNegated = node.kind === "call" && user?.kind === "unary" && user.operator === "!";
    const whole = testsZero || isNegated ? user : node;
    const operator = whole.kind === "binary" ? whole.operator : isNegated ? "==" : "!=";
    if (operator !== "==" && operator !== "!=") refuse("handles have no order");
    editor.replace(unit, whole, `${operator === "!=" ? "!" : ""}${test}`);
    return undefined;
  });
}
