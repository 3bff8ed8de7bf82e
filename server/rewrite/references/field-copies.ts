// The fixes for a field that is copied or is a local.
import {
  type Assignment,
  type Call,
  type CType,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  pointee,
  type Statement,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled, holds, isEmptyValue, isField, type Site, variableOf } from "../../flow";
import { type Model, recordOf } from "../../model";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { declarationsOf, retype } from "./declarations";
import { guardedLoad, pureCode, storeOpening, wholeStatement } from "./field-operations";
import { operate, type Surgery } from "./surgery";

/** Where a value of the type has fields, and where its other data, as text to follow its name. */
function partsOf(type: CType, prefix: string): { fields: readonly string[]; data: readonly string[] } {
  if (isField(type)) return { fields: [prefix], data: [] };
  if (!holds(type, isField) && type.kind !== "array") return { fields: [], data: [prefix] };
  const members = recordOf(type)?.members;
  const length = type.kind === "array" && holds(type, isField) ? (type.length ?? Infinity) : Infinity;
  if (type.kind === "array" && !holds(type, isField)) return { fields: [], data: [`${prefix}[]`] };
  const inner =
    type.kind === "array" && length <= 8
      ? Array.from({ length }, (_, index) => partsOf(type.element, `${prefix}[${index}]`))
      : (members ?? refuse("the copy has too many fields to write out")).map((member) =>
          partsOf(member.type, member.name ? `${prefix}.${member.name}` : prefix),
        );
  return { fields: inner.flatMap(({ fields }) => fields), data: inner.flatMap(({ data }) => data) };
}

/** `target = source`, or a `memcpy` of one whole value, field by field. */
export function copyFieldsFix(model: Model, copy: Site<Assignment | Call>): Fix {
  return operate(model, { title: "Copy with `HPyField_Load` and `HPyField_Store`", safe: false }, (surgery) =>
    copyFields(surgery, copy),
  );
}

function copyFields(surgery: Surgery, copy: Site<Assignment | Call>): undefined {
  const { model } = surgery;
  const { node, fn } = copy;
  const { parameters, bindings } = surgery;
  const statement = wholeStatement(surgery, copy);
  const [target, source] = (node.kind === "call" ? node.arguments : [node.target, node.value]).map(withoutCasts);
  if (!target || !source) return refuse("the call has too few arguments");
  const [to, from] = [target, source].map((side) => {
    const text = pureCode(surgery, { node: side, fn });
    const pointer = node.kind === "call" && side.type.kind === "pointer";
    return !pointer ? text : text.startsWith("&") ? text.slice(1) : `*${text}`;
  });
  const context = parameters.contextIn(fn);
  const [owner, lender] = [target, source].map((side) => parameters.ownerOf({ node: side, fn }));
  const handle = surgery.local(fn, "value", "copied");
  const move = (into: string, out: string): readonly string[] => [
    `HPyField_IsNull(${out}) ? HPy_NULL : HPyField_Load(${context}, ${lender}, ${out});`,
    `HPyField_Store(${context}, ${owner}, &${into}, ${handle});`,
    `HPy_Close(${context}, ${handle});`,
  ];
  const joined = (whole: string | undefined, part: string): string =>
    whole?.startsWith("*") && part
      ? `${whole.slice(1)}${part.startsWith(".") ? `->${part.slice(1)}` : part}`
      : whole + part;

  const type = node.kind === "call" && target.type.kind === "pointer" ? target.type.target : target.type;
  const count = node.kind === "call" ? elementCount(surgery, { node, fn }, target) : undefined;
  const shifts =
    owner === lender && target.kind === "subscript" && bindings.placeOf(target) === bindings.placeOf(source);
  const emptied = model.program.nodesOf(fn).filter((later): later is Assignment => {
    if (later.kind !== "assignment" || !isEmptyValue(later.value) || !isField(later.target.type)) return false;
    const same = shifts ? bindings.placeOf(later.target) === bindings.placeOf(source) : textOf(later.target) === from;
    return same && bindings.precedes(fn, node, later);
  });
  let lines: readonly string[];
  if (count) {
    const index = surgery.local(fn, "i", "k");
    const [load, ...rest] = move(
      ...([target, source].map((side) => `${surgery.code(fn, side)}[${index}]`) as [string, string]),
    );
    lines = [
      `for (size_t ${index} = 0; ${index} < ${count}; ${index}++) {`,
      `\tHPy ${handle} = ${load}`,
      ...rest.map((line) => `\t${line}`),
      "}",
    ];
  } else {
    if (shifts && emptied.length === 0)
      refuse("the elements are moved within one array, so which of them stay in use is not plain");
    const { fields, data } = partsOf(type, "");
    if (data.some((part) => part.includes("ob_base"))) refuse("the copy includes the object's header");
    lines = [
      ...data.map((part) => {
        const [into, out] = [to, from].map((whole) => joined(whole, part.replace("[]", "")));
        return part.endsWith("[]")
          ? `for (size_t k = 0; k < sizeof ${into} / sizeof *${into}; k++) ${into}[k] = ${out}[k];`
          : `${into} = ${out};`;
      }),
      ...fields.flatMap((part, index) => {
        const [load, ...rest] = move(joined(to, part), joined(from, part));
        return [`${index === 0 ? "HPy " : ""}${handle} = ${load}`, ...rest];
      }),
    ];
  }
  surgery.before(fn, statement, lines.slice(0, -1));
  surgery.replace(fn, statement, lines.at(-1) ?? "");

  // A move: the source now has a reference of its own to give up.
  for (const later of emptied) {
    surgery.replace(fn, later, `${storeOpening(surgery, { node: later.target, fn })}HPy_NULL)`);
  }
}

