// The fixes for a wrong owner, and for memory that was never zeroed.
import { type Call, textOf, type Variable } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled, isField, type Site } from "../../flow";
import type { Model } from "../../model";
import { refuse } from "../refusal";
import { declarationsOf, retype } from "./declarations";
import { wholeStatement } from "./field-operations";
import { registerGlobals } from "./globals";
import { operate, type Surgery } from "./surgery";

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

/** A field with static storage has no owner. */
export function fieldToGlobalFix(model: Model, variable: Variable): Fix {
  return operate(model, { title: `Make \`${variable.name}\` an \`HPyGlobal\``, safe: true }, (surgery) => {
    const { bindings, editor } = surgery;
    const [module, another] = model.modules.filter(({ form }) => form === "hpy");
    if (!module || another) refuse("the module's definition, where the global must be listed, is not in sight");
    if (!isField(variable.type)) refuse(`\`${variable.name}\` is not one plain field`);
    editor.requireActive(model.program.units, [variable.name]);
    for (const declared of variable.linkage === "none" ? [] : declarationsOf(model, variable))
      retype(editor, declared, [variable], "HPyField", "HPyGlobal");
    for (const use of bindings.usesOf(variable)) {
      const { fn } = use;
      const call = bindings.ancestorsOf(use).find(({ kind }) => kind !== "address");
      const [context, , field] = call?.kind === "call" ? call.arguments : [];
      const name = apiCalled(call);
      if (call && name === "HPyField_IsNull") surgery.replace(fn, call, `HPy_IsNull(${variable.name})`);
      else if (call && context && field && name.startsWith("HPyField_")) {
        const head = { ...editor.span(surgery.unitOf(fn), call), end: editor.span(surgery.unitOf(fn), field).start };
        editor.replaceSpan(head, `${name.replace("Field", "Global")}(${surgery.code(fn, context)}, `);
      } else refuse(`\`${textOf(call ?? use.node)}\` needs \`${variable.name}\` to be a field`);
    }
    registerGlobals(editor, model, module, [{ variable, names: [variable.name] }]);
    return undefined;
  });
}
