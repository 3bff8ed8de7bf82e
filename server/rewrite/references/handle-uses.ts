// Rewrites each use of a stored handle as a store to, or a load from, a field or a global.
import {
  type Call,
  childrenOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type Node,
  type Statement,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import {
  apiCalled,
  isEmptyValue,
  isHandle,
  isMember,
  Origins,
  type Place,
  receiverOf,
  type Site,
  variableOf,
} from "../../flow";
import { append } from "../../model";
import { refuse } from "../refusal";
import { localsIn, removeStatements } from "../syntax";
import { declarationsOf, retype } from "./declarations";
import { guardedLoad, plainLoad, storeOpening, wholeStatement } from "./field-operations";
import { zeroFirst } from "./field-stores";
import { fallsThrough, type Surgery } from "./surgery";

export class Conversion {
  readonly #dead = new Map<FunctionDefinition, Statement[]>();
  readonly #zeroed = new Set<Call>();
  /** The nodes that another use's edit has dealt with. */
  readonly #done = new Set<Node>();
  readonly #inDestroy: ReadonlySet<FunctionDefinition>;

  constructor(
    readonly surgery: Surgery,
    readonly holders: readonly Place[],
    readonly home: "global" | "instance",
  ) {
    const { model } = surgery;
    this.#inDestroy = new Set(model.slotFunctions("tp_destroy").map(({ definition }) => definition));
  }

  run(): void {
    const { bindings, editor, model } = this.surgery;
    for (const holder of this.holders) {
      if (isMember(holder) && bindings.valuesOf(holder).some((value) => bindings.parentOf(value)?.kind === "list"))
        refuse(`an initialiser list sets \`${holder.name}\``);
    }
    const slots = this.holders.flatMap((holder) => bindings.usesOf(holder)).flatMap((use) => this.#slotAt(use) ?? []);
    for (const slot of slots) {
      if (
        Origins.of(model)
          .storageOf(slot)
          .some(({ kind }) => kind === "stack")
      )
        refuse(`\`${textOf(slot.node)}\` is also used in a struct on the stack`);
    }
    const isClose = (slot: Site): boolean => apiCalled(bindings.parentOf(slot)) === "HPy_Close";
    for (const slot of slots.filter(isClose)) this.#close(slot);
    for (const slot of slots) if (!isClose(slot) && !this.#done.has(slot.node)) this.#convert(slot);
    for (const [fn, statements] of this.#dead) removeStatements(editor, fn, statements);
  }

  /** The handle that a mention of the holder leads to. Undefined where an array is only allocated, tested or freed. */
  #slotAt({ node, fn }: Site): Site | undefined {
    const { bindings } = this.surgery;
    if (isHandle(node.type)) return { node, fn };
    const user = bindings.userOf({ node, fn });
    if (user?.kind === "subscript" || user?.kind === "dereference") return this.#slotAt({ node: user, fn });
    const isLent = user?.kind === "call" && !/(free|realloc|memset)$/i.test(apiCalled(user));
    if (isLent || user?.kind === "declaration" || (user?.kind === "binary" && user.type.kind === "pointer"))
      refuse(`\`${textOf(user)}\` needs an array of handles`);
    if (user?.kind === "assignment" && user.target === node) this.#retypeAllocation({ node: user.value, fn });
    return undefined;
  }

  /** The casts and temporaries by which a block becomes the array. */
  #retypeAllocation({ node, fn }: Site): void {
    const { bindings, editor, model } = this.surgery;
    const temporary = variableOf(node);
    if (temporary && !this.#done.has(node) && temporary.type.kind === "pointer" && isHandle(temporary.type.target)) {
      if (bindings.usesOf(temporary).some((use) => bindings.parentOf(use)?.kind === "subscript"))
        refuse(`the handles are also reached through \`${temporary.name}\``);
      for (const declared of declarationsOf(model, temporary)) retype(editor, declared, [temporary], "HPy", "HPyField");
    }
    const values = [node, ...(temporary ? bindings.valuesOf(temporary).map((value) => value.node) : [])];
    for (const inner of values.flatMap((value) => descendants(value))) {
      const written =
        inner.kind === "cast" ? inner.typeName : inner.kind === "sizeof" && !inner.operand && inner.measured;
      if (written && written.first.text === "HPy" && this.surgery.code(fn, written))
        editor.rename(written.first, "HPyField");
    }
  }

  #convert(slot: Site): void {
    const { surgery } = this;
    const { node, fn } = slot;
    const user = surgery.bindings.parentOf(slot);
    const api = apiCalled(user);
    if (user?.kind === "assignment" && user.target === node) this.#store(slot, user.value, user);
    else if (user?.kind === "address") this.#parsedInto(slot, user);
    else if (user?.kind === "call" && api === "HPy_IsNull") {
      // HPy has no test for a global, but this macro only looks at the bits.
      if (this.home === "instance") surgery.rewrap(fn, user, node, "HPyField_IsNull(", ")");
    } else if (user?.kind === "call" && api === "HPy_Dup") this.#loadInPlace(slot, user);
    else if (this.#isPopped(slot, user)) this.#moveOut(slot);
    else if (user?.kind === "return" && surgery.model.calls.directCallsOf(fn).length === 0)
      this.#loadInPlace(slot, node);
    else if (user?.kind === "call" || (user?.kind === "list" && user.type.kind === "array")) this.#lend(slot, user);
    else {
      const local = receiverOf(surgery.bindings, slot);
      if (!local) refuse(`it is not plain who owns the handle in \`${textOf(user ?? node)}\``);
      this.#loadInPlace(slot, node);
      if (this.#releasesOf(local, slot).length === 0)
        this.#closeAfterLastUse(local, slot, user?.kind === "declaration");
      else if (!this.#isOverwritten(slot))
        refuse(`\`${local.name}\` releases the handle that \`${textOf(node)}\` still holds`);
    }
  }

  /** Whether the code takes over the handle of an element or a node that it removes. */
  #isPopped(slot: Site, user: Node | undefined): boolean {
    const { bindings, model } = this.surgery;
    const local = receiverOf(bindings, slot);
    if (this.home !== "instance" || !(user?.kind === "return" || (local && this.#releasesOf(local, slot).length > 0)))
      return false;
    const removes = (node: Node): boolean =>
      slot.node.kind === "subscript"
        ? (node.kind === "increment" && node.step < 0) || (node.kind === "assignment" && node.operator === "-")
        : /free$/i.test(apiCalled(node)) &&
          Origins.of(model)
            .storageOf(slot)
            .some(({ kind }) => kind === "heap");
    return model.program
      .nodesOf(slot.fn)
      .some((node) => removes(node) && bindings.parentOf({ node, fn: slot.fn })?.kind !== "for");
  }

  #moveOut(slot: Site): void {
    const { surgery } = this;
    const { node, fn } = slot;
    const [field, handle] = [surgery.local(fn, "field"), surgery.local(fn, "taken")];
    const operands = `${surgery.parameters.contextIn(fn)}, ${surgery.parameters.ownerOf(slot)}`;
    surgery.before(fn, surgery.statementAround(slot), [
      `HPyField *${field} = &${surgery.code(fn, node)};`,
      `HPy ${handle} = HPyField_IsNull(*${field}) ? HPy_NULL : HPyField_Load(${operands}, *${field});`,
      `HPyField_Store(${operands}, ${field}, HPy_NULL);`,
    ]);
    surgery.replace(fn, node, handle);
  }

  #isOverwritten({ node, fn }: Site): boolean {
    return this.surgery.model.program
      .nodesOf(fn)
      .some(
        (other) =>
          other.kind === "assignment" &&
          textOf(other.target) === textOf(node) &&
          this.surgery.bindings.precedes(fn, node, other),
      );
  }

  #opening(slot: Site): string {
    const { surgery } = this;
    if (this.home === "instance") return storeOpening(surgery, slot);
    return `HPyGlobal_Store(${surgery.parameters.contextIn(slot.fn)}, &${surgery.code(slot.fn, slot.node)}, `;
  }

  #closing(fn: FunctionDefinition, name: string): string {
    return `HPy_Close(${this.surgery.parameters.contextIn(fn)}, ${name});`;
  }

  /** A store releases the old value, and traverse the last. */
  #close(slot: Site): void {
    const { surgery } = this;
    const { bindings } = surgery;
    const { node, fn } = slot;
    const call = bindings.parentOf(slot) as Call;
    const statement = wholeStatement(surgery, { node: call, fn });
    const [parent, grandparent] = bindings.ancestorsOf({ node: statement, fn });
    const outer = parent?.kind === "block" && parent.statements.length === 1 ? grandparent : parent;
    const tested =
      outer?.kind === "if" &&
      !outer.whenFalse &&
      textOf(outer.condition).replace(/\s/g, "") === `!HPy_IsNull(${textOf(node)})`;
    const whole = outer?.kind === "if" && tested ? outer : statement;
    const block = bindings.parentOf({ node: whole, fn });
    const next = block?.kind === "block" ? block.statements[block.statements.indexOf(whole) + 1] : undefined;
    const store = next?.kind === "expression" && next.expression.kind === "assignment" ? next.expression : undefined;
    if (this.#inDestroy.has(fn) || (store && textOf(store.target) === textOf(node))) {
      append(this.#dead, fn, whole);
      for (const inner of descendants(whole)) this.#done.add(inner);
    } else surgery.replace(fn, call, `${this.#opening(slot)}HPy_NULL)`);
  }

  #store(slot: Site, value: Expression, assignment: Expression): void {
    const { surgery } = this;
    const { fn } = slot;
    const statement = wholeStatement(surgery, { node: assignment, fn });
    if (this.#inDestroy.has(fn)) {
      append(this.#dead, fn, statement);
      return;
    }
    for (const storage of Origins.of(surgery.model).storageOf(slot)) {
      const allocation = storage.kind === "heap" ? storage.calls[0] : storage.kind === "instance" && storage.made;
      if (!allocation || /calloc$/i.test(apiCalled(allocation.node)) || this.#zeroed.has(allocation.node)) continue;
      if (/malloc$/i.test(apiCalled(allocation.node))) this.#zeroed.add(allocation.node);
      zeroFirst(surgery, allocation, slot, { node: assignment, fn });
    }
    const copied = value.kind === "call" && apiCalled(value) === "HPy_Dup" ? value.arguments[1] : undefined;
    const local = variableOf(value);
    const isHeld = (node: Expression): boolean =>
      this.holders.some((holder) => holder === surgery.bindings.placeOf(node));
    if (copied) {
      if (isHeld(copied)) {
        this.#done.add(copied);
        this.#lend({ node: copied, fn }, undefined);
      }
      surgery.rewrap(fn, assignment, copied, this.#opening(slot), ")");
    } else if (local || !this.#isOwned({ node: value, fn })) {
      if (isHeld(value)) {
        this.#done.add(value);
        this.#lend({ node: value, fn }, undefined);
      }
      surgery.rewrap(fn, assignment, value, this.#opening(slot), ")");
      if (!local || !this.#isOwned({ node: value, fn })) return;
      const releases = this.#releasesOf(local, slot);
      if (releases.length === 0) this.#closeAfterLastUse(local, slot, false);
    } else {
      const handle = surgery.local(fn, `new_${surgery.bindings.placeOf(slot.node)?.name}`);
      surgery.rewrap(fn, assignment, value, `HPy ${handle} = `, "");
      surgery.after(fn, statement, [`${this.#opening(slot)}${handle});`, this.#closing(fn, handle)]);
    }
  }

  /** Whether the code has to close this handle. */
  #isOwned({ node, fn }: Site<Initializer>, seen: Set<Variable> = new Set()): boolean {
    if (node.kind === "list") return false;
    const inner = withoutCasts(node);
    if (inner.kind === "call") return true;
    const local = variableOf(inner);
    if (local && (local.storage === "static" || seen.has(local))) return false;
    const { bindings } = this.surgery;
    const arms = inner.kind === "conditional" ? [inner.whenTrue ?? inner.condition, inner.whenFalse] : [];
    // What a caller passes in a variable stays the caller's to close.
    const passed = local ? bindings.argumentsOf(local).filter((site) => !this.#isClosedByCaller(site)) : [];
    const sources = local ? [...bindings.valuesOf(local), ...passed] : arms.map((arm) => ({ node: arm, fn }));
    const answers = new Set(
      sources
        .filter((source) => !isEmptyValue(source.node))
        .map((source) => this.#isOwned(source, local ? new Set([...seen, local]) : seen)),
    );
    if (answers.size > 1) refuse(`\`${textOf(node)}\` is owned on some paths and borrowed on others`);
    return answers.has(true);
  }

  #isClosedByCaller(argument: Site): boolean {
    const local = variableOf(argument.node);
    return local !== undefined && this.#releasesOf(local, argument).length > 0;
  }

  /** The later closes and returns of a local. */
  #releasesOf(local: Variable, { node, fn }: Site): readonly Site[] {
    const { bindings } = this.surgery;
    return bindings.usesOf(local).filter((use) => {
      const user = bindings.parentOf(use);
      return (user?.kind === "return" || apiCalled(user) === "HPy_Close") && bindings.precedes(fn, node, use.node);
    });
  }

  #closeAfterLastUse(local: Variable, site: Site, declared: boolean): void {
    const { surgery } = this;
    const { fn, node } = site;
    const first = surgery.statementAround(site);
    const later = surgery.bindings.usesOf(local).filter((use) => surgery.bindings.precedes(fn, node, use.node));
    const region = surgery.regionOf(fn, [first, ...later.map((use) => surgery.statementAround(use))]);
    if (region.statements[0] !== first && !declared) refuse(`it is not plain where \`${local.name}\` can be closed`);
    surgery.bracket(region, [], this.#closing(fn, local.name), (value) => localsIn(value).has(local));
  }

  /** `HPyArg_Parse(…, &self->x)` parses into a local, which is stored once the call has succeeded. */
  #parsedInto(slot: Site, address: Expression): void {
    const { surgery } = this;
    const { fn, node } = slot;
    const statement = surgery.statementAround(slot);
    const parses = /^HPyArg_Parse/.test(apiCalled(surgery.bindings.parentOf({ node: address, fn })));
    if (!parses || statement.kind !== "if" || statement.whenFalse)
      refuse(`the address of \`${textOf(node)}\` is taken`);
    const handle = surgery.local(fn, `new_${surgery.bindings.placeOf(node)?.name}`);
    surgery.before(fn, statement, [`HPy ${handle} = HPy_NULL;`]);
    surgery.replace(fn, node, handle);
    surgery.after(fn, statement, [`if (!HPy_IsNull(${handle}))`, `\t${this.#opening(slot)}${handle});`]);
  }

  /** An expression for a new handle. An empty holder gives `None` to code that would crash on a null handle. */
  #load(slot: Site, nullable: boolean): string {
    const { surgery } = this;
    const { node, fn } = slot;
    const context = surgery.parameters.contextIn(fn);
    const text = surgery.code(fn, node);
    const empty = nullable ? "HPy_NULL" : `HPy_Dup(${context}, ${context}->h_None)`;
    const checked = this.#isKnownSet(slot);
    if (this.home === "instance") return checked ? plainLoad(surgery, slot) : guardedLoad(surgery, slot, empty);
    const load = `HPyGlobal_Load(${context}, ${text})`;
    return checked ? load : `HPy_IsNull(${text}) ? ${empty} : ${load}`;
  }

  /** Whether a test that the user wrote has already ruled out an empty holder. */
  #isKnownSet({ node, fn }: Site): boolean {
    const { bindings } = this.surgery;
    const test = `HPy_IsNull(${textOf(node)})`;
    const statement = this.surgery.statementAround({ node, fn });
    const line = [statement, ...bindings.ancestorsOf({ node: statement, fn })];
    return line.some((outer, index) => {
      const inner = line[index - 1];
      if (outer.kind === "if") return inner === outer.whenTrue && textOf(outer.condition) === `!${test}`;
      const earlier =
        outer.kind === "block" ? outer.statements.slice(0, Math.max(0, childrenOf(outer).indexOf(inner ?? outer))) : [];
      return earlier.some(
        (each) => each.kind === "if" && textOf(each.condition) === test && !fallsThrough(each.whenTrue),
      );
    });
  }

  #loadInPlace(slot: Site, replaced: Expression): void {
    const { surgery } = this;
    const user = surgery.bindings.parentOf({ node: replaced, fn: slot.fn });
    const load = this.#load(slot, user?.kind === "declaration" || user?.kind === "assignment");
    const bare = !load.includes("?") || user?.kind !== "conditional";
    surgery.replace(slot.fn, replaced, bare ? load : `(${load})`);
  }

  /** Loads a handle for the length of one statement. */
  #lend(slot: Site, user: Node | undefined): void {
    const { surgery } = this;
    const { bindings } = surgery;
    const { node, fn } = slot;
    const statement = surgery.statementAround(slot);
    const above = bindings.ancestorsOf(slot);
    const between = above.slice(0, above.indexOf(statement) + 1);
    const conditional = between.some(({ kind }) => ["logical", "conditional", "for", "while", "do"].includes(kind));
    if (conditional && descendants(node).some(({ kind }) => kind === "subscript"))
      refuse(`\`${textOf(node)}\` cannot be loaded ahead of the condition that it stands in`);
    const handle = surgery.local(fn, bindings.placeOf(node)?.name ?? "value", `h_${bindings.placeOf(node)?.name}`);
    surgery.replace(fn, node, handle);
    // An array of arguments is used by later statements.
    const array = user?.kind === "list" ? receiverOf(bindings, { node: user, fn }) : undefined;
    const uses = (array ? bindings.usesOf(array) : []).map((use) => surgery.statementAround(use));
    const nullable = user === undefined || (user.kind === "call" && apiCalled(user) === "");
    const opening = [`HPy ${handle} = ${this.#load(slot, nullable)};`];
    const needsHandle = (value: Node): boolean =>
      descendants(value).includes(node) || (array !== undefined && localsIn(value).has(array));
    surgery.bracket(surgery.regionOf(fn, [statement, ...uses]), opening, this.#closing(fn, handle), needsHandle);
  }
}
