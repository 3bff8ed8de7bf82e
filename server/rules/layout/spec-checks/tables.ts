// What can be wrong with the tables of a type or a module.
import { apiConstant } from "../../../../runtime/api";
import { textOf } from "../../../../runtime/c";
import type { Contents, TableRole } from "../../../model";
import { buildFix, type Editor } from "../../../rewrite";
import { respell, terminate } from "../../../rewrite/layout";
import type { Report, RuleContext } from "../../rule";
import { code } from "../../wording";
import { conventionFor, flagsText, hasTwoConventions, METH } from "../conventions";
import { nameOf, noteAt } from "../places";

export type Check<T> = (subject: T, context: RuleContext) => Iterable<Report>;

/** A report's only fix. */
export function fixing(
  { model }: RuleContext,
  title: string,
  edit: (editor: Editor) => unknown,
  safe: boolean = false,
): Report["fixes"] {
  return () => [
    buildFix(model.program, { title, safe }, (editor) => {
      edit(editor);
      return undefined;
    }),
  ];
}

const ROWS: Readonly<Record<TableRole, string>> = {
  slots: "slots",
  methods: "methods",
  members: "members",
  getsets: "getters and setters",
  defines: "definitions",
  globals: "globals",
  parameters: "parameters",
};

function* unterminated({ tables }: Contents, context: RuleContext): Iterable<Report> {
  for (const table of tables) {
    const { list, variable, role, node } = table;
    // The address of a lone row is a table without an end too.
    const lone = table.terminated === undefined && list?.type.kind === "record" && variable?.initializer === list;
    if (table.terminated !== false && !lone) continue;
    const { file, start } = list?.first.spelling ?? node.first.spelling;
    const elided = /\.\.\.|…/.test(file.text.slice(start, list?.last.spelling.end ?? start));
    if (elided && context.model.program.units.some(({ snippet }) => snippet)) continue;
    const name = variable && variable.initializer === list ? code(variable.name) : "This table";
    const end = role === "defines" || role === "globals" ? "`NULL`" : "a zero row";
    yield {
      at: nameOf(table) ?? node,
      message: `${name} does not end with ${end}, so whatever follows it in memory is read as more ${ROWS[role]}. Add one.`,
      notes: noteAt(node, "the table is used here"),
      fixes: fixing(context, `End the table with ${end}`, (editor) => terminate(editor, table), true),
    };
  }
}

const HPY_METHOD_SIGNATURES = ["HPyFunc_VARARGS", "HPyFunc_KEYWORDS", "HPyFunc_NOARGS", "HPyFunc_O"];
/** The method signature with the same parameters as a slot's. */
const SAME_PARAMETERS: ReadonlyMap<string, string> = new Map([
  ["HPyFunc_UNARYFUNC", "HPyFunc_NOARGS"],
  ["HPyFunc_REPRFUNC", "HPyFunc_NOARGS"],
  ["HPyFunc_BINARYFUNC", "HPyFunc_O"],
]);

function* impossibleConventions({ methods }: Contents, context: RuleContext): Iterable<Report> {
  const { python } = context.configuration;
  for (const { api, name, convention, definition } of methods) {
    if (convention?.value === undefined) continue;
    const { node, value } = convention;
    const method = code(name ?? "this method");
    if (api === "hpy" && !HPY_METHOD_SIGNATURES.some((signature) => apiConstant(python, signature) === value)) {
      const same = SAME_PARAMETERS.get(node.first.text);
      yield {
        at: node,
        message: `${method} has the signature ${code(node.first.text)}, which is a slot's, so the import raises \`ValueError\`. Use ${same ? code(same) : "`HPyFunc_NOARGS`, `HPyFunc_O`, `HPyFunc_VARARGS` or `HPyFunc_KEYWORDS`"}.`,
        fixes: same
          ? fixing(context, `Use ${code(same)}`, (editor) => editor.replaceSpan(node.first.spelling, same), true)
          : undefined,
      };
    } else if (api === "capi" && value & METH.CLASS && value & METH.STATIC) {
      yield {
        at: node,
        message: `${method} is both \`METH_CLASS\` and \`METH_STATIC\`, so the import raises \`ValueError\`. Keep one.`,
      };
    } else if (api === "capi" && hasTwoConventions(value)) {
      const meant = definition && conventionFor(context.model, definition);
      const text = meant ? flagsText(meant, value) : undefined;
      yield {
        at: node,
        message: `${code(textOf(node))} gives ${method} two calling conventions, so the import raises \`SystemError\`. Keep ${text ? code(text) : "one"}.`,
        fixes: text ? fixing(context, `Use ${code(text)}`, (editor) => respell(editor, node, text)) : undefined,
      };
    }
  }
}

export const TABLE_CHECKS: readonly Check<Contents>[] = [unterminated, impossibleConventions];
