// Writes the visits of fields into a traverse function, or the whole slot.
import { apiConstant } from "../../../runtime/api";
import {
  type CType,
  constantValue,
  descendants,
  type FunctionDefinition,
  type Member,
  pointee,
  recordName,
  type Statement,
  sameRecord,
  spanOf,
  textOf,
  typeText,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { instanceStructOf, type Route, routeText, variableOf } from "../../flow";
import { ancestorsOf, type InstanceStruct, type Model, ownSlot, recordOf, type TypeDefinition } from "../../model";
import { prefixOf } from "../port/naming";
import { appendEntries, initialisedLines, insertRow } from "../port/rows";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { addRow, comesBefore, itemAt } from "../syntax";
import { extentOf, indexesOf } from "./extents";
import { operate, type Surgery } from "./surgery";

export interface Unvisited {
  readonly route: Route;
  /** If the rest of the array is visited: the elements that are not. */
  readonly elements?: readonly number[];
  /** The base whose traverse visits it, if none of that base's fields is visited yet. */
  readonly base?: TypeDefinition;
}

export function visitFieldsFix(model: Model, type: TypeDefinition, fields: readonly Unvisited[]): Fix {
  const what = fields.length === 1 && fields[0] ? `\`${routeText(fields[0].route)}\`` : `${fields.length} fields`;
  const title = ownSlot(type, "tp_traverse") ? `Visit ${what}` : `Add an \`HPy_tp_traverse\` that visits ${what}`;
  return operate(model, { title, safe: true }, (surgery) => {
    visitFields(surgery, type, fields);
    return undefined;
  });
}

export function visitFields(surgery: Surgery, type: TypeDefinition, fields: readonly Unvisited[]): void {
  const slot = ownSlot(type, "tp_traverse");
  if (!slot) addTraverse(surgery, type, fields);
  else
    extendTraverse(surgery, type, slot.definition ?? refuse("the traverse function is not in sight"), fields, slot.api);
}

/** The struct that the routes start from. */
function structOf(model: Model, type: TypeDefinition): Omit<InstanceStruct, "node"> {
  return instanceStructOf(model, type) ?? refuse(`\`${type.label}\` has no struct`);
}

function extendTraverse(
  surgery: Surgery,
  type: TypeDefinition,
  fn: FunctionDefinition,
  fields: readonly Unvisited[],
  api: TypeDefinition["api"],
): void {
  const { model, bindings } = surgery;
  const struct = structOf(model, type);
  const [self, visit, arg] = fn.parameters;
  const macro = api === "hpy" ? "HPy_VISIT" : "Py_VISIT";
  if (!self || visit?.name !== "visit" || arg?.name !== "arg")
    refuse(`\`${macro}\` needs the parameters of \`${fn.symbol.name}\` to be called \`visit\` and \`arg\``);
  const isStruct = (pointer: CType): boolean => {
    const record = recordOf(pointee(pointer));
    return record !== undefined && struct.record !== undefined && sameRecord(record, struct.record);
  };
  const sharer = model.types.find(
    (other) => ownSlot(other, "tp_traverse")?.definition === fn && structOf(model, other).name !== struct.name,
  );
  if (sharer) refuse(`\`${fn.symbol.name}\` is also the traverse of \`${sharer.label}\`, whose struct is another`);

  const { statements } = fn.body;
  // An early `return 0` would skip what is added after it.
  const stops = (statement: Statement): boolean =>
    statement.kind === "return" ||
    statement.kind === "label" ||
    descendants(statement).some(
      (node) => node.kind === "goto" || (node.kind === "return" && node.value && !variableOf(node.value)),
    );
  const stop = statements.find(stops) ?? refuse(`\`${fn.symbol.name}\` does not end in a \`return\``);
  const declared = statements
    .slice(0, statements.indexOf(stop))
    .flatMap((statement) => (statement.kind === "declaration" ? statement.declarators : []))
    .map(({ symbol }) => symbol)
    .filter((symbol): symbol is Variable => symbol.kind === "variable" && isStruct(symbol.type))
    .find(
      (local) =>
        bindings.valuesOf(local).length === 1 &&
        bindings.valuesOf(local).every(({ node }) => variableOf(node) === self),
    );
  const pointer = isStruct(self.type) ? self.name : (declared?.name ?? `((${pointerText(struct)})${self.name})`);
  const name = (wanted: string): string => surgery.local(fn, wanted);
  const lines = visitLines(surgery, type, fields, { pointer, self: self.name, macro, name, fn });
  const returned = stop.kind === "return" && stop.value ? withoutCasts(stop.value) : undefined;
  const previous = statements[statements.indexOf(stop) - 1];
  if (previous && returned && constantValue(returned) === 0n && spanOf(previous).file === spanOf(stop).file)
    surgery.after(fn, surgery.statementAround({ node: previous, fn }), lines);
  else surgery.before(fn, stop, lines);
}

function pointerText({ record, type }: Omit<InstanceStruct, "node">): string {
  return `${record ? recordName(record) : typeText(type)} *`;
}

function addTraverse(surgery: Surgery, type: TypeDefinition, fields: readonly Unvisited[]): void {
  const { editor, model } = surgery;
  const { unit } = type;
  const conflict = ownSlot(type, "tp_dealloc") ?? ownSlot(type, "tp_clear");
  if (conflict) refuse(`HPy does not allow a traverse beside the legacy \`Py_${conflict.name}\` of \`${type.label}\``);
  const spec = type.list ?? refuse(`the spec of \`${type.label}\` is not a plain initialiser`);
  const table = type.tables.find(({ role }) => role === "defines");
  if (table && model.types.some((other) => other.list !== spec && other.tables.some(({ list }) => list === table.list)))
    refuse(`\`${type.label}\` shares its \`defines\` with another type`);
  const prefix = prefixOf(type).replace(/_impl$/, "");
  const symbol = editor.freshName(unit, `${namePrefix(type) ?? prefix}_traverse`);
  const anchor = itemAt(unit, (table?.list ?? spec).first);
  const struct = structOf(model, type);
  if (struct.record?.body && comesBefore(unit, anchor.first, struct.record.body.last))
    refuse(`\`${struct.name}\` is defined after the type's tables`);

  const taken = new Set(["self", "object", "visit", "arg"]);
  const name = (wanted: string): string => {
    let fresh = wanted;
    for (let count = 2; taken.has(fresh); count++) fresh = `${wanted}${count}`;
    taken.add(fresh);
    return fresh;
  };
  // The new slot hides the inherited one.
  const base = ancestorsOf(type).find((ancestor) => ownSlot(ancestor, "tp_traverse"));
  const inherited = base && !fields.some((field) => field.base) ? [{ route: [], base }] : [];
  const scope = { pointer: "self", self: "object", macro: "HPy_VISIT", name, fn: anchor };
  const body = [
    `${pointerText(struct)}self = (${pointerText(struct)})object;`,
    ...visitLines(surgery, type, [...fields, ...inherited], scope),
    "return 0;",
  ];
  const head = `${symbol}_impl(void *object, HPyFunc_visitproc visit, void *arg)`;
  const lines = [
    `HPyDef_SLOT(${symbol}, HPy_tp_traverse)`,
    ...functionLines(editor.style(unit, spanOf(anchor).file), "static int", head, body),
  ];
  const entries: string[] = [];
  if (table?.variable) addRow(editor, unit, table, `&${symbol}`);
  else if (table) insertRow(editor, unit, table.list, `&${symbol}`);
  else {
    const defines = editor.freshName(unit, `${prefix}_defines`);
    lines.push("", ...initialisedLines(`static HPyDef *${defines}[]`, [`&${symbol}`, "NULL"]));
    entries.push(`.defines = ${defines}`);
  }
  editor.insertAbove(unit, anchor, lines);

  // Legacy code may allocate instances without the collector's header.
  if (!type.slots.some(({ api, name: slot }) => api === "capi" && /^tp_(new|alloc|free)$/.test(slot))) {
    entries.push(...collect(surgery, type));
    for (const subtype of model.subtypesOf(type).filter((each) => ownSlot(each, "tp_traverse"))) {
      const added = collect(surgery, subtype);
      if (added.length > 0 && subtype.list) appendEntries(editor, subtype.unit, subtype.list, added);
    }
  }
  if (entries.length > 0) appendEntries(editor, unit, spec, entries);
}

/** What the type's own definitions begin with. */
function namePrefix({ slots, tables }: TypeDefinition): string | undefined {
  const names = [...slots, ...tables].map(({ variable }) => variable?.name ?? "");
  return names.map((name) => /^(\w+?)_(tp_)?(new|init|destroy|defines|defs)$/.exec(name)?.[1]).find(Boolean);
}

/** Lets the collector see the type's instances. Returns the entries that its spec still needs. */
function collect({ editor }: Surgery, { flags, unit }: TypeDefinition): readonly string[] {
  if (!flags) return [".flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_HAVE_GC"];
  if (flags.value === undefined || flags.value & (apiConstant("3.11", "HPy_TPFLAGS_HAVE_GC") ?? 0)) return [];
  const { file, end } = editor.span(unit, flags.node);
  editor.insert(file, end, " | HPy_TPFLAGS_HAVE_GC");
  return [];
}

interface Scope {
  /** The instance as its struct, and as it was passed. */
  readonly pointer: string;
  readonly self: string;
  readonly macro: string;
  readonly name: (wanted: string) => string;
  /** What the code goes in, or above. */
  readonly fn: Pick<FunctionDefinition, "first">;
}

function visitLines(
  surgery: Surgery,
  type: TypeDefinition,
  fields: readonly Unvisited[],
  scope: Scope,
): readonly string[] {
  const callable = (base: TypeDefinition | undefined): FunctionDefinition | undefined => {
    const fn = base && ownSlot(base, "tp_traverse")?.definition;
    return fn && base?.unit === type.unit && comesBefore(type.unit, fn.symbol.token, scope.fn.first) ? fn : undefined;
  };
  const direct = fields.filter(({ base }) => !callable(base));
  if (direct.some(({ route }) => route.length === 0)) refuse("the base's traverse is not declared before this type");
  const chained = [...new Set(fields.flatMap(({ base }) => callable(base) ?? []))].flatMap((fn) => {
    const status = scope.name("status");
    const target = fn.parameters[0]?.type;
    const cast = target && pointee(target)?.kind !== "void" ? `(${typeText(target)})` : "";
    return [
      `int ${status} = ${fn.symbol.name}(${cast}${scope.self}, visit, arg);`,
      `if (${status})`,
      `\treturn ${status};`,
    ];
  });
  return [...chained, ...direct.flatMap((field) => walk(surgery, field, 0, `${scope.pointer}->`, "", scope))];
}

/** `holder` is ready to take a member's name; `value` is the expression so far. */
function walk(
  surgery: Surgery,
  field: Unvisited,
  at: number,
  holder: string,
  value: string,
  scope: Scope,
): readonly string[] {
  const { route, elements } = field;
  const step = route[at];
  const next = (inner: string, joiner: string = "."): readonly string[] =>
    walk(surgery, field, at + 1, inner + joiner, inner, scope);
  const under = (head: string, body: readonly string[]): readonly string[] => [
    head,
    ...body.map((line) => `\t${line}`),
  ];
  if (!step) return [`${scope.macro}(${scope.macro === "HPy_VISIT" ? "&" : ""}${value});`];
  if (step !== "pointee" && "owner" in step) {
    if (step.owner.keyword === "union") refuse(`\`${step.name}\` is in a union, so it is not always a reference`);
    return step.name ? next(holder + step.name) : walk(surgery, field, at + 1, holder, value, scope);
  }
  const array = route.slice(0, at).findLast((each): each is Member => each !== "pointee" && "owner" in each);
  const loop = (bound: string, guard: string = ""): readonly string[] => {
    const index = scope.name("i");
    return under(`for (size_t ${index} = 0; ${guard}${index} < ${bound}; ${index}++)`, next(`${value}[${index}]`));
  };
  if (step !== "pointee" && step.length !== undefined) {
    if (elements) return elements.flatMap((index) => next(`${value}[${index}]`));
    const written = array && route[at - 1] === array ? /^\w+\[(\w+)\]/.exec(textOf(array.declarator))?.[1] : undefined;
    return loop(written ?? `${step.length}`);
  }
  if (!array) return refuse("the field is not in a member");
  const { bindings, model } = surgery;
  const member = model.program.member(array);
  const target = recordOf(pointee(array.type));
  if (step === "pointee" && target && !target.builtin && indexesOf(bindings, member).length === 0) {
    const [link, another] = (target.members ?? []).filter(({ type }) => recordOf(pointee(type)) === target);
    if (another) refuse(`\`${recordName(target)}\` has several links, so how to walk it is not plain`);
    const extent = link ? undefined : extentOf(bindings, member);
    if (!link && (extent === undefined || extent === "1")) return under(`if (${value})`, next(value, "->"));
    if (link) {
      const cursor = scope.name("node");
      return under(
        `for (${recordName(target)} *${cursor} = ${value}; ${cursor}; ${cursor} = ${cursor}->${link.name})`,
        next(cursor, "->"),
      );
    }
  }
  const extent = extentOf(bindings, member) ?? refuse(`the code does not show how many elements \`${array.name}\` has`);
  const bound =
    typeof extent === "string" ? extent : `(size_t)${value.slice(0, -(array.name ?? "").length)}${extent.name}`;
  return loop(bound, step === "pointee" ? `${value} && ` : "");
}
