// What can be wrong with a module's definition.
import { calleeOf, textOf } from "../../../../runtime/c";
import type { ModuleDefinition } from "../../../model";
import { refuse } from "../../../rewrite";
import { entryOf, respell } from "../../../rewrite/layout";
import type { Report, RuleContext } from "../../rule";
import { code, listed } from "../../wording";
import { flagsText, METH } from "../conventions";
import { noteAt } from "../places";
import { type Check, fixing } from "./tables";

function* impossibleSize({ form, size, unit, creation }: ModuleDefinition, context: RuleContext): Iterable<Report> {
  if (!size?.value) return;
  const problem =
    form === "hpy"
      ? "HPy 0.9 has no module state, and refuses any `.size` but 0"
      : creation?.api === "PyModuleDef_Init" &&
        size.value < 0 &&
        "a multi-phase module cannot have a negative `m_size`";
  if (!problem) return;
  const { program } = context.model;
  yield {
    at: size.node,
    message: `The module's size is ${code(textOf(size.node))}, but ${problem}, so the import raises \`SystemError\`. Make it 0${size.value > 0 ? ", and keep the state in `HPyGlobal`s" : ""}.`,
    notes: noteAt(creation?.call, "the module is initialised here"),
    fixes: fixing(context, "Set the size to 0", (editor) => {
      const user = unit.functions.find((fn) =>
        program
          .nodesOf(fn)
          .some((node) => node.kind === "call" && /Get(Module)?State$/.test(calleeOf(node)?.name ?? "")),
      );
      if (user) refuse(`${code(user.symbol.name)} uses the module's state`);
      respell(editor, size.node, "0");
    }),
  };
}

function* slotsOfSinglePhase({ form, tables, creation }: ModuleDefinition): Iterable<Report> {
  const table = tables.find(({ role }) => role === "slots");
  if (form !== "single-phase" || !table || !creation) return;
  yield {
    at: creation.call,
    message:
      "`PyModule_Create` refuses a definition that has `m_slots`, so the import raises `SystemError`. Return `PyModuleDef_Init` of it instead.",
    notes: noteAt(table.node, "the slots are given here"),
  };
}

function* misplacedSlots({ form, slots, methods, tables, list }: ModuleDefinition): Iterable<Report> {
  if (form !== "hpy") return;
  for (const { name, listedAt, node } of slots.filter((slot) => !slot.name.startsWith("mod_"))) {
    yield {
      at: listedAt ?? node,
      message: `${code(`HPy_${name}`)} is a type's slot, so listing it in a module raises \`SystemError\` at import. List it in the type's \`.defines\`.`,
    };
  }
  const create = slots.find(({ name }) => name === "mod_create");
  const others = [
    ...(slots.length > 1 ? ["another slot"] : []),
    ...(methods.length > 0 ? ["methods"] : []),
    ...(tables.some(({ role }) => role === "globals") ? ["`.globals`"] : []),
    ...(entryOf(list, "doc") ? ["`.doc`"] : []),
  ];
  if (!create || others.length === 0) return;
  yield {
    at: create.listedAt ?? create.node,
    message: `A module with \`HPy_mod_create\` may define nothing else, and this one has ${listed(others)}, so the import raises \`SystemError\`. Use \`HPy_mod_exec\` instead.`,
  };
}

function* boundFunctions({ methods }: ModuleDefinition, context: RuleContext): Iterable<Report> {
  for (const { api, name, convention } of methods) {
    const flags = convention?.value ?? 0;
    if (api !== "capi" || !convention || !(flags & METH.CLASS) === !(flags & METH.STATIC)) continue;
    const flag = flags & METH.CLASS ? "`METH_CLASS`" : "`METH_STATIC`";
    yield {
      at: convention.node,
      message: `${code(name ?? "This")} is a module's function, so its ${flag} raises \`ValueError\` at import. Remove the flag.`,
      fixes: fixing(context, `Remove ${flag}`, (editor) => respell(editor, convention.node, flagsText(flags, 0))),
    };
  }
}

export const MODULE_CHECKS: readonly Check<ModuleDefinition>[] = [
  impossibleSize,
  slotsOfSinglePhase,
  misplacedSlots,
  boundFunctions,
];
