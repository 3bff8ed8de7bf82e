import { rulePageFile, rulePages } from "../server/workspace/rule-pages";
import { apiGrammar } from "../syntaxes/api-grammar";

/** The generated files of dist/, by their paths in it. */
export function assets(): Record<string, string> {
  return {
    "api.tmLanguage.json": JSON.stringify(apiGrammar(), null, 2),
    ...Object.fromEntries(rulePages().map(({ id, markdown }) => [rulePageFile(id), markdown])),
  };
}
