// Makes an `_AsStruct` call use the right helper, or the right object.
import {
  type Call,
  descendants,
  type FunctionDefinition,
  findMember,
  type Node,
  textOf,
  type Variable,
} from "../../../runtime/c";
import { recordOf, type StructHelpers } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { comesBefore, isPure, parentsIn } from "../syntax";
import { closeAfter, localName, statementAround, statementsUsing } from "./held-handle";

/** The local that takes the call's result, if one does. */
function receiverOf(fn: FunctionDefinition, call: Call): Variable | undefined {
  const parent = parentsIn(fn).get(call);
  const symbol =
    parent?.kind === "declaration"
      ? parent.declarators.find(({ initializer }) => initializer === call)?.symbol
      : parent?.kind === "assignment" && parent.target.kind === "name"
        ? parent.target.symbol
        : undefined;
  return symbol?.kind === "variable" ? symbol : undefined;
}

export function useHelpers(editor: Editor, fn: FunctionDefinition, call: Call, right: StructHelpers): undefined {
  const unit = editor.program.unitOf(fn);
  const helper = right.asStruct.symbol.name;
  const name = helper.replace(/_AsStruct$/, "");
  const declared = unit.tokens.find(({ text }) => text === helper);
  if (!declared || !comesBefore(unit, declared, fn.first))
    refuse(`\`${helper}\` is not declared before \`${fn.symbol.name}\``);
  const struct = recordOf(right.struct) ?? refuse(`\`${name}\` is not known`);
  const [parents, receiver] = [parentsIn(fn), receiverOf(fn, call)];
  const isRight = (node: Node | undefined): boolean =>
    !!node && "type" in node && node.type.kind === "pointer" && recordOf(node.type.target) === struct;
  const nodes = descendants(fn.body);
  const pointers = receiver ? nodes.filter((node) => node.kind === "name" && node.symbol === receiver) : [call];
  const retyped = !pointers.some(isRight) && !isRight(parents.get(call));
  for (const pointer of retyped ? pointers : []) {
    const user = parents.get(pointer);
    if (user?.kind === "assignment" && user.value === call) continue;
    if (user?.kind !== "member") refuse(`\`${textOf(user ?? pointer)}\` may need the struct that it has now`);
    if (!findMember(struct, user.name)) refuse(`\`${name}\` has no member \`${user.name}\``);
  }
  for (const node of retyped && receiver ? nodes : []) {
    if (node.kind !== "declaration" || !node.declarators.some(({ symbol }) => symbol === receiver)) continue;
    if (node.declarators.length > 1) refuse(`\`${receiver?.name}\` shares its declaration with another name`);
    editor.replace(unit, node.specifiers, `${/\bconst\b/.test(textOf(node.specifiers)) ? "const " : ""}${name}`);
  }
  editor.rename(call.callee.first, helper);
  return undefined;
}

/** Applies a metaclass's helper to the object's class, whose handle stays open while the struct is used. */
export function convertClass(editor: Editor, fn: FunctionDefinition, call: Call): undefined {
  const unit = editor.program.unitOf(fn);
  const [context, object] = call.arguments;
  if (!context || !object || !isPure(object)) refuse("the object is not a plain variable");
  const { block, statement } = statementAround(fn, call);
  const receiver = receiverOf(fn, call);
  const user = parentsIn(fn).get(call);
  if (!receiver && user?.kind !== "member") refuse(`it is not known how long \`${textOf(call)}\` is used`);
  const isUse = (node: Node): boolean => node === call || (node.kind === "name" && node.symbol === receiver);
  const inside = new Set(descendants(block));
  if (descendants(fn.body).some((node) => isUse(node) && !inside.has(node))) {
    refuse(`\`${receiver?.name}\` is used outside the block that sets it`);
  }
  const handle = localName(editor, fn, `${object.kind === "name" ? object.symbol.name : "object"}_type`);
  editor.insertBefore(unit, statement, [`HPy ${handle} = HPy_Type(${textOf(context)}, ${textOf(object)});`]);
  editor.replace(unit, object, handle);
  const statements = statementsUsing(block, statement, receiver ? [receiver] : []);
  closeAfter(editor, fn, statements, `HPy_Close(${textOf(context)}, ${handle});`, isUse);
  return undefined;
}
