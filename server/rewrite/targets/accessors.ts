// Replaces a read of a hidden struct's member with the limited API's accessor.
import { apiConstant, isUsableUnderLimit, LIMITED_MEMBERS, type PythonVersion } from "../../../runtime/api";
import {
  type Expression,
  isNamed,
  type MemberAccess,
  type Node,
  pointee,
  typeText,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { Bindings, type Site } from "../../flow";
import { formattedCall } from "../../flow/usage";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { respell, sourceOf } from "../usage";
import { isWrittenTo } from "./limited-calls";
import { surround } from "./statements";

export interface Limit {
  readonly python: PythonVersion;
  readonly level: number;
}

/** The function that stands for a member, if the limited API of this level has one. */
export function accessorOf(node: MemberAccess, { python, level }: Limit): string | undefined {
  if (apiConstant(python, `Py_${node.name}`) !== undefined) return "PyType_GetSlot";
  const container = /^Py(List|Tuple)Object$/.exec(node.path[0]?.owner.typedefName ?? "")?.[1];
  const name = node.name === "ob_item" && container ? `Py${container}_GetItem` : LIMITED_MEMBERS.get(node.name)?.use;
  return name && isUsableUnderLimit(python, name, level) ? name : undefined;
}

/** The text of a pointer to the struct, as the given type. */
function pointerText(editor: Editor, { node, fn }: Site<MemberAccess>, wanted: string | undefined): string {
  const unit = editor.program.unitOf(fn);
  if (!node.arrow) return `&${sourceOf(editor, unit, node.object)}`;
  const fits = (value: Expression): boolean => !wanted || isNamed(pointee(value.type) ?? value.type, wanted);
  const bare = wanted ? withoutCasts(node.object) : node.object;
  const text = sourceOf(editor, unit, bare);
  return fits(bare)
    ? text
    : `(${wanted} *)${bare.kind === "binary" || bare.kind === "conditional" ? `(${text})` : text}`;
}

function slotText(editor: Editor, site: Site<MemberAccess>, { level }: Limit): string {
  const { node, fn } = site;
  const table = withoutCasts(node.object);
  const holder = table.kind === "member" && table.name.startsWith("tp_as_") ? table : node;
  if (!holder.name.startsWith("tp_")) refuse("the type that this table of slots belongs to is not known");
  if (level < 10 && !holder.arrow) refuse("`PyType_GetSlot` takes a static type only from Python 3.10");
  const type = pointerText(editor, { node: holder, fn }, "PyTypeObject");
  return `((${typeText(node.type)})PyType_GetSlot(${type}, Py_${node.name}))`;
}

/** `tp_name` under a `%s`: `%N` from 3.13, and before that a `str` that is held for the call. */
function formatName(editor: Editor, model: Model, site: Site<MemberAccess>, { python, level }: Limit): string {
  const { node, fn } = site;
  const bindings = Bindings.of(model);
  const unit = model.program.unitOf(fn);
  const [call, statement] = bindings.ancestorsOf(site);
  const formatted = call?.kind === "call" ? formattedCall(model.program, fn, call, python) : undefined;
  const piece = formatted?.format.units.find(
    (each) => formatted.call.arguments[each.arguments.at(-1)?.index ?? -1] === node,
  );
  if (!formatted?.literal || !piece?.text.endsWith("s") || formatted.shape.grammar !== "text")
    refuse("`PyType_GetName` gives a new `str`, and this use wants a C string");
  const change = { offset: piece.offset, from: piece.text };
  const type = pointerText(editor, site, "PyTypeObject");
  if (level >= 13) {
    respell(editor, unit, formatted.literal, [{ ...change, to: "%N" }]);
    editor.replace(unit, node, type);
    return "`%N` prints the module and the qualified name.";
  }
  const names = formatted.call.arguments.filter((each) => each.kind === "member" && each.name === "tp_name");
  const raises = formatted.name === "PyErr_Format";
  if (names.length > 1 || !(statement?.kind === "return" || (statement?.kind === "expression" && raises)))
    refuse("the call is not a statement with one name in it");
  const name = editor.freshName(unit, "type_name");
  const span = editor.span(unit, formatted.call);
  const [format, argument] = [editor.span(unit, formatted.at), editor.span(unit, node)];
  if (formatted.at !== formatted.literal) refuse("the format is not written in the call");
  const occurrence = formatted.format.units.filter(
    ({ text, offset }) => text === piece.text && offset < piece.offset,
  ).length;
  let seen = 0;
  const text =
    spanText({ ...span, end: format.start }) +
    spanText(format).replaceAll(piece.text, (match) => (seen++ === occurrence ? "%U" : match)) +
    `${spanText({ ...span, start: format.end, end: argument.start })}${name}${spanText({ ...span, start: argument.end })}`;
  const fetch = `PyObject *${name} = PyType_GetName(${type});`;
  const result = editor.freshName(unit, "formatted");
  const lines = raises
    ? [
        fetch,
        `if (${name} != NULL) {`,
        `\t${text};`,
        `\tPy_DECREF(${name});`,
        "}",
        ...(statement.kind === "return" ? ["return NULL;"] : []),
      ]
    : [fetch, `PyObject *${result} = ${name} ? ${text} : NULL;`, `Py_XDECREF(${name});`, `return ${result};`];
  surround(editor, model, { node: statement, fn }, { instead: lines });
  return "`PyType_GetName` leaves out the module that `tp_name` may begin with.";
}

/** Returns any advice. */
export function useAccessor(editor: Editor, model: Model, site: Site<MemberAccess>, limit: Limit): string | undefined {
  const { node, fn } = site;
  const unit = model.program.unitOf(fn);
  const accessor = accessorOf(node, limit);
  const [parent, grandparent] = Bindings.of(model).ancestorsOf(site);
  const isElement = node.name === "ob_item" && parent?.kind === "subscript";
  const whole: Node = isElement ? parent : node;
  if (isWrittenTo(whole, isElement ? grandparent : parent)) refuse(`\`${accessor}\` only reads it`);
  if (node.name === "tp_name") return formatName(editor, model, site, limit);
  if (accessor === "PyType_GetSlot") editor.replace(unit, node, slotText(editor, site, limit));
  else if (isElement)
    editor.replace(
      unit,
      whole,
      `${accessor}(${pointerText(editor, site, "PyObject")}, ${sourceOf(editor, unit, parent.index)})`,
    );
  else {
    const template =
      LIMITED_MEMBERS.get(node.name)?.edit ?? refuse(`\`${accessor}\` gives something else than the member`);
    const takesObject = !/^Py(?:Type|Frame|ThreadState)_/.test(template);
    editor.replace(
      unit,
      node,
      template.replace("$0", () => pointerText(editor, site, takesObject ? "PyObject" : undefined)),
    );
  }
  return undefined;
}
