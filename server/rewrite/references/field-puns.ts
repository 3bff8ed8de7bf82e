// The fixes for a field that is taken for a pointer or a handle.
import { textOf } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled, isEmptyValue, type Site } from "../../flow";
import type { MemberDefinition, Model, TypeDefinition } from "../../model";
import { appendEntries, initialisedLines, removeRow } from "../port/rows";
import { refuse } from "../refusal";
import { addRow, itemAt } from "../syntax";
import { guardedLoad, storeOpening } from "./field-operations";
import { operate } from "./surgery";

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
