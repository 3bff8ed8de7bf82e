import type { FunctionType } from "../ctype";
import type { Block, FunctionDefinition, Variable } from "../tree";
import { type ParsedDeclarator, parameterType, parseDeclarator } from "./declarators";
import { atDeclaration } from "./guesses";
import type { Parser } from "./parser";
import { bodyExtent } from "./recovery";
import { type Names, Scope } from "./scope";
import { parseSpecifiers, type Specifiers } from "./specifiers";
import { parseStatements } from "./statements";
import { declareFunction } from "./symbols";

export type FunctionHead = Omit<FunctionDefinition, "body" | "errors" | "last">;

/** Whether a body follows the declarator, at once or after an old-style definition's parameter declarations. */
export function atFunctionBody(parser: Parser, type: FunctionType): boolean {
  if (parser.at("{")) return true;
  if (type.prototyped || type.parameters.length === 0 || !atDeclaration(parser)) return false;
  let ahead = 0;
  while (!["{", "=", ""].includes(parser.peek(ahead).text)) ahead++;
  return parser.at("{", ahead) && parser.at(";", ahead - 1);
}

export function parseFunctionHead(
  parser: Parser,
  specifiers: Specifiers,
  declarator: ParsedDeclarator,
  written: FunctionType,
): FunctionHead {
  const name = declarator.name ?? parser.fail("a name");
  const parameters = declarator.parameters ?? [];
  const type = parser.at("{") ? written : parseOldStyleParameters(parser, written, parameters);
  const symbol = declareFunction(
    parser,
    specifiers,
    { name, type, attributes: declarator.attributes, defining: true },
    type,
  );
  return { kind: "function", symbol, name, type, specifiers, parameters, first: specifiers.first };
}

function parseOldStyleParameters(parser: Parser, type: FunctionType, variables: readonly Variable[]): FunctionType {
  while (!parser.at("{")) {
    const specifiers = parseSpecifiers(parser);
    do {
      const declarator = parseDeclarator(parser, specifiers.type, "named", specifiers.attributes);
      const variable =
        variables.find(({ name }) => name === declarator.name?.text) ?? parser.fail("a parameter's name");
      variable.type = parameterType(declarator.type);
    } while (parser.accept(","));
    parser.expect(";");
  }
  return { ...type, parameters: variables.map(({ token, type }) => ({ name: token, type })) };
}

/** Parses the body at the cursor, with `outer` as the file's scope. It does not fail. */
export function parseFunctionBody(parser: Parser, head: FunctionHead, outer: Names): FunctionDefinition {
  const { scope, limit } = parser;
  const firstError = parser.products.errors.length;
  const extent = bodyExtent(parser);
  parser.scope = new Scope(outer);
  parser.limit = extent.end;
  parser.functionName = head.name.text;
  parser.localLabels = 0;
  for (const parameter of head.parameters) parser.scope.declare(parameter);

  const first = parser.take();
  const statements = parseStatements(parser);
  while (parser.accept("}") && !parser.atEnd) statements.push(...parseStatements(parser));
  const body: Block = { kind: "block", statements, first, last: parser.previous };
  if (extent.problem) parser.products.errors.push({ token: body.last, message: extent.problem });

  Object.assign(parser, { scope, limit, functionName: undefined });
  const definition = { ...head, body, errors: parser.products.errors.splice(firstError), last: body.last };
  head.symbol.definition = definition;
  return definition;
}
