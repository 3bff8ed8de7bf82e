// Everything that has a body of its own: modules, functions, lambdas, comprehensions and classes.
import type { SourceFile } from "../../report";
import {
  allParameters,
  type Block,
  type Clause,
  type Expression,
  type Expressions,
  type Literal,
  type Parameters,
  type Statements,
  textLiteral,
} from "../syntax/ast";
import { parseExpression, parseModule } from "../syntax/statements";
import { CodeBuilder } from "./builder";
import type { Code, Mode } from "./code";
import { emitBranch, emitCall, emitStore, emitValues } from "./expressions";
import { analyseScopes } from "./scope";
import { emitAsyncAdvance, emitBlock } from "./statements";

/** Throws `PythonSyntaxError`. Code compiled for `eval` returns its expression's value. */
export function compile(file: SourceFile, mode: Mode): Code {
  const value = mode === "eval" ? parseExpression(file.text) : undefined;
  const body: Block = value ? [{ kind: "expression", value, start: 0, end: 0 }] : parseModule(file.text);
  const code = new CodeBuilder(file, analyseScopes(body), "<module>", { start: 0, end: 0 });
  code.interactive = mode === "single";
  if (!value) emitNamespaceBody(code, body);
  emitValues(code, value);
  code.emit("return");
  return code.finish();
}

function docOf([first]: Block): Literal | undefined {
  const literal = first?.kind === "expression" && first.value.kind === "literal" ? first.value.value : undefined;
  return literal?.type === "str" ? literal : undefined;
}

function emitNamespaceBody(code: CodeBuilder, body: Block): void {
  const doc = docOf(body);
  if (code.scope.hasAnnotations) code.emit("setUpAnnotations");
  if (doc) {
    code.emit("constant", doc);
    code.emit("storeName", "__doc__");
  }
  emitBlock(code, body);
}

