// Gives a function the context, or an instance's handle, from the nearest caller that has it.
import {
  type Call,
  descendants,
  type FunctionDefinition,
  type FunctionType,
  tokensIn,
  type Variable,
} from "../../../runtime/c";
import { identityOf, isHandle, type Owner, ownersOf, type Site, variableOf } from "../../flow";
import { isContextPointer } from "../../model";
import { refuse } from "../refusal";
import type { Surgery } from "./surgery";

interface Added {
  readonly name: string;
  readonly declaration: string;
  readonly values: Map<Call, string>;
}

export class Parameters {
  /** The context goes first in a list, and owners go last. */
  readonly #added = new Map<FunctionDefinition, Map<Variable | "context", Added>>();

  constructor(readonly surgery: Surgery) {}

  /** What the function calls its context. `name` is for a new parameter, if a local gives it up. */
  contextIn(fn: FunctionDefinition, name?: string): string {
    const own = fn.parameters.find(({ type }) => isContextPointer(type))?.name;
    if (own) return own;
    return this.#add(
      fn,
      "context",
      "a context",
      "HPyContext *",
      () => name ?? this.surgery.local(fn, "ctx"),
      (call) => this.contextIn(call.fn),
    );
  }

  /** The handle of the object in whose struct an lvalue lies. */
  ownerOf(site: Site): string {
    const { surgery } = this;
    const owners = ownersOf(surgery.bindings, site);
    const known = owners.filter(({ kind }) => kind !== "fresh");
    const [text, another] = new Set(
      (known.length > 0 ? known : this.#adopters(site)).map((owner) => this.#textOf(owner, site.fn)),
    );
    if (text && !another) return text;
    return refuse(
      `the handle of the object that holds \`${surgery.code(site.fn, site.node)}\` is not at hand in \`${site.fn.symbol.name}\``,
    );
  }

  finish(): void {
    const { editor, model } = this.surgery;
    for (const [fn, added] of this.#added) {
      const context = added.get("context");
      const owners = [...added.values()].filter((each) => each !== context);
      const extend = (list: FunctionType["parameterList"], empty: boolean, text: (each: Added) => string): void => {
        if (!list) refuse(`\`${fn.symbol.name}\` is not declared with a plain parameter list`);
        const spaced = /[\r\n]/.test(list.first.spelling.file.text[list.first.spelling.end] ?? "") ? "," : ", ";
        if (context) editor.rename(list.first, `(${text(context)}${empty ? "" : spaced}`);
        if (owners.length > 0) editor.rename(list.last, `${owners.map((each) => `, ${text(each)}`).join("")})`);
      };
      for (const unit of model.program.units) {
        const declared = unit.items
          .flatMap((item) => (item.kind === "declaration" ? item.declarators : []))
          .filter(({ symbol }) => symbol.kind === "function" && model.program.definitionOf(symbol, unit) === fn);
        for (const { type } of [...declared, ...(unit === this.surgery.unitOf(fn) ? [fn] : [])]) {
          if (type.kind !== "function") continue;
          const empty = type.parameters.length === 0;
          extend(type.parameterList, empty, ({ declaration }) => declaration);
          const filler = empty && type.parameterList ? tokensIn(unit, type.parameterList).slice(1, -1) : [];
          for (const token of filler) editor.rename(token, "");
        }
      }
      for (const { call, caller } of model.calls.directCallsOf(fn)) {
        const first = tokensIn(this.surgery.unitOf(caller), { first: call.callee.last, last: call.last }).find(
          ({ text }) => text === "(",
        );
        extend(
          first && { first, last: call.last },
          call.arguments.length === 0,
          ({ values }) => values.get(call) ?? "",
        );
      }
    }
  }

  /** The owners of the places that a new block is linked into. */
  #adopters({ node, fn }: Site): readonly Owner[] {
    const { bindings } = this.surgery;
    const pointer = descendants(node).flatMap((inner) => (inner.kind === "name" ? [inner.symbol] : []))[0];
    return bindings.model.program
      .nodesOf(fn)
      .flatMap((store) =>
        store.kind === "assignment" && store.target.kind !== "name" && variableOf(store.value) === pointer
          ? ownersOf(bindings, { node: store.target, fn }).filter(({ kind }) => kind !== "fresh" && kind !== "unknown")
          : [],
      );
  }

  #textOf(owner: Owner, fn: FunctionDefinition): string | undefined {
    if (owner.kind === "handle") return this.surgery.code(fn, owner.node);
    if (owner.kind === "made") return owner.variable.name;
    if (owner.kind !== "parameter") return undefined;
    const { bindings } = this.surgery;
    const passed = bindings.argumentsOf(owner.variable);
    if (passed.length === 0) return undefined;
    const existing = fn.parameters.find(
      (parameter, index) =>
        isHandle(parameter.type) &&
        passed.every((site) => {
          const given = site.call.arguments[index];
          const identity = given && identityOf(bindings, given, site.fn);
          return ownersOf(bindings, site).every((each) => {
            if (each.kind === "parameter")
              return site.fn !== fn && variableOf(given)?.name === this.#textOf(each, site.fn);
            const handle = each.kind === "handle" ? each.node : each.kind === "made" ? each.variable : undefined;
            return handle && [...(identityOf(bindings, handle, site.fn) ?? [])].some((key) => identity?.has(key));
          });
        }),
    );
    if (existing) return existing.name;
    const name = (): string => this.surgery.local(fn, "owner", `h_${owner.variable.name}`);
    return this.#add(fn, owner.variable, "its object's handle", "HPy ", name, (call) => {
      const site = passed.find((each) => each.call === call.node);
      return site ? this.ownerOf(site) : refuse(`a call of \`${fn.symbol.name}\` has too few arguments`);
    });
  }

  #add(
    fn: FunctionDefinition,
    key: Variable | "context",
    what: string,
    type: string,
    nameIt: () => string,
    valueAt: (call: Site<Call>) => string,
  ): string {
    const { editor, model } = this.surgery;
    const all = this.#added.get(fn) ?? new Map<Variable | "context", Added>();
    const earlier = all.get(key);
    if (earlier) return earlier.name;
    const calls = model.calls.directCallsOf(fn);
    const mentions = model.program.units.flatMap((unit) =>
      unit.items
        .flatMap((item) => descendants(item))
        .filter(
          (node) =>
            node.kind === "name" &&
            node.symbol.kind === "function" &&
            model.program.definitionOf(node.symbol, unit) === fn,
        ),
    );
    if (mentions.length > calls.length || (fn.type.variadic && key !== "context"))
      refuse(`\`${fn.symbol.name}\` needs ${what}, but is called through a pointer, by code that cannot pass one`);
    editor.requireActive(model.program.units, [fn.symbol.name]);
    const name = nameIt();
    const added: Added = { name, declaration: type + name, values: new Map() };
    this.#added.set(fn, all.set(key, added));
    for (const { call, caller } of calls) added.values.set(call, valueAt({ node: call, fn: caller }));
    return name;
  }
}
