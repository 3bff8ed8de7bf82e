// The fixes of `field-misuse`: the same work, done with `HPyField_Load` and `HPyField_Store`.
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
import { type MemberDefinition, type Model, recordOf, type TypeDefinition } from "../../model";
import { appendEntries, initialisedLines, removeRow } from "../port/rows";
import { refuse } from "../refusal";
import { addRow, isPure, itemAt } from "../syntax";
import { declarationsOf, retype } from "./declarations";
import { operate, type Surgery } from "./surgery";

/** An expression that gives a new handle to what a field holds, or `empty`. */
export function guardedLoad(surgery: Surgery, field: Site, empty: string = "HPy_NULL"): string {
  const text = pureCode(surgery, field);
  return `HPyField_IsNull(${text}) ? ${empty} : ${plainLoad(surgery, field)}`;
}

export function plainLoad(surgery: Surgery, field: Site): string {
  const { parameters } = surgery;
  return `HPyField_Load(${parameters.contextIn(field.fn)}, ${parameters.ownerOf(field)}, ${surgery.code(field.fn, field.node)})`;
}

/** A call of `HPyField_Store`, up to its last argument. */
export function storeOpening(surgery: Surgery, field: Site, text: string = surgery.code(field.fn, field.node)): string {
  const { parameters } = surgery;
  return `HPyField_Store(${parameters.contextIn(field.fn)}, ${parameters.ownerOf(field)}, &${text}, `;
}

function pureCode(surgery: Surgery, { node, fn }: Site): string {
  const text = surgery.code(fn, node);
  return isPure(node) || /^\w+_AsStruct\([\w\s,]*\)(->|\.|\w)+$/.test(text)
    ? text
    : refuse(`\`${text}\` has a side effect`);
}

export function wholeStatement(surgery: Surgery, { node, fn }: Site): Statement {
  const statement = surgery.bindings.userOf({ node, fn });
  return statement?.kind === "expression" ? statement : refuse(`\`${textOf(node)}\` is part of a larger expression`);
}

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
  return operate(model, { title: "Copy with `HPyField_Load` and `HPyField_Store`", safe: false }, (surgery) => {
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
      if (owner === lender && target.kind === "subscript")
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
    for (const later of model.program.nodesOf(fn)) {
      if (later.kind !== "assignment" || !isEmptyValue(later.value) || !bindings.precedes(fn, node, later)) continue;
      if (textOf(later.target) === from && isField(later.target.type))
        surgery.replace(fn, later, `${storeOpening(surgery, { node: later.target, fn })}HPy_NULL)`);
    }
    return undefined;
  });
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
    // The local has a reference of its own now, so emptying the field that it came from must release that one's.
    for (const node of model.program.nodesOf(fn)) {
      if (
        node.kind === "assignment" &&
        isEmptyValue(node.value) &&
        textOf(node.target) === moved &&
        !variableOf(node.target)
      )
        surgery.replace(fn, node, `${storeOpening(surgery, { node: node.target, fn })}HPy_NULL)`);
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

export function rightOwnerFix(model: Model, owner: Site, field: Site): Fix {
  return operate(model, { title: "Pass the object that holds the field", safe: true }, (surgery) => {
    const { fn } = owner;
    const right = surgery.parameters.ownerOf(field);
    const closed = surgery.bindings.callsTo(/^HPy_Close$/).some((close) => {
      if (close.fn !== fn || textOf(close.node.arguments[1] ?? close.node) !== right) return false;
      const block = surgery.bindings.ancestorsOf(close)[1];
      return (
        block &&
        surgery.bindings.precedes(fn, close.node, owner.node) &&
        surgery.bindings.ancestorsOf(owner).includes(block)
      );
    });
    if (closed) refuse(`\`${right}\` has been closed by then`);
    surgery.replace(fn, owner.node, right);
    return undefined;
  });
}

/** Makes sure that a field is empty before `HPyField_Store` reads it. `store` is the statement's call. */
export function zeroFirst(surgery: Surgery, allocation: Site<Call>, field: Site, store: Site): void {
  const { node, fn } = allocation;
  const name = apiCalled(node);
  const [size] = node.arguments;
  if (/malloc$/i.test(name) && size) {
    const zeroing = name.replace("malloc", "calloc").replace("Malloc", "Calloc");
    if (size.kind === "binary" && size.operator === "*")
      surgery.replace(
        fn,
        node,
        `${zeroing}(${[size.left, size.right].map((factor) => surgery.code(fn, factor)).join(", ")})`,
      );
    else surgery.rewrap(fn, node, size, `${zeroing}(1, `, ")");
    return;
  }
  const text = surgery.code(field.fn, field.node).replace("++]", "]");
  const appends = /\[[^\]]*(->|\.)[^\]]*\]/.test(text) && !/\+\+|--/.test(text);
  if (/realloc|Resize/i.test(name) ? !appends : field.fn !== fn)
    refuse(`it is not plain which stores to \`${text}\` are the first, so zero the memory where it is allocated`);
  surgery.before(store.fn, wholeStatement(surgery, store), [`${text} = HPyField_NULL;`]);
}

