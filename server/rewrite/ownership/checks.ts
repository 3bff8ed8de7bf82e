// Fixes that add a test, and an error path for when it fails.
import { apiFacts } from "../../../runtime/api";
import {
  calleeOf,
  constantNumber,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNamed,
  type Node,
  pointee,
  textOf,
  typeText,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { type Defect, type OwnershipAnalysis, ownersAt, type Point, type Use } from "../../flow/ownership";
import { recordOf } from "../../model";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { type Body, bodyFix } from "./body";
import { releasesAt } from "./releases";

/** A function that calls one of these has more to undo than its references. */
const UNDOES = /free|close|unlock|release|destroy|fini|clear|leave/i;
const TYPE_TESTS: Readonly<Record<string, string>> = {
  tuple: "Tuple",
  list: "List",
  dict: "Dict",
  str: "Unicode",
  bytes: "Bytes",
  bytearray: "ByteArray",
  int: "Long",
  float: "Float",
  "any-set": "AnySet",
};

function isHpy(body: Body): boolean {
  return body.fn.parameters.some(({ type }) => isNamed(pointee(type) ?? type, "HPyContext"));
}

function errorResult(body: Body): string {
  const { fn, analysis } = body;
  const { result } = fn.type;
  if (isNamed(result, "HPy")) return "HPy_NULL";
  if (result.kind === "pointer") return "NULL";
  const error = analysis.entries.of(fn)?.error;
  const failsWithMinusOne = descendants(fn.body).some(
    (node) => node.kind === "return" && node.value && constantNumber(node.value) === -1,
  );
  if (error === "zero") return "0";
  return error === "negative" || failsWithMinusOne
    ? "-1"
    : refuse(`\`${fn.symbol.name}\` has no way to report a failure`);
}

/** The statements that leave the function from a point. `failed` is the variable that holds the error value. */
function leaving(body: Body, point: Point, failed?: Variable, result?: string): readonly string[] {
  const { analysis, fn } = body;
  const native = descendants(fn.body).find((node) => {
    const callee = node.kind === "call" ? calleeOf(node) : undefined;
    const facts = callee && analysis.factsOf(callee);
    return (
      callee &&
      UNDOES.test(callee.name) &&
      (!facts || facts.family === "libc" || facts.allocator || /Lock|lock|Recursive|Repr/.test(callee.name))
    );
  });
  if (native) refuse(`the new error path might also need \`${textOf(native)}\``);
  const { owners, isPlain } = ownersAt(analysis, fn, point);
  if (!isPlain) refuse("the new error path would have more to undo than variables");
  const releases = owners
    .filter((owner) => owner !== failed)
    .toReversed()
    .flatMap((owner) => releasesAt(body, owner, [point]));
  return [...releases, result ?? `return ${errorResult(body)};`];
}

function guard(condition: string, statements: readonly string[]): readonly string[] {
  const inner = statements.map((line) => `\t${line}`);
  return inner.length > 1 ? [`if (${condition}) {`, ...inner, "}"] : [`if (${condition})`, ...inner];
}

function raise(body: Body, exception: string, message: string): string {
  const text = JSON.stringify(message);
  return isHpy(body)
    ? `HPyErr_SetString(${body.context}, ${body.context}->h_${exception}, ${text});`
    : `PyErr_SetString(PyExc_${exception}, ${text});`;
}

function nullTest({ type }: Pick<Expression, "type">, text: string): string {
  return isNamed(type, "HPy")
    ? `HPy_IsNull(${text})`
    : isNamed(type, "HPyField")
      ? `HPyField_IsNull(${text})`
      : `${text} == NULL`;
}

/** Tests the result of a call straight after it, in the variable that takes it or in a new one. */
function testResult(
  body: Body,
  call: Node,
  wanted: string,
  test: (name: string) => string,
  raising: readonly string[] = [],
): void {
  if (call.kind !== "call") refuse("it does not come from a call");
  const assigned = body.assignmentOf(call);
  if (
    assigned &&
    typeText(assigned.variable.type) !== typeText(call.type) &&
    call.type.kind === "integer" &&
    !(assigned.variable.type.kind === "integer" && assigned.variable.type.signed && assigned.variable.type.size >= 4)
  )
    refuse(`\`${assigned.variable.name}\` cannot hold the error value`);
  if (assigned) {
    const { variable, statement } = assigned;
    const exit = leaving(body, { node: statement, after: true }, variable);
    body.surround(statement, [], guard(test(variable.name), [...raising, ...exit]));
    return;
  }
  const statement = body.statementOf(call);
  const exit = leaving(body, { node: statement });
  if (!body.runsFirst(call)) refuse("the call is made only under a condition, or after another");
  const name = body.localName(wanted);
  body.surround(statement, [
    `${typeText(call.type, name)} = ${body.text(call)};`,
    ...guard(test(name), [...raising, ...exit]),
  ]);
  body.replace(call, name);
}

/** The statement that makes the use, which a test can go before. */
function statementUsing(body: Body, { node, operand }: Use): { readonly statement: Node; readonly value: Expression } {
  const value = operand && withoutCasts(operand as Expression);
  if (!value || !isPure(value)) refuse("what it tests has no name");
  for (let inner: Node | undefined = node; inner && "type" in inner; inner = body.parents.get(inner)) {
    const parent = body.parents.get(inner);
    if (
      (parent?.kind === "logical" && parent.right === inner) ||
      (parent?.kind === "conditional" && parent.condition !== inner)
    )
      refuse("it is used only under a condition");
  }
  return { statement: body.statementOf(node), value: value.kind === "address" ? value.operand : value };
}

function acceptNullFix(analysis: OwnershipAnalysis, fn: FunctionDefinition, release: Node): Fix[] {
  return bodyFix(analysis, fn, { title: "Use `Py_XDECREF`", safe: true }, (body) => {
    const text = body.text(release);
    if (!text.startsWith("Py_DECREF")) refuse("a macro writes the release");
    body.replace(release, text.replace("Py_DECREF", "Py_XDECREF"));
  });
}

export function nullCheckFix(
  analysis: OwnershipAnalysis,
  { failure, use, function: fn }: Defect<"unchecked-null" | "init-skipped">,
): Fix[] {
  const isCleanUp = failure.name === "goto" || analysis.entries.of(fn)?.isFinal;
  if (isCleanUp && failure.kind === "absent")
    return use.user === "Py_DECREF" ? acceptNullFix(analysis, fn, use.node) : [];
  // What a missing key or argument should mean is the author's to say.
  if (failure.name === "optional" || (failure.kind === "absent" && !/^(del|__init__|empty)/.test(failure.name)))
    return [];
  return bodyFix(analysis, fn, { title: "Test for null", safe: false }, (body) => {
    if (failure.kind !== "absent") {
      const isSilent = apiFacts(failure.inner?.name ?? failure.name)?.error === "silent-null";
      const raising = isSilent ? [isHpy(body) ? `HPyErr_NoMemory(${body.context});` : "PyErr_NoMemory();"] : [];
      const call = failure.node as Expression;
      testResult(body, call, "value", (name) => nullTest(call, name), raising);
      return;
    }
    const { statement, value } = statementUsing(body, use);
    const isDeletion = failure.name === "del";
    const start = isDeletion
      ? (fn.body.statements.find((each) => each.kind !== "declaration" || descendants(each).includes(use.node)) ??
        statement)
      : statement;
    const subject = isDeletion
      ? (fn.parameters.find(({ name }) => name === textOf(value)) ?? refuse("it is used under another name"))
      : value;
    const raising = isDeletion
      ? raise(body, "TypeError", "cannot be deleted")
      : failure.name === "__init__"
        ? raise(body, "RuntimeError", "__init__ has not been called")
        : value.kind === "member"
          ? raise(body, "AttributeError", value.name)
          : raise(body, "RuntimeError", `${textOf(value)} has not been set`);
    body.surround(start, guard(nullTest(subject, textOf(value)), [raising, ...leaving(body, { node: start })]));
  });
}

export function errorCheckFix(analysis: OwnershipAnalysis, { failure, node }: Defect<"unchecked-error">): Fix[] {
  const { program } = analysis.model;
  const fn = analysis.functions.find((each) => program.nodesOf(each).includes(node));
  if (!fn || node.kind !== "call") return [];
  return bodyFix(analysis, fn, { title: "Test for the error", safe: false }, (body) => {
    const occurred = isHpy(body) ? `HPyErr_Occurred(${body.context})` : "PyErr_Occurred()";
    const { type } = node;
    const errorValue =
      type.kind === "float" ? "-1.0" : type.kind === "integer" && !type.signed ? `(${typeText(type)})-1` : "-1";
    const isBoolean = failure.success.low === 0 && failure.success.high === 1;
    testResult(body, node, isBoolean ? "truth" : "number", (name) =>
      failure.success.low >= 0 ? `${name} < 0` : `${name} == ${errorValue} && ${occurred}`,
    );
  });
}

/** The test of an object's type, and what to call that type. */
function typeTestFor(
  body: Body,
  { node, inner }: Use,
  text: string,
): { readonly test: string; readonly label: string } {
  const read = inner ?? node;
  const wanted =
    read.kind === "call"
      ? apiFacts(calleeOf(read)?.name ?? "")?.expects.find(({ checked }) => !checked)?.type
      : undefined;
  const family = wanted && TYPE_TESTS[wanted];
  if (wanted && family)
    return {
      test: isHpy(body) ? `HPy${family}_Check(${body.context}, ${text})` : `Py${family}_Check(${text})`,
      label: wanted,
    };
  const access = descendants(read).find((each) => each.kind === "member" && each.arrow);
  const record = access?.kind === "member" ? recordOf(pointee(access.object.type)) : undefined;
  const [type, another] = body.analysis.model.types.filter(({ struct }) => record && struct?.record === record);
  if (!type?.variable || type.form !== "static" || another) refuse("the type to test for is not in a variable here");
  const declared = body.unit.items.find(
    (item) => item.kind === "declaration" && item.declarators.some(({ symbol }) => symbol === type.variable),
  );
  if (!declared || body.unit.items.indexOf(declared) > body.unit.items.indexOf(body.fn))
    refuse(`\`${type.variable.name}\` is declared further down`);
  return { test: `PyObject_TypeCheck(${text}, &${type.variable.name})`, label: type.label };
}

export function typeCheckFix(analysis: OwnershipAnalysis, { use, function: fn }: Defect<"unchecked-downcast">): Fix[] {
  return bodyFix(analysis, fn, { title: "Test the type", safe: false }, (body) => {
    const { statement, value } = statementUsing(body, use);
    const { test, label } = typeTestFor(body, use, textOf(value));
    const entry = analysis.entries.of(fn);
    const defers = !isHpy(body) && entry !== undefined && /^(nb_|tp_richcompare)/.test(entry.role);
    const point = { node: statement };
    const exit = defers
      ? leaving(body, point, undefined, "Py_RETURN_NOTIMPLEMENTED;")
      : [raise(body, "TypeError", `expected ${label}`), ...leaving(body, point)];
    body.surround(statement, guard(`!${test}`, exit));
  });
}
