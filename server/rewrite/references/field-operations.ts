// The text of loads from a field and stores to it.
import { type Statement, textOf } from "../../../runtime/c";
import type { Site } from "../../flow";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import type { Surgery } from "./surgery";

/** An expression that gives a new handle to what a field holds, or `empty`. */
export function guardedLoad(surgery: Surgery, field: Site, empty: string = "HPy_NULL"): string {
  const text = pureCode(surgery, field);
  return `HPyField_IsNull(${text}) ? ${empty} : ${plainLoad(surgery, field)}`;
}

export function plainLoad(surgery: Surgery, field: Site): string {
  const { parameters } = surgery;
  return `HPyField_Load(${parameters.contextIn(field.fn)}, ${parameters.ownerOf(field)}, ${surgery.code(field.fn, field.node)})`;
}

/** A call of `HPyField_Store`, up to its last argument. */
export function storeOpening(surgery: Surgery, field: Site, text: string = surgery.code(field.fn, field.node)): string {
  const { parameters } = surgery;
  return `HPyField_Store(${parameters.contextIn(field.fn)}, ${parameters.ownerOf(field)}, &${text}, `;
}

export function pureCode(surgery: Surgery, { node, fn }: Site): string {
  const text = surgery.code(fn, node);
  return isPure(node) || /^\w+_AsStruct\([\w\s,]*\)(->|\.|\w)+$/.test(text)
    ? text
    : refuse(`\`${text}\` has a side effect`);
}

export function wholeStatement(surgery: Surgery, { node, fn }: Site): Statement {
  const statement = surgery.bindings.userOf({ node, fn });
  return statement?.kind === "expression" ? statement : refuse(`\`${textOf(node)}\` is part of a larger expression`);
}
