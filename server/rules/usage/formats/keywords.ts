// A keyword list against its format.
import { type InitializerList, isNullConstant, withoutCasts } from "../../../../runtime/c";
import { plural } from "../../../../runtime/report";
import { variableOf } from "../../../flow";
import { type FormattedCall, keepsInitialValue } from "../../../flow/usage";
import type { Program } from "../../../model";
import { buildFix, refuse } from "../../../rewrite";
import type { Report } from "../../rule";
import { code } from "../../wording";

function listOf(program: Program, { call, fn, shape }: FormattedCall): InitializerList | undefined {
  const argument = shape.keywords === undefined ? undefined : call.arguments[shape.keywords];
  const inner = argument && withoutCasts(argument);
  const variable = variableOf(inner);
  if (variable && !keepsInitialValue(program, fn, variable)) return undefined;
  const written = inner?.kind === "compound-literal" ? inner.initializer : variable?.initializer;
  return written?.kind === "list" ? written : undefined;
}

export function keywordMistake(program: Program, formatted: FormattedCall): Report | undefined {
  const list = listOf(program, formatted);
  if (list?.type.kind !== "array") return undefined;
  const { at, format, fn, shape } = formatted;
  const values = list.entries.flatMap(({ value }) => (value.kind === "list" ? [] : [withoutCasts(value)]));
  if (values.some(({ kind }) => kind === "unknown")) return undefined;
  const notes = [{ at: list, message: "this is the keyword list" }];
  const end = values.findIndex(isNullConstant);
  const names = end < 0 ? values : values.slice(0, end);
  if (end < 0 && (list.type.length ?? values.length) <= values.length) {
    const terminate = (): ReturnType<typeof buildFix> =>
      buildFix(program, { title: "End the keyword list with `NULL`", safe: true }, (editor) => {
        const last = list.entries.at(-1)?.value ?? refuse("the list is empty");
        const { file, end: offset } = editor.span(program.unitOf(fn), last);
        editor.insert(file, offset, ", NULL");
        return undefined;
      });
    const message = "The keyword list does not end with `NULL`, so the parser reads past it.";
    return { at, message, notes, fixes: () => [terminate()] };
  }
  const isEmpty = names.map((name) => name.kind === "string" && name.text === "");
  if (isEmpty.includes(false) && isEmpty.lastIndexOf(true) > isEmpty.indexOf(false))
    return { at, notes, message: "An empty keyword name follows a real one, so every call raises `SystemError`." };
  if (names.length === format.items) return undefined;
  const raised = code(shape.family === "hpy" ? "TypeError" : "SystemError");
  const effect =
    names.length > format.items || shape.family === "hpy"
      ? `the parser raises ${raised} when it gets that far`
      : `the last ${format.items - names.length > 1 ? "ones" : "one"} can never be passed`;
  const message = `The format takes ${plural(format.items, "argument")} but the keyword list has ${plural(names.length, "name")}: ${effect}.`;
  return { at, message, notes };
}
