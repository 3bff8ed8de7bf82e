// The parameters that the interpreter passes under each calling convention and slot.
import {
  type Call,
  type CType,
  calleeOf,
  descendants,
  type FunctionDefinition,
  isNamed,
  type Node,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { hasObjectHeader, type Model } from "../../model";

export const METH = {
  VARARGS: 1,
  KEYWORDS: 2,
  NOARGS: 4,
  O: 8,
  CLASS: 0x10,
  STATIC: 0x20,
  COEXIST: 0x40,
  FASTCALL: 0x80,
  METHOD: 0x200,
} as const;
const BINDING = METH.CLASS | METH.STATIC | METH.COEXIST;

/** As C declares them. */
export interface Signature {
  readonly result: string;
  readonly parameters: readonly string[];
}

const OBJECT = "PyObject *";
const VECTOR = "PyObject *const *args, Py_ssize_t nargs";

function signature(result: string, rest: string = ""): Signature {
  return { result, parameters: ["PyObject *self", ...(rest ? rest.split(", ") : [])] };
}

const CONVENTIONS: ReadonlyMap<number, Signature> = new Map([
  [METH.NOARGS, signature(OBJECT, "PyObject *unused")],
  [METH.O, signature(OBJECT, "PyObject *arg")],
  [METH.VARARGS, signature(OBJECT, "PyObject *args")],
  [METH.VARARGS | METH.KEYWORDS, signature(OBJECT, "PyObject *args, PyObject *kwargs")],
  [METH.FASTCALL, signature(OBJECT, VECTOR)],
  [METH.FASTCALL | METH.KEYWORDS, signature(OBJECT, `${VECTOR}, PyObject *kwnames`)],
  [METH.METHOD | METH.FASTCALL | METH.KEYWORDS, signature(OBJECT, `PyTypeObject *cls, ${VECTOR}, PyObject *kwnames`)],
]);

export const GETTER = signature(OBJECT, "void *closure");
export const SETTER = signature("int", "PyObject *value, void *closure");

/** The first pattern that matches a slot's name gives its signature. */
const SLOTS: readonly (readonly [RegExp, Signature])[] = [
  [/^(tp_(dealloc|finalize|del|free)|m_free)$/, signature("void")],
  [
    /^(tp_(repr|str|iter|iternext)|nb_(negative|positive|absolute|invert|int|float|index)|am_(await|aiter|anext))$/,
    signature(OBJECT),
  ],
  [/^(tp_(clear|is_gc)|nb_bool|m_clear|mod_exec)$/, signature("int")],
  [/_length$/, signature("Py_ssize_t")],
  [/^tp_hash$/, signature("Py_hash_t")],
  [/_traverse$/, signature("int", "visitproc visit, void *arg")],
  [/^tp_(new|call)$/, signature(OBJECT, "PyObject *args, PyObject *kwargs")],
  [/^tp_init$/, signature("int", "PyObject *args, PyObject *kwargs")],
  [/^tp_vectorcall$/, signature(OBJECT, `${VECTOR}, PyObject *kwnames`)],
  [/^tp_richcompare$/, signature(OBJECT, "PyObject *other, int op")],
  [/^tp_getattr$/, signature(OBJECT, "char *name")],
  [/^tp_setattr$/, signature("int", "char *name, PyObject *value")],
  [/^(tp_setattro|tp_descr_set|mp_ass_subscript)$/, signature("int", "PyObject *key, PyObject *value")],
  [/^tp_descr_get$/, signature(OBJECT, "PyObject *instance, PyObject *owner")],
  [/_power$/, signature(OBJECT, "PyObject *exponent, PyObject *modulus")],
  [/^(sq_(item|repeat|inplace_repeat)|tp_alloc)$/, signature(OBJECT, "Py_ssize_t index")],
  [/^sq_ass_item$/, signature("int", "Py_ssize_t index, PyObject *value")],
  [/^sq_contains$/, signature("int", "PyObject *value")],
  [/^bf_getbuffer$/, signature("int", "Py_buffer *view, int flags")],
  [/^bf_releasebuffer$/, signature("void", "Py_buffer *view")],
  [/^mod_create$/, signature(OBJECT, "PyModuleDef *def")],
  [/^(nb_\w+|sq_\w*concat|mp_subscript|tp_getattro)$/, signature(OBJECT, "PyObject *other")],
];

export function slotSignature(name: string): Signature | undefined {
  return SLOTS.find(([pattern]) => pattern.test(name))?.[1];
}

/** Undefined if the flags name no calling convention. */
export function conventionSignature(flags: number): Signature | undefined {
  return CONVENTIONS.get(conventionOf(flags));
}

export function conventionOf(flags: number): number {
  return flags & ~BINDING;
}

export function hasTwoConventions(flags: number): boolean {
  return [METH.VARARGS, METH.NOARGS, METH.O, METH.FASTCALL].filter((flag) => flags & flag).length > 1;
}

/** A convention, with the flags of `binding` that say how the method is bound. */
export function flagsText(convention: number, binding: number): string {
  const flags = conventionOf(convention) | (binding & BINDING);
  const order = ["METHOD", "VARARGS", "FASTCALL", "NOARGS", "O", "KEYWORDS", "CLASS", "STATIC", "COEXIST"] as const;
  return order.flatMap((name) => (flags & METH[name] ? [`METH_${name}`] : [])).join(" | ") || "0";
}

/** How a value is passed, as far as two types can differ to any effect. `any` is a pointer that may stand for any other. */
export type Passing = "object" | "vector" | "text" | "any" | "size" | "int" | "float" | "record" | "void" | "unknown";

export function passingOf(type: CType): Passing {
  if (type.kind === "integer") return type.size === 8 ? "size" : "int";
  if (type.kind === "function" || type.kind === "array") return "any";
  if (type.kind !== "pointer") return type.kind;
  const { target } = type;
  if (target.kind === "pointer") return "vector";
  if (target.kind === "integer" && target.size === 1) return "text";
  return hasObjectHeader(target) && !isNamed(target, "PyModuleDef") ? "object" : "any";
}

export function passingOfText(declaration: string): Passing {
  if (declaration.includes("*const *")) return "vector";
  if (/^Py(Type)?Object /.test(declaration)) return "object";
  if (declaration.startsWith("char ")) return "text";
  if (/\*|^visitproc/.test(declaration)) return "any";
  return declaration.startsWith("Py_") ? "size" : declaration === "void" ? "void" : "int";
}

export function fits(found: Passing, wanted: Passing): boolean {
  const pointers: readonly Passing[] = ["object", "vector", "text", "any"];
  if (found === wanted || found === "unknown") return true;
  return pointers.includes(found) && pointers.includes(wanted) && (found === "any" || wanted === "any");
}

const TAKES_TUPLE = /^(_?PyArg_(ParseTuple|UnpackTuple)\w*)$/;
const READS_TUPLE = /^PyTuple_(GET_|Get|Size)/;
const TAKES_ONE =
  /^(PyLong_As\w+|PyFloat_(AsDouble|AS_DOUBLE)|PyUnicode_As(UTF8\w*)|PyBytes_AsString\w*|PyObject_GetBuffer|PyNumber_(Long|Float|Index|AsSsize_t)|Py(Long|Float|Unicode|Bytes|List|Dict|Callable)_Check(Exact)?)$/;

export interface ArgumentUse {
  /** `arguments`: it is parsed as the tuple of a call's arguments. `one`: it is read as something that is no tuple. */
  readonly as: "arguments" | "tuple" | "one" | "other";
  readonly call: Call;
}

function isNaming(node: Node | undefined, variable: Variable): boolean {
  const inner =
    node && "type" in node && node.kind !== "list" && node.kind !== "function" ? withoutCasts(node) : undefined;
  return inner?.kind === "name" && inner.symbol === variable;
}

/** What the API calls that are given a parameter take it for. Empty if the function changes it. */
export function argumentUses(
  model: Model,
  fn: FunctionDefinition,
  parameter: Variable | undefined,
): readonly ArgumentUse[] {
  const nodes = model.program.nodesOf(fn);
  const changes = (node: Node): boolean =>
    !!parameter &&
    isNaming(node.kind === "assignment" ? node.target : node.kind === "address" ? node.operand : undefined, parameter);
  if (!parameter || nodes.some(changes)) return [];
  return nodes.flatMap((call): ArgumentUse[] => {
    const callee = call.kind === "call" ? calleeOf(call) : undefined;
    if (
      call.kind !== "call" ||
      callee?.origin !== "builtin" ||
      !call.arguments.some((argument) => isNaming(argument, parameter))
    )
      return [];
    const name = isNaming(call.arguments[0], parameter) ? callee.name : "";
    const as = TAKES_TUPLE.test(name)
      ? "arguments"
      : READS_TUPLE.test(name)
        ? "tuple"
        : TAKES_ONE.test(name)
          ? "one"
          : "other";
    return [{ as, call }];
  });
}

/** Whether the function tests the parameter against null. */
export function isNullTested(model: Model, fn: FunctionDefinition, parameter: Variable): boolean {
  return model.program.nodesOf(fn).some((node) => {
    if (node.kind === "if" || node.kind === "conditional") return isNaming(node.condition, parameter);
    if (node.kind === "unary") return isNaming(node.operand, parameter);
    const sides = node.kind === "logical" || node.kind === "binary" ? [node.left, node.right] : [];
    return sides.some((side) => isNaming(side, parameter));
  });
}

/** Whether the function reads the parameter, other than to silence a warning. */
export function isRead(model: Model, fn: FunctionDefinition, parameter: Variable): boolean {
  const silenced = new Set(
    model.program
      .nodesOf(fn)
      .flatMap((node) =>
        node.kind === "cast" && node.type.kind === "void" && node.operand.kind === "name" ? descendants(node) : [],
      ),
  );
  return model.program
    .nodesOf(fn)
    .some((node) => node.kind === "name" && node.symbol === parameter && !silenced.has(node));
}

/** The convention that a function is written for, if its parameters and its body show one. */
export function conventionFor(model: Model, fn: FunctionDefinition): number | undefined {
  const passings = fn.parameters.map(({ type }) => passingOf(type));
  const [, second] = fn.parameters;
  const [match] = [...CONVENTIONS].filter(
    ([, { parameters }]) =>
      parameters.length === passings.length &&
      parameters.every((one, index) => fits(passings[index] ?? "unknown", passingOfText(one))),
  );
  if (passings.length !== 2 || !match || !second) return match?.[0];
  if (!isRead(model, fn, second)) return METH.NOARGS;
  const uses = argumentUses(model, fn, second);
  if (uses.some(({ as }) => as === "one")) return METH.O;
  return uses.some(({ as }) => as !== "other") || second.name === "args" ? METH.VARARGS : METH.O;
}
