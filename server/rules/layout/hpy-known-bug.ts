import {
  type Call,
  calleeOf,
  constantNumber,
  type Expression,
  type FunctionDefinition,
  isNamed,
  type Node,
  type StringLiteral,
  spanOf,
  type TranslationUnit,
  textOf,
  tokenRange,
  withoutCasts,
} from "../../../runtime/c";
import { hasStorage, isPureType, type Model, ownFlag, type TypeDefinition } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { convertWhenGiven, dropFlag, legacyFix, type OptionalUnit, renameDefinition } from "../../rewrite/layout";
import { defineRule, type Report, type RuleContext } from "../rule";
import { code, listed } from "../wording";
import { isLibcSymbol } from "./libc-symbols";
import { eachMistake, eachType, mistakeOf } from "./mistake";
import { dropStorageFix } from "./opaque-base-extended";
import { originNotes, placeIn } from "./places";

/** The positions of each parser's format and of its first output. */
const PARSERS: ReadonlyMap<string, readonly [number, number]> = new Map([
  ["HPyArg_Parse", [4, 5]],
  ["HPyArg_ParseKeywords", [5, 7]],
  ["HPyArg_ParseKeywordsDict", [5, 7]],
]);

export const hpyKnownBug = defineRule({
  id: "hpy-known-bug",
  summary: "Correct code meets a fault of HPy 0.9.",
  why: `
    - The argument parsers convert an optional \`p\` or \`s\` even when it was left out, and crash on the null handle.
    - On the \`Long\` and \`Tuple\` shapes the struct lies at a fixed offset, over the digits of a large number or the
      second item of a tuple.
    - Each \`HPyDef\` is an exported symbol. One named like a symbol of the C library, such as \`index\` or \`step\`,
      resolves to that, and the method vanishes without an error.
    - HPy takes a Python subclass of a pure type for a legacy type. Its traverse and destroy then get the wrong address,
      and the debug mode aborts in \`_AsStruct\`. This is information, as it needs someone to write that subclass.`,
  wrong: `
    HPyDef_METH(m_parity, "parity", HPyFunc_VARARGS)
    static HPy m_parity_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs)
    {
        int odd = 0;
        if (!HPyArg_Parse(ctx, NULL, args, nargs, "|p", &odd))
            return HPy_NULL;
        return HPyLong_FromLong(ctx, odd);
    }`,
  right: `
    HPyDef_METH(m_parity, "parity", HPyFunc_VARARGS)
    static HPy m_parity_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs)
    {
        int odd = 0;
        HPy h_odd = HPy_NULL;
        if (!HPyArg_Parse(ctx, NULL, args, nargs, "|O", &h_odd))
            return HPy_NULL;
        if (!HPy_IsNull(h_odd) && !HPyArg_Parse(ctx, NULL, &h_odd, 1, "p", &odd))
            return HPy_NULL;
        return HPyLong_FromLong(ctx, odd);
    }`,
  fix: `
    Parse the optional argument as \`O\`, and convert it if it is there. Add no storage to \`int\` or \`tuple\`. Prefix
    each \`HPyDef\`'s name. Keep a type that Python may subclass legacy, or drop \`HPy_TPFLAGS_BASETYPE\`. Each has a
    quick-fix; the one for storage applies only if the storage is unused.`,

  *check(context) {
    const { model, each } = context;
    yield* context.eachFunction((fn) => optionalUnits(model, fn));
    yield* each(
      model.program.units,
      ({ main }) => ({ label: main.path, at: undefined }),
      (unit) => libcNames(model, unit),
    );
    yield* eachMistake(context, "hpy-known-bug", (type, { base }) => ({
      at: placeIn(type, type.basicsize?.node),
      severity: base.name === "int" ? "warning" : "error",
      message: `HPy 0.9 puts the struct of ${code(type.label)} over ${base.name === "int" ? "the digits of an `int` of more than 60 bits" : "the second item of a `tuple`"}. Set \`basicsize\` to 0 and keep the data elsewhere, or hold the ${code(base.name)} in a field.`,
      notes: originNotes(type),
      fixes: () => [dropStorageFix(model, type)],
    }));
    yield* eachType(context, (type) => subclassable(context, type));
  },
});

/** A literal, or a constant array or pointer that holds one. */
function literalOf(expression: Expression | undefined): StringLiteral | undefined {
  const node = expression && withoutCasts(expression);
  if (node?.kind !== "name" || node.symbol.kind !== "variable") return node?.kind === "string" ? node : undefined;
  const { type, initializer } = node.symbol;
  const constant = type.kind === "array" || type.isConst || node.symbol.storage === "static";
  return constant && initializer?.kind === "string" ? initializer : undefined;
}

