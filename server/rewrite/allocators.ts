// Moves blocks from Python's allocators to the raw ones. Pointers that may be copies of each other form one class
// (Steensgaard's analysis, with one node for each member), and every allocation and free of a class changes together.
import { apiFacts } from "../../runtime/api";
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  isArithmetic,
  macrosOf,
  type Name,
  type Node,
  pointee,
  textOf,
  type Variable,
} from "../../runtime/c";
import type { Callee, Model } from "../model";
import type { Editor } from "./editor";
import { refuse } from "./refusal";
import { parentsIn, requireParsed } from "./syntax";
import { writtenName } from "./usage";

const RAW_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^Py(Mem|Object)_Malloc$/i, "PyMem_RawMalloc"],
  [/^Py(Mem|Object)_Calloc$/i, "PyMem_RawCalloc"],
  [/^Py(Mem|Object)_Realloc$/i, "PyMem_RawRealloc"],
  [/^Py(Mem|Object)_(Free|Del)$/i, "PyMem_RawFree"],
];

/** These return a pointer into their first argument. */
const RETURNS_ARGUMENT = /^(mem(cpy|move|set|chr)|str(n?cpy|n?cat|r?chr|str))$/;
/** These keep a pointer, and may free it where it cannot be seen. */
const KEEPS_POINTER = /^H?Py(Capsule_|Long_FromVoidPtr)/;

interface AllocatorUse {
  readonly named: Name;
  readonly fn: FunctionDefinition;
}

class PointerClass {
  #parent: PointerClass = this;
  #target: PointerClass | undefined;
  readonly uses: AllocatorUse[] = [];
  readonly names: string[] = [];
  /** Why the class cannot be converted. */
  readonly obstacles: string[] = [];

  get root(): PointerClass {
    while (this.#parent.#parent !== this.#parent) this.#parent = this.#parent.#parent;
    return this.#parent;
  }

  /** The class of the pointers that these point to. */
  get target(): PointerClass {
    const { root } = this;
    root.#target ??= new PointerClass();
    return root.#target.root;
  }

  unite(other: PointerClass): PointerClass {
    const [kept, merged] = [this.root, other.root];
    if (kept === merged) return kept;
    merged.#parent = kept;
    kept.uses.push(...merged.uses);
    kept.names.push(...merged.names);
    kept.obstacles.push(...merged.obstacles);
    if (kept.#target && merged.#target) kept.#target.unite(merged.#target);
    kept.#target ??= merged.#target;
    return kept.root;
  }
}

class PointerClasses {
  readonly #classes = new Map<unknown, PointerClass>();
  readonly #parents = new Map<FunctionDefinition, ReadonlyMap<Node, Node>>();
  /** The class of the block that each call of an allocator handles. */
  readonly blocks = new Map<Call, PointerClass>();

  constructor(readonly model: Model) {
    for (const fn of model.program.functions) {
      for (const node of model.program.nodesOf(fn)) {
        if (node.kind === "assignment" && node.type.kind === "pointer")
          this.#of(node.target).unite(this.#of(node.value));
        else if (node.kind === "return" && node.value?.type.kind === "pointer")
          this.#named(fn).unite(this.#of(node.value));
        else if (node.kind === "call") for (const callee of this.#callees(node, fn)) this.#call(node, callee, fn);
        else if (node.kind === "declaration") {
          for (const { symbol, initializer } of node.declarators)
            if (initializer) this.#initialise(this.#named(symbol), initializer);
        }
      }
    }
  }

  #callees(call: Call, caller: FunctionDefinition): readonly (Callee | undefined)[] {
    const callees = this.model.calls.calleesAt({ call, caller });
    return callees.length > 0 ? callees : [undefined];
  }

  #named(key: unknown, name?: string): PointerClass {
    const found = this.#classes.get(key) ?? new PointerClass();
    this.#classes.set(key, found);
    if (name && !found.root.names.includes(name)) found.root.names.push(name);
    return found.root;
  }

  #initialise(place: PointerClass, value: Initializer): void {
    if (value.kind !== "list") {
      place.unite(this.#of(value));
      return;
    }
    for (const { member, value: inner } of value.entries) {
      this.#initialise(member ? this.#named(this.model.program.member(member)) : place.target, inner);
    }
  }

  #of(node: Expression): PointerClass {
    const { program } = this.model;
    switch (node.kind) {
      case "name":
        if (node.symbol.kind !== "variable") break;
        return this.#named(
          program.variable(node.symbol),
          node.symbol.linkage === "none" ? undefined : node.symbol.name,
        );
      case "member": {
        const member = node.path.at(-1);
        // The members of a union are one place.
        const key = member && (member.owner.keyword === "union" ? member.owner.members?.[0] : member);
        return this.#named(key ? program.member(key) : `.${node.name}`, node.name);
      }
      case "subscript":
        return this.#of(node.array).target;
      case "dereference":
        return this.#of(node.operand).target;
      case "address": {
        const pointer = new PointerClass();
        pointer.target.unite(this.#of(node.operand));
        return pointer;
      }
      case "cast":
      case "increment":
        return this.#of(node.operand);
      case "binary":
        if (node.type.kind !== "pointer") break;
        return this.#of(node.left.type.kind === "integer" ? node.right : node.left);
      case "comma":
        return this.#of(node.right);
      case "assignment":
        return this.#of(node.value);
      case "conditional":
        return this.#of(node.whenTrue ?? node.condition).unite(this.#of(node.whenFalse));
      case "statement-expression": {
        const last = node.block.statements.at(-1);
        if (last?.kind === "expression") return this.#of(last.expression);
        break;
      }
      case "call":
        return this.#named(node);
    }
    return new PointerClass();
  }

