// An `HPyDef` for each entry point that now takes a context: it converts the handles, and calls the old function.
import {
  calleeOf,
  type FunctionDefinition,
  type InitializerList,
  type Item,
  isNamed,
  type Node,
  spanOf,
  type Token,
  type TranslationUnit,
  typeText,
  type Variable,
} from "../../../runtime/c";
import {
  type Contents,
  type FunctionReference,
  type GetSet,
  isContextPointer,
  METH_CLASS,
  METH_STATIC,
  type Method,
  type ModuleDefinition,
  type Slot,
  type TypeDefinition,
} from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { comesBefore, itemAt } from "../syntax";
import type { HelperNames } from "./helpers";
import { LISTED_SLOTS, type ListedMethod } from "./listed-slots";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf, entryOf, insertRow, removeRow } from "./rows";

/** An HPy signature, with how each of the legacy function's arguments comes from it. `$` marks a handle to lend. */
interface Signature {
  readonly result: string;
  readonly parameters: string;
  readonly arguments: readonly string[];
  /**
   * The arguments come as an array, and the legacy function wants a tuple; with `keywords`, a dict too; with
   * `vector`, the keywords' values at the tuple's end.
   */
  readonly packs?: "tuple" | "keywords" | "vector";
}

const UNARY: Signature = { result: "HPy", parameters: "HPy self", arguments: ["$self"] };
const BINARY: Signature = { result: "HPy", parameters: "HPy self, HPy other", arguments: ["$self", "$other"] };
const INDEXED: Signature = { result: "HPy", parameters: "HPy self, HPy_ssize_t index", arguments: ["$self", "index"] };
const KEYWORDS: Signature = {
  result: "HPy",
  parameters: "HPy self, const HPy *args, size_t nargs, HPy kwnames",
  arguments: ["$self", "tuple", "keywords"],
  packs: "keywords",
};
const CONSTRUCTOR = {
  parameters: "HPy self, const HPy *args, HPy_ssize_t nargs, HPy kw",
  arguments: ["$self", "tuple", "$kw"],
  packs: "tuple",
} as const;

const SLOTS: readonly (readonly [RegExp, Signature])[] = [
  [/^tp_new$/, { result: "HPy", ...CONSTRUCTOR }],
  [/^tp_init$/, { result: "int", ...CONSTRUCTOR }],
  [/^(tp_(repr|str)|nb_(absolute|negative|positive|invert|int|float|index))$/, UNARY],
  [/^tp_hash$/, { ...UNARY, result: "HPy_hash_t" }],
  [/^tp_finalize$/, { ...UNARY, result: "void" }],
  [/^nb_bool$/, { ...UNARY, result: "int" }],
  [/^(sq|mp)_length$/, { ...UNARY, result: "HPy_ssize_t" }],
  [
    /^tp_richcompare$/,
    { ...BINARY, parameters: "HPy self, HPy other, HPy_RichCmpOp op", arguments: ["$self", "$other", "(int)op"] },
  ],
  [
    /^nb_(inplace_)?power$/,
    { ...BINARY, parameters: "HPy self, HPy other, HPy modulus", arguments: ["$self", "$other", "$modulus"] },
  ],
  [/^(nb_\w+|mp_subscript|sq_(inplace_)?concat)$/, BINARY],
  [/^sq_contains$/, { ...BINARY, result: "int" }],
  [/^sq_(item|(inplace_)?repeat)$/, INDEXED],
  [
    /^sq_ass_item$/,
    { result: "int", parameters: "HPy self, HPy_ssize_t index, HPy value", arguments: ["$self", "index", "$value"] },
  ],
  [
    /^mp_ass_subscript$/,
    { result: "int", parameters: "HPy self, HPy key, HPy value", arguments: ["$self", "$key", "$value"] },
  ],
];

