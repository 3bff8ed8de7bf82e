import {
  type CType,
  constantNumber,
  descendants,
  type Expression,
  type Initializer,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { Bindings, holds, isGlobalReference } from "../../flow";
import type { Model, ModuleDefinition } from "../../model";
import { registerGlobalsFix, type Unregistered } from "../../rewrite/references";
import { defineRule, type Report } from "../rule";
import { code, listed } from "../wording";

/** The elements of a longer array are taken as one. */
const MOST_ELEMENTS = 256;

export const globalNotRegistered = defineRule({
  id: "global-not-registered",
  summary: "An `HPyGlobal` is missing from `HPyModuleDef.globals`.",
  why: `
    The interpreter learns of a module's globals only from that list. It uses the list to give each interpreter its own
    value, and to keep the objects alive and follow them when they move. On CPython an unlisted global happens to work,
    and debug mode does not notice it.`,
  wrong: `
    static HPyGlobal error_type;

    static void remember(HPyContext *ctx, HPy type)
    {
        HPyGlobal_Store(ctx, &error_type, type);
    }

    static HPyModuleDef module = { .doc = "Errors" };
    HPy_MODINIT(errors, module)`,
  right: `
    static HPyGlobal error_type;

    static void remember(HPyContext *ctx, HPy type)
    {
        HPyGlobal_Store(ctx, &error_type, type);
    }

    static HPyGlobal *globals[] = { &error_type, NULL };
    static HPyModuleDef module = { .doc = "Errors", .globals = globals };
    HPy_MODINIT(errors, module)`,
  fix: `
    List the address of every global, each element of an array by itself, in a table that ends in \`NULL\`, and give it to
    \`.globals\`. The quick-fix adds the rows, and the table if there is none.`,

  check({ model, each }) {
    const modules = model.modules.filter(({ form }) => form === "hpy");
    return each(
      modules,
      ({ name, list }) => ({ label: name ?? "(module)", at: list }),
      (module) => report(model, module, modules),
    );
  },
});

function* report(model: Model, module: ModuleDefinition, modules: readonly ModuleDefinition[]): Iterable<Report> {
  const { program } = model;
  if (modules.some((each) => !isPlain(model, each))) return;
  const rows = modules.flatMap(({ globals }) => globals.map(({ node }) => designatedBy(model, node)));
  if (rows.includes(undefined)) return;
  const units = program.units.filter((unit) => program.belongTogether(unit, module.unit));
  const variables = new Set(units.flatMap(({ globals }) => globals.map((variable) => program.variable(variable))));
  const missing = [...variables].flatMap((variable): Unregistered[] => {
    if (!variable.defined || !holds(variable.type, isGlobalReference)) return [];
    const registered = rows.flatMap((row) => (row?.variable === variable ? [row.text] : []));
    const used = usedParts(model, variable);
    const names = partsOf(variable.type, variable.name).filter(
      (name) => !registered.includes(name) && used.some((pattern) => pattern.test(name)),
    );
    return names.length > 0 ? [{ variable, names }] : [];
  });
  const table = module.tables.find(({ role }) => role === "globals");
  for (const { variable, names } of missing) {
    const problem = table
      ? `${names.length > 1 ? "are" : "is"} missing from ${code(table.variable?.name ?? ".globals")}`
      : `${names.length > 1 ? "are" : "is"} not registered: the module has no \`.globals\``;
    const home = table?.list ?? module.list;
    yield {
      at: tokenRange(variable.token),
      message: `${listed(names.map(code))} ${problem}, so the interpreter does not know of the reference. List ${code(`&${names[0]}`)} in \`HPyModuleDef.globals\`.`,
      notes: home ? [{ at: home, message: table ? "the module's globals" : "the module's definition" }] : [],
      fixes: () => [registerGlobalsFix(model, module, missing)],
    };
  }
}

/** Whether the module's table, if it has one, is all there to be read. */
function isPlain(model: Model, { tables, list, variable }: ModuleDefinition): boolean {
  const bindings = Bindings.of(model);
  const table = tables.find(({ role }) => role === "globals");
  if (table) {
    const filled =
      table.variable &&
      bindings.valuesOf(table.variable).some((value) => bindings.parentOf(value)?.kind === "assignment");
    return table.terminated !== undefined && table.list !== undefined && !filled;
  }
  const entry = list?.entries.find(({ member }) => member?.name === "globals")?.value;
  const named = entry && descendants(entry).some(({ kind }) => kind === "name" || kind === "unknown");
  const patched = variable && bindings.usesOf(variable).some((use) => bindings.parentOf(use)?.kind === "member");
  return list !== undefined && !named && !patched;
}

/** The global that a row points to, as `partsOf` writes it. */
function designatedBy(
  model: Model,
  row: Initializer,
): { readonly variable: Variable; readonly text: string } | undefined {
  if (row.kind === "list") return undefined;
  const node = withoutCasts(row);
  const [base, index] = node.kind === "binary" ? [node.left, constantNumber(node.right)] : [node, 0];
  return base.kind === "address" ? lvalueText(model, base.operand, "") : lvalueText(model, base, `[${index}]`);
}

function lvalueText(model: Model, node: Expression, suffix: string): { variable: Variable; text: string } | undefined {
  if (node.kind === "member" && !node.arrow) return lvalueText(model, node.object, `.${node.name}${suffix}`);
  if (node.kind === "subscript")
    return lvalueText(model, node.array, `[${constantNumber(node.index) ?? "?"}]${suffix}`);
  if (node.kind !== "name" || node.symbol.kind !== "variable") return undefined;
  return { variable: model.program.variable(node.symbol), text: node.symbol.name + suffix };
}

function partsOf(type: CType, text: string): readonly string[] {
  if (isGlobalReference(type)) return [text];
  if (!holds(type, isGlobalReference)) return [];
  if (type.kind === "array") {
    const length = (type.length ?? 1) > MOST_ELEMENTS ? 1 : (type.length ?? 1);
    return Array.from({ length }, (_, index) => partsOf(type.element, `${text}[${index}]`)).flat();
  }
  const members = type.kind === "record" ? (type.record.members ?? []) : [];
  return members.flatMap((member) => partsOf(member.type, member.name ? `${text}.${member.name}` : text));
}

/** Patterns for the parts of a variable that code, or a table other than the module's, may reach. */
function usedParts(model: Model, variable: Variable): readonly RegExp[] {
  const bindings = Bindings.of(model);
  const inTables = model.program.units
    .flatMap(({ globals }) => globals.filter((other) => bindings.usesOf(model.program.variable(other)).length > 0))
    .flatMap(({ initializer }) => (initializer ? descendants(initializer) : []))
    .flatMap((node) => (node.kind === "address" ? [node.operand] : []));
  const inCode = bindings.usesOf(variable).map((use) => {
    const above = bindings.ancestorsOf(use);
    const end = above.findIndex(({ kind }) => kind !== "member" && kind !== "subscript");
    const whole = above[end - 1];
    return whole?.kind === "member" || whole?.kind === "subscript" ? whole : use.node;
  });
  return [...inTables, ...inCode].flatMap((node) => {
    const found = lvalueText(model, node, "");
    const pattern = found?.text
      .replace(/\._i$/, "")
      .replace(/[.[\]$]/g, "\\$&")
      .replaceAll("?", "\\d+");
    return found?.variable === variable ? [new RegExp(`^${pattern}(?!\\w)`)] : [];
  });
}