/** Whether earlier code has compared the number of arguments with one that includes this argument. */
function isCounted(nodes: readonly Node[], call: Call, index: number): boolean {
  const count = call.arguments[3];
  if (!count) return false;
  if ((constantNumber(count) ?? 0) > index) return true;
  return nodes.slice(0, nodes.indexOf(call)).some((node) => {
    if (node.kind !== "binary" || textOf(withoutCasts(node.left)) !== textOf(withoutCasts(count))) return false;
    const bound = constantNumber(node.right) ?? -1;
    if (node.operator === ">" || node.operator === "<=") return bound === index;
    return /^(==|!=|<|>=)$/.test(node.operator) && bound > index;
  });
}

function* optionalUnits(model: Model, fn: FunctionDefinition): Iterable<Report> {
  const nodes = model.program.nodesOf(fn);
  for (const call of model.program.nodesOfKind(fn, "call")) {
    const positions = PARSERS.get(calleeOf(call)?.name ?? "");
    const format = positions && literalOf(call.arguments[positions[0]]);
    if (!positions || !format) continue;
    const letters = format.text.split(/[:;]/)[0] ?? "";
    const units = [...letters.matchAll(/[^|$]/g)].flatMap(({ 0: letter, index: position }, index): OptionalUnit[] => {
      const output = call.arguments[positions[1] + index];
      const affected = /[ps]/.test(letter) && /[|$]/.test(letters.slice(0, position));
      return affected && output && !isCounted(nodes, call, index) ? [{ letter, position, output }] : [];
    });
    // A unit that HPy lacks is another mistake, and makes the outputs uncertain.
    if (units.length === 0 || /[^A-Za-z|$]/.test(letters)) continue;
    const names = listed(units.map(({ output }) => code(textOf(output).replace(/^&/, ""))));
    yield {
      at: call.arguments[positions[0]] ?? call,
      message: `HPy 0.9 crashes when an optional ${listed(units.map(({ letter }) => code(letter)))} argument is left out, as ${names} may be. Parse it as \`O\`, and convert it if it is there.`,
      fixes: () => [
        buildFix(model.program, { title: "Parse it as `O`, and convert it if it is there", safe: false }, (editor) => {
          const name = withoutCasts(call.arguments[positions[0]] ?? call);
          const uses = model.program.functions
            .flatMap((other) => model.program.nodesOf(other))
            .filter((node) => node.kind === "name" && name.kind === "name" && node.symbol === name.symbol);
          if (uses.length > 1) refuse(`other code uses ${code(textOf(name))} too`);
          return convertWhenGiven(editor, { function: fn, call, format, units });
        }),
      ],
    };
  }
}

function* libcNames(model: Model, unit: TranslationUnit): Iterable<Report> {
  for (const variable of unit.globals) {
    const { name, type, linkage, defined } = variable;
    if (!defined || linkage !== "external" || !isNamed(type, "HPyDef") || !isLibcSymbol(name)) continue;
    const at = tokenRange(variable.token);
    const { file, start } = spanOf(at);
    if (/visibility\s*push\s*\(\s*hidden/.test(file.text.slice(0, start))) continue;
    const owner = model.types.find(({ methods, members, getsets, slots }) =>
      [...methods, ...members, ...getsets, ...slots].some((row) => row.variable === variable),
    );
    const wanted = `${owner?.label.replace(/\W/g, "_") ?? "mod"}_${name}`;
    yield {
      at,
      message: `The \`HPyDef\` ${code(name)} is exported under the name of a symbol of the C library, which the loader takes in its place, so what it defines goes missing. Rename it, as ${code(wanted)}.`,
      fixes: () => [
        buildFix(model.program, { title: `Rename it to ${code(wanted)}`, safe: true }, (editor) =>
          renameDefinition(editor, unit, variable, editor.freshName(unit, wanted)),
        ),
      ],
    };
  }
}

function* subclassable({ model, configuration }: RuleContext, type: TypeDefinition): Iterable<Report> {
  if (!isPureType(type) || !hasStorage(type) || !ownFlag(type, "BASETYPE") || type.unit.snippet) return;
  const family = [type, ...model.subtypesOf(type)];
  if (family.some((one) => mistakeOf(model, configuration.python, one))) return;
  yield {
    at: placeIn(type, type.flags?.node),
    severity: "info",
    message: `${code(type.label)} is a pure type with storage, and HPy 0.9 mistakes a Python subclass of one for a legacy type, which can crash. Make it legacy${family.length > 1 ? "" : ", or drop `HPy_TPFLAGS_BASETYPE`"}, if Python code may subclass it.`,
    fixes: () => [
      legacyFix(model, configuration.python, type),
      buildFix(model.program, { title: "Drop `HPy_TPFLAGS_BASETYPE`", safe: false }, (editor) => {
        if (family[1]) refuse(`${code(family[1].label)} derives from it`);
        dropFlag(editor, model, type, "BASETYPE");
        return undefined;
      }),
    ],
  };
}