/** Slots that HPy lacks, or has in a form that a legacy allocation cannot use, and the methods that fill them. */
const SPECIAL_METHODS = new Map([
  ["tp_iter", { name: "__iter__", convention: "HPyFunc_NOARGS", signature: UNARY }],
  ["tp_iternext", { name: "__next__", convention: "HPyFunc_NOARGS", signature: UNARY }],
  ["tp_getattro", { name: "__getattribute__", convention: "HPyFunc_O", signature: BINARY }],
  ["tp_call", { name: "__call__", convention: "HPyFunc_KEYWORDS", signature: KEYWORDS }],
]);

const VARARGS = { result: "HPy", parameters: "HPy self, const HPy *args, size_t nargs", packs: "tuple" } as const;

/** By `METH_*` flags. */
const METHODS = new Map<number, readonly [string, Signature]>([
  [0x01, ["HPyFunc_VARARGS", { ...VARARGS, arguments: ["$self", "tuple"] }]],
  [0x03, ["HPyFunc_KEYWORDS", KEYWORDS]],
  [0x04, ["HPyFunc_NOARGS", { ...UNARY, arguments: ["$self", "NULL"] }]],
  [0x08, ["HPyFunc_O", { result: "HPy", parameters: "HPy self, HPy arg", arguments: ["$self", "$arg"] }]],
  [
    0x82,
    [
      "HPyFunc_KEYWORDS",
      {
        ...KEYWORDS,
        arguments: ["$self", "PySequence_Fast_ITEMS(tuple)", "(Py_ssize_t)nargs", "$kwnames"],
        packs: "vector",
      },
    ],
  ],
  [
    0x80,
    ["HPyFunc_VARARGS", { ...VARARGS, arguments: ["$self", "PySequence_Fast_ITEMS(tuple)", "(Py_ssize_t)nargs"] }],
  ],
]);

const GETTER: Signature = { result: "HPy", parameters: "HPy self, void *closure", arguments: ["$self", "closure"] };
const SETTER: Signature = {
  result: "int",
  parameters: "HPy self, HPy value, void *closure",
  arguments: ["$self", "$value", "closure"],
};

/** Whether HPy can define the slot, or a special method can stand for it. */
export function hasShim(unit: TranslationUnit, slot: string): boolean {
  return (
    SPECIAL_METHODS.has(slot) ||
    LISTED_SLOTS.has(slot) ||
    (SLOTS.some(([pattern]) => pattern.test(slot)) && !!unit.lookup(`HPy_${slot}`))
  );
}

export function isSlotMethod(name: string | undefined): boolean {
  return (
    name === "__del__" ||
    [...SPECIAL_METHODS.values(), ...[...LISTED_SLOTS.values()].flat()].some((special) => special.name === name)
  );
}

/** Whether a shim can stand for a method of these `METH_*` flags. */
export function isPlainMethod({ convention }: Method): boolean {
  return METHODS.has((convention?.value ?? 0) & ~(METH_CLASS | METH_STATIC));
}

/** Lists the methods among the module's functions, each under its new name. */
export function writeModuleShims(
  revision: Revision,
  methods: ReadonlyMap<Method, string>,
  module: ModuleDefinition,
  helpers: HelperNames,
): void {
  const needy = new Set([...methods.keys()].flatMap(({ definition }) => definition?.symbol.name ?? []));
  const owner = { ...module, slots: [], getsets: [], methods: [...methods.keys()] };
  revision.step((editor) => new ShimWriter(revision, editor, owner, needy, helpers, new Map(), methods).write());
}

export function writeShims(revision: Revision, needy: ReadonlySet<string>, helpers: HelperNames): void {
  const { model, unit } = revision;
  revision.step((editor) => {
    const bindings: Bindings = new Map();
    for (const owner of [...model.types, ...model.modules].filter((each) => each.unit === unit)) {
      new ShimWriter(revision, editor, owner, needy, helpers, bindings).write();
    }
    for (const [call, methods] of bindings) {
      const { file, start, end } = editor.span(unit, call);
      for (const helper of [...methods.values()].reverse())
        editor.insert(file, start, `${helper}(${helpers.context}, `);
      for (const name of methods.keys()) editor.insert(file, end, `, "${name}")`);
    }
  });
}

