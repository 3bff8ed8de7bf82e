// Makes the calls that create the ported types, and the helpers that hand a spec on to them, take an `HPyType_Spec`.
import { type Call, calleeOf, type Node, tokenRange, tokensIn, type Variable } from "../../../runtime/c";
import type { TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import type { HelperNames } from "./helpers";
import { positionIn, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf } from "./rows";

const CREATORS = new Map([
  ["PyType_FromSpec", { spec: 0, bases: undefined }],
  ["PyType_FromSpecWithBases", { spec: 0, bases: 1 }],
  ["PyType_FromModuleAndSpec", { spec: 1, bases: 2 }],
]);

/** What both kinds of spec have. */
const COMMON_MEMBERS = ["name", "basicsize", "itemsize", "flags"];

export function convertCreations(
  revision: Revision,
  editor: Editor,
  types: readonly TypeDefinition[],
  { create, context }: HelperNames,
): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const holders = new Set<Variable>(types.flatMap(({ form, variable }) => (form === "spec" && variable) || []));
  const creations = new Set<Call>();
  const handed = new Set<Node>();
  const helperCalls: { readonly call: Call; readonly position: number }[] = [];

  for (const holder of holders) {
    for (const { node } of index.referencesTo(holder)) {
      const parent = index.parentOf(node);
      if (parent?.kind === "member" && COMMON_MEMBERS.includes(parent.name)) continue;
      const { user, operand } = index.useOf(parent?.kind === "address" ? parent : node);
      const call = user?.kind === "call" ? user : undefined;
      const position = positionIn(call?.arguments ?? [], operand);
      const callee = call && calleeOf(call);
      const parameter = callee?.definition?.parameters[position];
      if (call && CREATORS.get(callee?.name ?? "")?.spec === position) creations.add(call);
      else if (callee?.definition && parameter && !revision.isUsedElsewhere(callee.name)) {
        handed.add(operand);
        if (holders.has(parameter)) continue;
        holders.add(parameter);
        const declarators = index.declarationsOf(callee).map(({ declarator }) => declarator);
        for (const { type } of [callee.definition, ...declarators]) {
          const range = type.kind === "function" ? type.parameters[position]?.range : undefined;
          const word = range && tokensIn(unit, range).find(({ text }) => text === "PyType_Spec");
          if (!word) refuse(`\`${callee.name}\` does not take a plain \`PyType_Spec *\``);
          editor.replace(unit, tokenRange(word), "HPyType_Spec");
        }
        for (const reference of index.referencesTo(callee)) {
          const other = index.useOf(reference.node).user;
          if (other?.kind !== "call") refuse(`\`${callee.name}\` is used as a plain function pointer`);
          helperCalls.push({ call: other, position });
        }
      } else refuse(`\`${holder.name}\` is used for more than creating its type`);
    }
  }
  const stranger = helperCalls.find(({ call, position }) => !handed.has(call.arguments[position] ?? call));
  if (stranger) refuse(`\`${calleeOf(stranger.call)?.name}\` is also given a spec that is not being ported`);

  for (const call of creations) {
    const positions = CREATORS.get(calleeOf(call)?.name ?? "");
    const [spec, bases] = [positions?.spec, positions?.bases].map((position) => {
      const argument = call.arguments[position ?? -1];
      return argument ? codeOf(editor, unit, argument) : "NULL";
    });
    editor.replace(unit, call, `${create}(${context}, ${spec}, ${bases})`);
  }
}