/** Under the `__future__` import, an annotation stays text. */
export function emitAnnotation(code: CodeBuilder, annotation: Expression): void {
  const { text } = code.file;
  const spelling = text.slice(annotation.start, annotation.end);
  if (/^from\s+__future__\s+import\b[^#\n]*\bannotations\b/m.test(text) || annotation.kind === "starred") {
    code.emit("constant", textLiteral(spelling));
    return;
  }
  const [handler, end] = [code.label(), code.label()];
  code.emit("beginTry", { handler, drop: 0 });
  emitValues(code, annotation);
  code.emit("endTry");
  code.emit("jump", end);
  code.place(handler);
  code.emit("postponeAnnotation", spelling);
  code.place(end);
}

function emitNamedValues(
  code: CodeBuilder,
  entries: readonly (readonly [name: string, value: Expression | undefined])[],
  emit: (code: CodeBuilder, value: Expression) => void,
): boolean {
  let count = 0;
  for (const [name, value] of entries) {
    if (!value) continue;
    code.emit("constant", textLiteral(code.scope.mangle(name)));
    emit(code, value);
    count++;
  }
  if (count > 0) code.emit("buildDict", count);
  return count > 0;
}

function emitClosure(code: CodeBuilder, body: Code, parameters?: Parameters, returns?: Expression): void {
  const values = parameters?.positional.flatMap((parameter) => parameter.default ?? []) ?? [];
  emitValues(code, ...values);
  if (values.length > 0) code.emit("buildTuple", values.length);
  const named = parameters?.keywordOnly.map((parameter) => [parameter.name, parameter.default] as const) ?? [];
  const keywordDefaults = emitNamedValues(code, named, emitValues);
  const notes = (parameters ? allParameters(parameters) : [])
    .sort((a, b) => a.start - b.start)
    .map((parameter) => [parameter.name, parameter.annotation] as const);
  const annotations = emitNamedValues(code, [...notes, ["return", returns]], emitAnnotation);
  const closure = body.variables.filter(({ storage }) => storage === "free").map(({ name }) => code.variable(name));
  code.emit("makeFunction", { code: body, closure, defaults: values.length > 0, keywordDefaults, annotations });
}

function beginBody(code: CodeBuilder, node: Expression | Statements["function"], name: string): CodeBuilder {
  const body = code.child(node, name);
  if (body.scope.isGenerator || body.scope.isAsync) {
    body.emit("resume");
    body.emit("pop");
  }
  return body;
}

function emitDecorated(code: CodeBuilder, node: Statements["function" | "class"], emitDefinition: () => void): void {
  emitValues(code, ...node.decorators);
  emitDefinition();
  for (const decorator of node.decorators.toReversed()) {
    code.at(decorator, () => code.emit("call", { count: 1, keywords: [] }));
  }
  code.access("store", node.name);
}

export function emitFunction(code: CodeBuilder, node: Statements["function"]): void {
  const body = beginBody(code, node, node.name);
  emitBlock(body, node.body);
  body.none();
  body.emit("return");
  const compiled = body.finish(node.parameters, docOf(node.body));
  emitDecorated(code, node, () => emitClosure(code, compiled, node.parameters, node.returns));
}

export function emitLambda(code: CodeBuilder, node: Expressions["lambda"]): void {
  const body = beginBody(code, node, "<lambda>");
  body.emit("tick");
  emitValues(body, node.body);
  body.emit("return");
  emitClosure(code, body.finish(node.parameters), node.parameters);
}

export function emitClass(code: CodeBuilder, node: Statements["class"]): void {
  const body = code.child(node, node.name);
  body.emit("loadName", "__name__");
  body.emit("storeName", "__module__");
  body.emit("constant", textLiteral(body.qualifiedName));
  body.emit("storeName", "__qualname__");
  emitNamespaceBody(body, node.body);
  if (body.scope.cells.has("__class__")) {
    body.emit("loadCell", body.variable("__class__"));
    body.emit("storeName", "__classcell__");
  }
  body.none();
  body.emit("return");
  emitDecorated(code, node, () => {
    code.emit("loadBuiltin", "__build_class__");
    emitClosure(code, body.finish());
    code.emit("constant", textLiteral(node.name));
    emitCall(code, node.bases, 2);
  });
}

const COMPREHENSIONS = {
  list: { name: "<listcomp>", build: "buildList", add: "listAppend" },
  set: { name: "<setcomp>", build: "buildSet", add: "setAdd" },
  dict: { name: "<dictcomp>", build: "buildDict", add: "dictAdd" },
} as const;

export function emitComprehension(code: CodeBuilder, node: Expressions["comprehension"]): void {
  const container = node.form === "generator" ? undefined : COMPREHENSIONS[node.form];
  const body = beginBody(code, node, container?.name ?? "<genexpr>");
  if (container) body.emit(container.build, 0);
  body.access("load", ".0");
  emitClauses(body, node.clauses, () => {
    emitValues(body, ...(node.key ? [node.key] : []), node.value);
    if (container) return body.emit(container.add, node.clauses.length + 1);
    body.emit("yield");
    body.emit("resume");
    body.emit("pop");
  });
  if (!container) body.none();
  body.emit("return");
  emitClosure(code, body.finish());
  emitValues(code, node.clauses[0].iterable);
  code.emit(node.clauses[0].async ? "iterateAsync" : "iterate");
  code.emit("call", { count: 1, keywords: [] });
  if (container && body.scope.isAsync) code.await();
}

/** The first clause's iterator is on the stack. */
function emitClauses(code: CodeBuilder, [clause, ...inner]: readonly Clause[], emitItem: () => void): void {
  if (!clause) {
    emitItem();
    return;
  }
  const [next, end] = [code.place(), code.label()];
  code.emit("tick");
  if (clause.async) emitAsyncAdvance(code, end);
  else code.emit("advance", end);
  emitStore(code, clause.target);
  for (const condition of clause.conditions) emitBranch(code, condition, false, next);
  if (inner[0]) {
    emitValues(code, inner[0].iterable);
    code.emit(inner[0].async ? "iterateAsync" : "iterate");
  }
  emitClauses(code, inner, emitItem);
  code.emit("jump", next);
  code.place(end);
}