export function zeroFirstFix(
  model: Model,
  allocation: Site<Call>,
  stores: readonly (readonly [field: Site, store: Site])[],
): Fix {
  return operate(model, { title: "Zero the field before it is stored to", safe: true }, (surgery) => {
    const needed = /malloc$/i.test(apiCalled(allocation.node)) ? stores.slice(0, 1) : stores;
    const appending = needed.filter(([{ node }]) => /\[[^\]]*(->|\.)/.test(textOf(node)));
    for (const [field, store] of appending.length > 0 ? appending : needed)
      zeroFirst(surgery, allocation, field, store);
    return undefined;
  });
}

/** Replaces an expression that takes a field for a pointer or a handle by a loaded one. */
export function loadInsteadFix(model: Model, misuse: Site, field: Site, wanted: "handle" | "pointer"): Fix {
  return operate(model, { title: "Load the field with `HPyField_Load`", safe: false }, (surgery) => {
    const { fn, node } = misuse;
    const user = surgery.bindings.userOf(misuse);
    const statement = surgery.statementAround(misuse);
    const context = surgery.parameters.contextIn(fn);
    if (wanted === "pointer" && user?.kind === "call" && apiCalled(user) === "HPy_FromPyObject") {
      const load = guardedLoad(surgery, field);
      surgery.replace(fn, user, surgery.bindings.parentOf({ node: user, fn })?.kind === "binary" ? `(${load})` : load);
      return undefined;
    }
    if (user?.kind === "return" || user?.kind === "address" || (user?.kind === "assignment" && user.target === node))
      refuse("the code does more with the field than read it");
    if (/^Py_(X?DECREF|CLEAR|X?SETREF)$/.test(apiCalled(user))) refuse("the code releases the field's object itself");
    const handle = surgery.local(fn, `h_${surgery.bindings.placeOf(field.node)?.name}`);
    const opening = [`HPy ${handle} = ${guardedLoad(surgery, field)};`];
    if (wanted === "handle") {
      if (user?.kind !== "call") refuse("the handle would have to stay open past this statement");
      surgery.replace(fn, node, handle);
      surgery.bracket({ fn, statements: [statement] }, opening, `HPy_Close(${context}, ${handle});`, () => true);
      return undefined;
    }
    const pointer = surgery.local(fn, `py_${surgery.bindings.placeOf(field.node)?.name}`);
    // The field keeps the object alive, as it did for the pointer that this replaces.
    surgery.before(fn, statement, [
      ...opening,
      `PyObject *${pointer} = HPy_AsPyObject(${context}, ${handle});`,
      `Py_XDECREF(${pointer}); /* borrowed from the field */`,
      `HPy_Close(${context}, ${handle});`,
    ]);
    surgery.replace(fn, node, pointer);
    return undefined;
  });
}

/** Replaces a legacy `T_OBJECT` row by an `HPyDef_MEMBER`. */
export function hpyMemberFix(model: Model, type: TypeDefinition, row: MemberDefinition, kind: string): Fix {
  return operate(model, { title: `Define \`${row.name}\` with \`HPyDef_MEMBER\``, safe: true }, ({ editor }) => {
    const { unit } = type;
    const table = type.tables.find(({ role }) => role === "defines");
    const spec = type.list ?? refuse(`the spec of \`${type.label}\` is not a plain initialiser`);
    const symbol = editor.freshName(unit, `${type.label}_${row.name}`.replace(/\W/g, "_"));
    const doc = row.list?.entries.find(({ member }) => member?.name === "doc")?.value;
    const options = [row.readonly ? ", .readonly = 1" : "", doc && !isEmptyValue(doc) ? `, .doc = ${textOf(doc)}` : ""];
    const offset = textOf(row.offset?.node ?? refuse("the row has no offset"));
    const lines = [`HPyDef_MEMBER(${symbol}, "${row.name}", ${kind}, ${offset}${options.join("")})`];
    removeRow(editor, unit, row.list, `\`${row.name}\``);
    if (table) addRow(editor, unit, table, `&${symbol}`);
    else {
      lines.push(...initialisedLines(`static HPyDef *${symbol}_defines[]`, [`&${symbol}`, "NULL"]));
      appendEntries(editor, unit, spec, [`.defines = ${symbol}_defines`]);
    }
    editor.insertAbove(unit, itemAt(unit, (table?.list ?? spec).first), lines);
    return undefined;
  });
}

/** A parser that was given a field's address fills a local instead, which is then stored. */
export function storeInsteadFix(model: Model, address: Site, field: Site, wanted: "handle" | "pointer"): Fix {
  return operate(model, { title: "Parse into a local, and store it with `HPyField_Store`", safe: false }, (surgery) => {
    const { fn } = address;
    const statement = surgery.statementAround(address);
    const parses = /^H?PyArg_/.test(apiCalled(surgery.bindings.userOf(address)));
    if (!parses || statement.kind !== "if" || statement.whenFalse) refuse("the code writes the field's bits itself");
    const name = surgery.local(fn, `new_${surgery.bindings.placeOf(field.node)?.name}`);
    if (wanted === "pointer") refuse("the references that the code takes on the parsed pointer would have to go too");
    surgery.before(fn, statement, [`HPy ${name} = HPy_NULL;`]);
    surgery.replace(fn, address.node, `&${name}`);
    surgery.after(fn, statement, [`if (!HPy_IsNull(${name}))`, `\t${storeOpening(surgery, field)}${name});`]);
    return undefined;
  });
}