const MOST_HELPERS = 4;

/** For each call that creates a type, the helper that must then bind each method. */
type Bindings = Map<Node, Map<string, string>>;

/** The call of `create` that the spec reaches, through at most `depth` helpers. */
export function creatorOf(
  index: UnitIndex,
  holder: Variable,
  create: string,
  depth: number = MOST_HELPERS,
): Node | undefined {
  for (const { node } of depth < 0 ? [] : index.referencesTo(holder)) {
    const chain = [node, ...index.ancestorsOf(node)];
    const call = chain.find((outer) => outer.kind === "call");
    if (!call) continue;
    if (call.first.text === create) return call;
    const parameter = calleeOf(call)?.definition?.parameters[call.arguments.findIndex((each) => chain.includes(each))];
    const found = parameter && creatorOf(index, parameter, create, depth - 1);
    if (found) return found;
  }
  return undefined;
}

class ShimWriter {
  readonly #lines: string[] = [];
  readonly #symbols: string[] = [];
  /** The rows that the shims replace, whose texts must be declared before the shims. */
  readonly #rows: InitializerList[] = [];

  constructor(
    private readonly revision: Revision,
    private readonly editor: Editor,
    private readonly owner: (TypeDefinition | ModuleDefinition) & Contents,
    private readonly needy: ReadonlySet<string>,
    private readonly helpers: HelperNames,
    private readonly bindings: Bindings,
    private readonly renamed: ReadonlyMap<Method, string> = new Map(),
  ) {}

  write(): void {
    const { owner, editor } = this;
    const { unit } = this.revision;
    const needs = (reference: FunctionReference | undefined): boolean =>
      this.needy.has(reference?.definition?.symbol.name ?? "");
    for (const slot of owner.slots) if (slot.api === "capi" && needs(slot)) this.#slot(slot);
    for (const method of owner.methods) if (method.api === "capi" && needs(method)) this.#method(method);
    for (const getset of owner.getsets)
      if (getset.api === "capi" && (needs(getset.getter) || needs(getset.setter))) this.#getset(getset);
    if (this.#symbols.length === 0) return;

    const table = owner.tables.find(({ role }) => role === "defines");
    if (!table?.variable || !table.list)
      refuse(`\`${owner.variable?.name}\` has no table of HPy definitions for the shims`);
    for (const symbol of this.#symbols) insertRow(editor, unit, table.list, `&${symbol}`);
    const item = itemAt(unit, table.variable.token);
    const late = this.#rows.findLast((row) => comesBefore(unit, item.first, row.first));
    if (!late) editor.insertAbove(unit, item, this.#lines.slice(0, -1));
    else {
      editor.insertAbove(unit, item, [`extern HPyDef ${this.#symbols.join(", ")};`]);
      editor.insertBelow(unit, this.#lastItemOf(this.#rows.map(({ first }) => first)), this.#lines.slice(0, -1));
    }
  }

  #lastItemOf(tokens: readonly Token[]): Item {
    const { unit } = this.revision;
    return itemAt(
      unit,
      tokens.reduce((left, right) => (comesBefore(unit, left, right) ? right : left)),
    );
  }

  /** Takes the row out of its legacy table, and names the `HPyDef` that replaces it. */
  #replace(row: InitializerList | undefined, fn: FunctionDefinition | undefined): string {
    const { unit } = this.revision;
    if (!fn || !row) refuse("an entry point is not registered by a plain row of a table");
    removeRow(this.editor, unit, row, `\`${fn.symbol.name}\``);
    const symbol = this.editor.freshName(unit, `${fn.symbol.name}_def`);
    this.#rows.push(row);
    this.#symbols.push(symbol);
    return symbol;
  }

  #listedSlot({ list, definition }: Slot, methods: readonly ListedMethod[]): void {
    const { unit } = this.revision;
    if (!definition) refuse("an entry point is not defined in this file");
    for (const [position, method] of methods.entries()) {
      const symbol =
        position === 0
          ? this.#replace(list, definition)
          : this.editor.freshName(unit, `${definition.symbol.name}_delete_def`);
      if (position > 0) this.#symbols.push(symbol);
      const body = method.body(this.helpers, (given) => this.#call(definition, { ...VARARGS, arguments: given }));
      const head = `${symbol}_impl(HPyContext *${this.helpers.context}, ${VARARGS.parameters})`;
      const lines = functionLines(this.editor.style(unit, spanOf(definition).file), "static HPy", head, body);
      this.#lines.push(`HPyDef_METH(${symbol}, "${method.name}", HPyFunc_VARARGS)`, ...lines, "");
      this.#bind(method.name);
    }
  }

  #slot(slot: Slot): void {
    const { name, list, definition } = slot;
    const methods = LISTED_SLOTS.get(name);
    if (methods) {
      this.#listedSlot(slot, methods);
      return;
    }
    const special = SPECIAL_METHODS.get(name);
    const signature = special?.signature ?? SLOTS.find(([pattern]) => pattern.test(name))?.[1];
    if (!signature || !hasShim(this.revision.unit, name)) {
      refuse(
        `\`${definition?.symbol.name}\` reaches a field and so needs a context, but HPy 0.9 has no shim for \`${name}\``,
      );
    }
    const symbol = this.#replace(list, definition);
    this.#lines.push(
      special
        ? `HPyDef_METH(${symbol}, "${special.name}", ${special.convention})`
        : `HPyDef_SLOT(${symbol}, HPy_${name})`,
    );
    this.#function(`${symbol}_impl`, signature, definition, name === "tp_iternext");
    if (special) this.#bind(special.name);
  }