  /** Whether a helper neither keeps nor frees a pointer, so that its callers' blocks stay apart. */
  #onlyLooksAt(fn: FunctionDefinition, parameter: Variable): boolean {
    const target = pointee(parameter.type);
    if (!target || !isArithmetic(target)) return false;
    const parents = this.#parents.get(fn) ?? parentsIn(fn);
    this.#parents.set(fn, parents);
    return this.model.program.nodesOf(fn).every((node) => {
      if (node.kind !== "name" || node.symbol !== parameter) return true;
      const user = parents.get(node);
      if (user?.kind === "subscript" || user?.kind === "dereference") return parents.get(user)?.kind !== "address";
      if (user?.kind !== "call") return user?.kind === "if" || user?.kind === "unary" || user?.kind === "logical";
      const { origin, name = "" } = calleeOf(user) ?? {};
      const returned = RETURNS_ARGUMENT.test(name) && user.arguments[0] === node;
      return origin === "builtin" && !returned && !KEEPS_POINTER.test(name) && !apiFacts(name)?.allocator;
    });
  }

  #call(call: Call, callee: Callee | undefined, fn: FunctionDefinition): void {
    const result = this.#named(call);
    const pointers = call.arguments.map((argument) =>
      argument.type.kind === "integer" ? new PointerClass() : this.#of(argument),
    );
    if (callee?.definition) {
      result.unite(this.#named(callee.definition));
      for (const [index, parameter] of callee.definition.parameters.entries()) {
        if (!this.#onlyLooksAt(callee.definition, parameter)) pointers[index]?.unite(this.#named(parameter));
      }
      return;
    }
    const name = callee?.symbol.name ?? textOf(call.callee);
    const builtin = callee?.symbol.origin === "builtin" || callee?.symbol.origin === "compiler";
    const allocator = builtin ? apiFacts(name)?.allocator : undefined;
    const [first] = pointers;
    if (allocator && callee?.named) {
      if (first && allocator.role !== "allocate") result.unite(name === "PyMem_Resize" ? first.target : first);
      // One spelling, in a macro or behind a pointer, can only change for all of its calls.
      const { file, start } = writtenName(callee.named).spelling;
      const isPythons = allocator.family === "PyMem" || allocator.family === "PyObject";
      const block = isPythons ? result.unite(this.#named(`${start}:${file.path}`)) : result.root;
      if (isPythons) block.uses.push({ named: callee.named, fn });
      this.blocks.set(call, block);
      return;
    }
    if (builtin && RETURNS_ARGUMENT.test(name) && first) result.unite(first);
    else result.root.obstacles.push(`the block may come from \`${name}\``);
    for (const [index, pointer] of pointers.entries()) {
      if (call.arguments[index]?.kind === "address")
        pointer.target.obstacles.push(`\`${name}\` may allocate the block`);
      const parameter = callee?.symbol.type.parameters[index]?.type;
      const readsOnly = parameter?.kind === "pointer" && parameter.target.isConst;
      if (builtin ? KEEPS_POINTER.test(name) : !readsOnly)
        pointer.root.obstacles.push(`\`${name}\` is given the block, and may free it`);
    }
  }
}

/** Changes the calls to `PyMem_Raw*`, with every other allocation and free of the same blocks. */
export function useRawAllocator(editor: Editor, model: Model, calls: readonly Call[]): void {
  const { program } = model;
  const classes = new PointerClasses(model);
  const converted = new Set<PointerClass>();
  for (const call of calls) {
    const block = classes.blocks.get(call)?.root ?? refuse(`what \`${textOf(call.callee)}\` calls is not known`);
    if (converted.has(block)) continue;
    converted.add(block);
    if (block.obstacles[0]) refuse(block.obstacles[0]);
    if (block.uses.every(({ named }) => apiFacts(named.symbol.name)?.allocator?.role === "free")) {
      refuse(`the allocation that \`${textOf(call)}\` matches was not found`);
    }
    const units = [...new Set(block.uses.map(({ fn }) => program.unitOf(fn)))];
    requireParsed(units.flatMap((unit) => unit.functions));
    editor.requireActive(units, block.names);
    if (!units.every((unit) => unit.lookup("PyMem_RawFree"))) refuse("this build's API has no `PyMem_RawFree`");
    for (const use of block.uses) convert(editor, use);
  }
}

function convert(editor: Editor, { named, fn }: AllocatorUse): void {
  const token = writtenName(named);
  const raw = RAW_NAMES.find(([pattern]) => pattern.test(token.text))?.[1];
  if (raw) {
    editor.rename(token, raw);
    return;
  }
  const use = macrosOf(named.first).find(({ first }) => first === token);
  const [, type, count] = (use && /^PyMem_New\s*\(([^,]+),(.+)\)$/is.exec(textOf(use))) || [];
  if (!use || !type || !count || token.expansion)
    refuse(`\`${token.text}\` in \`${fn.symbol.name}\` has no raw counterpart`);
  // Calloc checks the multiplication for overflow, as `PyMem_New` does.
  const element = type.trim();
  const text = `(${element}${element.endsWith("*") ? "" : " "}*)PyMem_RawCalloc(${count.trim()}, sizeof(${element}))`;
  editor.replaceSpan({ ...token.spelling, end: use.last.spelling.end }, text);
}
