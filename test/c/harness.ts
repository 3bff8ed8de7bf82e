import { childrenOf, parseUnit, spanOf, typeText } from "../../runtime/c";
import { spanText } from "../../runtime/report";

const nothing = () => undefined;
const NO_HEADERS = {
  include: () => false,
  macro: nothing,
  declaration: nothing,
  tagDefinition: nothing,
  copy: () => NO_HEADERS,
};

/** Parses `text` as main.c with no built-in headers; `headers` are the project's own. */
export function parse(text, { headers = {}, ...options } = {}) {
  const find = ({ name }) => (name in headers ? { path: name, text: headers[name] } : undefined);
  return parseUnit({ source: { path: "main.c", text }, builtins: NO_HEADERS, includes: { find }, ...options });
}

export function problems(unit) {
  const inFunctions = [...unit.functions, ...(unit.script ? [unit.script] : [])].flatMap(({ errors }) => errors);
  return [...unit.errors, ...inFunctions].map(({ message }) => message);
}

export function written(range) {
  return spanText(spanOf(range));
}

/** A node's kind, type and place, with those of everything in it. */
export function outline(node) {
  const { start, end } = spanOf(node);
  const type = "type" in node ? `:${typeText(node.type)}` : "";
  return `${node.kind}${type}@${start}-${end}(${childrenOf(node).map(outline).join(" ")})`;
}

export function statementKinds(unit, name) {
  return unit.functions.find((each) => each.name.text === name).body.statements.map(({ kind }) => kind);
}