  #bind(name: string, helper: "bind" | "classMethod" | "staticMethod" = "bind"): void {
    const { revision, owner, helpers } = this;
    // Only a special method's binding can tell the types of one helper apart.
    const depth = helper === "bind" ? MOST_HELPERS : 0;
    const call = owner.variable && creatorOf(UnitIndex.of(revision), owner.variable, helpers.create, depth);
    const hasMeans =
      helper === "bind" ? revision.unit.macro("Py_TPFLAGS_IMMUTABLETYPE") : revision.unit.lookup("PyMethodDescrObject");
    if (!call || !hasMeans) refuse(`\`${name}\` needs a context, and HPy 0.9 has no definition of its kind`);
    // Types that one helper creates share the call, so a binding passes over a type without the method.
    const bindings = this.bindings.get(call) ?? new Map<string, string>();
    this.bindings.set(call, bindings.set(name, helpers[helper]));
  }

  #method(method: Method): void {
    const { list, definition, convention, name } = method;
    const renamed = this.renamed.get(method);
    const flags = (convention?.value ?? 0) & ~(renamed ? METH_CLASS | METH_STATIC : 0);
    if (name && flags & METH_CLASS) this.#bind(name, "classMethod");
    if (name && flags & METH_STATIC) this.#bind(name, "staticMethod");
    const [kind, signature] =
      METHODS.get(flags & ~(METH_CLASS | METH_STATIC)) ??
      refuse(`\`${name}\` needs a context, and HPy 0.9 has no method of its kind`);
    const symbol = this.#replace(list, definition);
    this.#lines.push(
      `HPyDef_METH(${[symbol, ...(renamed ? [JSON.stringify(renamed)] : this.#entries(list, { ml_name: "" })), kind, ...this.#entries(list, { ml_doc: ".doc = " })].join(", ")})`,
    );
    this.#function(`${symbol}_impl`, signature, definition);
  }

  #getset({ list, getter, setter }: GetSet): void {
    const symbol = this.#replace(list, getter?.definition ?? setter?.definition);
    const entries = this.#entries(list, { name: "", doc: ".doc = ", closure: ".closure = " });
    this.#lines.push(`HPyDef_${getter ? "GET" : ""}${setter ? "SET" : ""}(${[symbol, ...entries].join(", ")})`);
    if (getter) this.#function(`${symbol}_get`, GETTER, getter.definition);
    if (setter) this.#function(`${symbol}_set`, SETTER, setter.definition);
  }

  #entries(row: InitializerList | undefined, prefixes: Readonly<Record<string, string>>): readonly string[] {
    return Object.entries(prefixes).flatMap(([member, prefix]) => {
      const value = entryOf(row, member);
      return value ? [prefix + codeOf(this.editor, this.revision.unit, value)] : [];
    });
  }

  #function(
    name: string,
    signature: Signature,
    fn: FunctionDefinition | undefined,
    endsIteration: boolean = false,
  ): void {
    if (!fn) refuse("an entry point is not defined in this file");
    const { context, adopt, tuple, keywords } = this.helpers;
    const call = this.#call(fn, signature);
    const returnsObject = signature.result === "HPy";
    const failure = returnsObject ? "HPy_NULL" : "-1";
    const result = (value: string): string =>
      returnsObject
        ? `return ${adopt}(${context}, ${value});`
        : signature.result === "void"
          ? `${value};`
          : `return ${value};`;
    const kept = `${returnsObject ? "PyObject *" : "int "}result = ${call};`;
    let body = [result(call)];
    if (endsIteration)
      body = [
        kept,
        "if (result == NULL && !PyErr_Occurred())",
        "\tPyErr_SetNone(PyExc_StopIteration);",
        result("result"),
      ];
    if (signature.packs) {
      const withKeywords = signature.packs === "keywords";
      const count =
        signature.packs === "vector"
          ? `nargs + (HPy_IsNull(kwnames) ? 0 : (size_t)HPy_Length(${context}, kwnames))`
          : "(size_t)nargs";
      body = [
        ...(withKeywords
          ? [
              "PyObject *keywords;",
              `if (${keywords}(${context}, args + nargs, kwnames, &keywords) < 0)`,
              `\treturn ${failure};`,
            ]
          : []),
        `PyObject *tuple = ${tuple}(${context}, args, ${count});`,
        kept.replace("result = ", `result = tuple == NULL ? ${returnsObject ? "NULL" : "-1"} : `),
        "Py_XDECREF(tuple);",
        ...(withKeywords ? ["Py_XDECREF(keywords);"] : []),
        result("result"),
      ];
    }
    const style = this.editor.style(this.revision.unit, spanOf(fn).file);
    this.#lines.push(
      ...functionLines(
        style,
        `static ${signature.result}`,
        `${name}(HPyContext *${context}, ${signature.parameters})`,
        body,
      ),
      "",
    );
  }

  /** The legacy function may leave out parameters that it does not use, and may take its own struct for `PyObject`. */
  #call(fn: FunctionDefinition, signature: Signature): string {
    const { context, lend } = this.helpers;
    const takesContext = fn.parameters.some(({ type }) => isContextPointer(type));
    const parameters = fn.type.parameters.slice(takesContext ? 1 : 0);
    const given = parameters.map(({ type }, position) => {
      const argument =
        signature.arguments[position] ?? refuse(`\`${fn.symbol.name}\` takes more arguments than Python gives it`);
      if (!argument.startsWith("$")) return argument;
      const isPlain = type.kind === "pointer" && (isNamed(type.target, "PyObject") || type.target.kind === "void");
      return `${isPlain ? "" : `(${typeText(type)})`}${lend}(${context}, ${argument.slice(1)})`;
    });
    const { result } = fn.type;
    const cast = result.kind === "pointer" && !isNamed(result.target, "PyObject") ? "(PyObject *)" : "";
    return `${cast}${fn.symbol.name}(${[...(takesContext ? [context] : []), ...given].join(", ")})`;
  }
}