/** For a `memcpy` of an array of fields, how many it copies. Undefined if it copies one whole value. */
function elementCount(surgery: Surgery, { node, fn }: Site<Call>, target: Expression): string | undefined {
  const size = node.arguments[2] && withoutCasts(node.arguments[2]);
  const element = target.type.kind === "array" ? target.type.element : pointee(target.type);
  const factors = size?.kind === "binary" && size.operator === "*" ? [size.left, size.right] : [];
  const count = factors.some(({ kind }) => kind === "sizeof") && factors.find(({ kind }) => kind !== "sizeof");
  if (element && isField(element) && target.kind !== "address") {
    if (count)
      return `(size_t)${count.kind === "binary" ? `(${surgery.code(fn, count)})` : surgery.code(fn, count).replace(/^\(size_t\)\s*/, "")}`;
    if (size)
      return `${size.kind === "sizeof" ? surgery.code(fn, size) : `(${surgery.code(fn, size)})`} / sizeof(HPyField)`;
  }
  const whole =
    size?.kind === "sizeof" && target.type.kind === "pointer" && recordOf(size.measured.type) === recordOf(element);
  return whole ? undefined : refuse("how many fields the call copies is not plain");
}

/** Turns a local field into a handle, which is closed after its last use. */
export function localToHandleFix(model: Model, local: Variable, fn: FunctionDefinition): Fix {
  return operate(model, { title: `Make \`${local.name}\` a handle`, safe: false }, (surgery) => {
    const { bindings, parameters, editor } = surgery;
    const [declared] = declarationsOf(model, local);
    const declaration = model.program.nodesOf(fn).find((node): node is Statement => node === declared?.whole);
    if (!declared || declaration?.kind !== "declaration" || !isField(local.type))
      refuse(`\`${local.name}\` is not one plain field`);
    retype(editor, declared, [local], "HPyField", "HPy");
    const context = parameters.contextIn(fn);
    const { name } = local;
    const assign = (value: Initializer): void => {
      if (value.kind !== "list" && !isEmptyValue(value))
        surgery.replace(fn, value, guardedLoad(surgery, { node: value, fn }));
      else if (value.kind !== "list") surgery.replace(fn, value, "HPy_NULL");
    };
    if (local.initializer) assign(local.initializer);
    else
      editor.insert(local.token.spelling.file, editor.span(declared.unit, tokenRange(local.token)).end, " = HPy_NULL");

    const uses = bindings.usesOf(local);
    const moved = local.initializer && textOf(local.initializer);
    for (const use of uses) {
      const user = bindings.parentOf(use);
      const call = user?.kind === "address" ? bindings.parentOf({ node: user, fn }) : user;
      const stored = call?.kind === "call" && apiCalled(call) === "HPyField_Store" ? call.arguments[3] : undefined;
      if (call?.kind === "call" && stored) {
        const statement = wholeStatement(surgery, { node: call, fn });
        const isFirst =
          use === uses[0] &&
          bindings.parentOf({ node: statement, fn }) === bindings.parentOf({ node: declaration, fn });
        if (!isFirst || (local.initializer && !isEmptyValue(local.initializer)))
          surgery.before(fn, statement, [`HPy_Close(${context}, ${name});`]);
        if (isEmptyValue(stored)) surgery.replace(fn, call, `${name} = HPy_NULL`);
        else surgery.rewrap(fn, call, stored, `${name} = HPy_Dup(${context}, `, ")");
      } else if (user && apiCalled(user) === "HPyField_Load") surgery.replace(fn, user, `HPy_Dup(${context}, ${name})`);
      else if (user && apiCalled(user) === "HPyField_IsNull") surgery.replace(fn, user, `HPy_IsNull(${name})`);
      else if (user?.kind === "assignment" && user.target === use.node) {
        surgery.before(fn, wholeStatement(surgery, { node: user, fn }), [`HPy_Close(${context}, ${name});`]);
        assign(user.value);
      } else if (user?.kind === "assignment")
        surgery.replace(fn, user, `${storeOpening(surgery, { node: user.target, fn })}${name})`);
      else refuse(`\`${textOf(user ?? use.node)}\` needs \`${name}\` to be a field`);
    }
    // The local has a reference of its own now, so overwriting the field that it came from must release that one's.
    for (const node of model.program.nodesOf(fn)) {
      if (
        node.kind !== "assignment" ||
        textOf(node.target) !== moved ||
        variableOf(node.target) ||
        variableOf(node.value) === local
      )
        continue;
      if (!isEmptyValue(node.value)) copyFields(surgery, { node, fn });
      else surgery.replace(fn, node, `${storeOpening(surgery, { node: node.target, fn })}HPy_NULL)`);
    }
    const { statements } = surgery.regionOf(fn, [declaration, ...uses.map((use) => surgery.statementAround(use))]);
    const region = { fn, statements: statements.length > 1 ? statements.slice(1) : statements };
    surgery.bracket(
      region,
      [],
      `HPy_Close(${context}, ${name});`,
      (value) => !isPure(value) && textOf(value).includes(name),
    );
    return undefined;
  });
}
