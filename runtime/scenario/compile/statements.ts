import { type Block, type Expression, type Handler, type Statements, textLiteral, type WithItem } from "../syntax/ast";
import { PythonSyntaxError } from "../syntax/error";
import type { CodeBuilder, Enclosure } from "./builder";
import type { Label } from "./code";
import { emitBranch, emitStore, emitValues, folded } from "./expressions";
import { emitAnnotation, emitClass, emitFunction } from "./functions";
import { emitMatch } from "./match";

export function emitBlock(code: CodeBuilder, block: Block): void {
  for (const node of block) {
    code.at(node, () => {
      code.emit("tick");
      emitKind(code, node.kind, node);
    });
  }
}

function emitKind<K extends keyof Statements>(code: CodeBuilder, kind: K, node: Statements[K]): void {
  EMITTERS[kind](code, node);
}

/** For a construct that keeps one value on the stack, which `remove` takes off. */
function holding(code: CodeBuilder, remove: () => void): Enclosure {
  return {
    leave(keepTop) {
      if (keepTop) code.emit("swap", 2);
      remove();
    },
  };
}

/** Leaves every enclosure above the first `keep`. Each is out of force while its own exit is emitted. */
function emitLeaving(code: CodeBuilder, keep: number, keepTop: boolean): void {
  const left = [];
  while (code.enclosures.length > keep) {
    const [enclosure] = code.enclosures.splice(-1);
    enclosure?.leave(keepTop);
    if (enclosure) left.unshift(enclosure);
  }
  code.enclosures.push(...left);
}

function emitLoopExit(code: CodeBuilder, node: Statements["break" | "continue"]): void {
  const depth = code.enclosures.findLastIndex((enclosure) => enclosure.loop);
  const loop = code.enclosures[depth]?.loop;
  const breaks = node.kind === "break";
  if (!loop) throw new PythonSyntaxError(breaks ? "'break' outside loop" : "'continue' not properly in loop", node);
  emitLeaving(code, breaks ? depth : depth + 1, false);
  code.emit("jump", breaks ? loop.end : loop.next);
}

export function emitAsyncAdvance(code: CodeBuilder, exhausted: Label): void {
  const [handler, mismatch, received] = [code.label(), code.label(), code.label()];
  code.emit("beginTry", { handler, drop: 0 });
  code.emit("advanceAsync");
  code.await("__anext__");
  code.emit("endTry");
  code.emit("jump", received);
  code.place(handler);
  code.emit("loadBuiltin", "StopAsyncIteration");
  code.emit("matchException", mismatch);
  code.emit("endHandler");
  code.emit("pop");
  code.emit("jump", exhausted);
  code.place(mismatch);
  code.emit("reraise");
  code.place(received);
}

function emitLoop(code: CodeBuilder, node: Statements["for" | "while"]): void {
  if (node.kind === "for") {
    emitValues(code, node.iterable);
    code.emit(node.async ? "iterateAsync" : "iterate");
  }
  const [next, exhausted, end] = [code.place(), code.label(), code.label()];
  if (node.kind === "for") {
    if (node.async) emitAsyncAdvance(code, exhausted);
    else code.emit("advance", exhausted);
    emitStore(code, node.target);
  } else emitBranch(code, node.test, false, exhausted);
  const { leave } = node.kind === "for" ? holding(code, () => code.emit("pop")) : { leave: () => {} };
  code.within({ leave, loop: { next, end } }, () => emitBlock(code, node.body));
  code.emit("jump", next);
  code.place(exhausted);
  emitBlock(code, node.otherwise);
  code.place(end);
}

/** Emits `body` under a handler, and `after` on every way out of it but an exception. Returns the handler's label. */
function emitGuarded(code: CodeBuilder, body: () => void, after: Enclosure["leave"], drop: number = 0): Label {
  const handler = code.label();
  const leave = (keepTop: boolean): void => {
    code.emit("endTry");
    after(keepTop);
  };
  code.emit("beginTry", { handler, drop });
  code.within({ leave }, body);
  leave(false);
  return handler;
}

function handling(code: CodeBuilder): Enclosure {
  return holding(code, () => code.emit("endHandler"));
}

function emitTry(code: CodeBuilder, node: Statements["try"]): void {
  if (node.finally.length === 0) {
    emitExcept(code, node);
    return;
  }
  const end = code.label();
  const last = (): void => emitBlock(code, node.finally);
  const returning = holding(code, () => code.emit("pop"));
  const handler = emitGuarded(
    code,
    () => (node.handlers.length > 0 ? emitExcept(code, node) : emitBlock(code, node.body)),
    (keepTop) => (keepTop ? code.within(returning, last) : last()),
  );
  code.emit("jump", end);
  code.place(handler);
  code.within(handling(code), last);
  code.emit("reraise");
  code.place(end);
}

function emitExcept(code: CodeBuilder, node: Statements["try"]): void {
  const end = code.label();
  const handler = emitGuarded(
    code,
    () => emitBlock(code, node.body),
    () => {},
  );
  emitBlock(code, node.otherwise);
  code.emit("jump", end);
  code.place(handler);
  if (node.grouped) {
    code.emit("buildList", 0);
    code.emit("buildList", 0);
    code.emit("copy", 3);
  }
  for (const clause of node.handlers)
    code.at(clause, () => (node.grouped ? emitGroupHandler : emitHandler)(code, clause, end));
  code.emit(node.grouped ? "endGroup" : "reraise");
  code.place(end);
}

function emitUnbinding(code: CodeBuilder, name: string): void {
  code.none();
  code.access("store", name);
  code.access("delete", name);
}

function emitGroupHandler(code: CodeBuilder, clause: Handler): void {
  const { type, name, body } = clause;
  const [handled, next] = [code.label(), code.label()];
  emitValues(code, type);
  code.emit("matchGroup", next);
  if (name !== undefined) {
    code.emit("copy", 1);
    code.access("store", name);
  }
  const leave = (): never => {
    throw new PythonSyntaxError("'break', 'continue' and 'return' cannot appear in an except* block", clause);
  };
  const failed = emitGuarded(
    code,
    () => code.within({ leave }, () => emitBlock(code, body)),
    () => code.emit("endHandler"),
  );
  code.emit("jump", handled);
  code.place(failed);
  code.emit("setAside");
  code.place(handled);
  if (name !== undefined) emitUnbinding(code, name);
  code.place(next);
}

function emitHandler(code: CodeBuilder, { type, name, body }: Handler, end: Label): void {
  const mismatch = code.label();
  if (type) {
    emitValues(code, type);
    code.emit("matchException", mismatch);
  }
  if (name === undefined) {
    code.within(handling(code), () => emitBlock(code, body));
    code.emit("endHandler");
    code.emit("jump", end);
  } else {
    code.emit("copy", 1);
    code.access("store", name);
    const failed = emitGuarded(
      code,
      () => emitBlock(code, body),
      (keepTop) => {
        handling(code).leave(keepTop);
        emitUnbinding(code, name);
      },
    );
    code.emit("jump", end);
    code.place(failed);
    emitUnbinding(code, name);
    code.emit("reraise");
  }
  code.place(mismatch);
}

function emitWith(code: CodeBuilder, [item, ...inner]: readonly WithItem[], body: Block, async: boolean): void {
  if (!item) {
    emitBlock(code, body);
    return;
  }
  const [suppressed, end] = [code.label(), code.label()];
  const header = { start: item.manager.start, end: item.manager.end };
  emitValues(code, item.manager);
  code.emit("enterWith", { async });
  if (async) code.await("__aenter__");
  const exit = holding(code, () =>
    code.at(header, () => {
      for (let count = 0; count < 3; count++) code.none();
      code.emit("call", { count: 3, keywords: [] });
      if (async) code.await("__aexit__");
      code.emit("pop");
    }),
  );
  const emitBody = (): void => {
    if (item.target) emitStore(code, item.target);
    else code.emit("pop");
    emitWith(code, inner, body, async);
  };
  const handler = emitGuarded(code, emitBody, exit.leave, 1);
  code.emit("jump", end);
  code.place(handler);
  code.emit("exitWith");
  if (async) code.await("__aexit__");
  code.emit("branch", { when: true, to: suppressed });
  code.emit("reraise");
  code.place(suppressed);
  code.emit("endHandler");
  code.emit("pop");
  code.place(end);
}

function emitAugmented(code: CodeBuilder, { target, operator, value }: Statements["augmented"]): void {
  const operate = (): void => {
    emitValues(code, value);
    code.emit("inPlace", operator);
  };
  if (target.kind === "attribute") {
    emitValues(code, target.value);
    code.emit("copy", 1);
    code.emit("loadAttribute", code.scope.mangle(target.name));
    operate();
    code.emit("swap", 2);
    code.emit("storeAttribute", code.scope.mangle(target.name));
  } else if (target.kind === "subscript") {
    emitValues(code, target.value, target.index);
    code.emit("copy", 2);
    code.emit("copy", 2);
    code.emit("loadItem");
    operate();
    code.emit("swap", 3);
    code.emit("swap", 2);
    code.emit("storeItem");
  } else {
    emitValues(code, target);
    operate();
    emitStore(code, target);
  }
}

/** CPython compiles `a, b = x, y` in a function to stores from right to left, which shows in the order of releases. */
function emitParallelAssignment(code: CodeBuilder, target: Expression | undefined, value: Expression): boolean {
  if (target?.kind !== "tuple" || value.kind !== "tuple" || value.items.some((item) => item.kind === "starred"))
    return false;
  const names = new Set(target.items.map((item) => (item.kind === "name" ? code.scope.mangle(item.name) : "")));
  const locals = [...names].every((name) => code.scope.storageOf(name) === "local");
  const { length } = value.items;
  if (!locals || length > 3 || names.size !== length || target.items.length !== length || folded(value)) return false;
  emitValues(code, ...value.items);
  for (const name of names) code.variable(name);
  for (const item of target.items.toReversed()) emitStore(code, item);
  return true;
}

function emitAssignment(code: CodeBuilder, targets: readonly Expression[], value: Expression): void {
  if (targets.length === 1 && emitParallelAssignment(code, targets[0], value)) return;
  emitValues(code, value);
  for (const target of targets) {
    if (target !== targets.at(-1)) code.emit("copy", 1);
    emitStore(code, target);
  }
}

const EMITTERS: { readonly [K in keyof Statements]: (code: CodeBuilder, node: Statements[K]) => void } = {
  pass: () => {},
  declare: () => {},
  unmodelled: (code, node) => code.emit("unsupported", node.feature),
  assign: (code, node) => emitAssignment(code, node.targets, node.value),
  augmented: emitAugmented,
  break: emitLoopExit,
  continue: emitLoopExit,
  for: emitLoop,
  while: emitLoop,
  try: emitTry,
  match: (code, node) => emitMatch(code, node, (body) => emitBlock(code, body)),
  with: (code, node) => emitWith(code, node.items, node.body, node.async ?? false),
  function: (code, node) => emitFunction(code, node),
  class: (code, node) => emitClass(code, node),
  expression(code, node) {
    emitValues(code, node.value);
    code.emit(code.interactive ? "display" : "pop");
  },
  annotated(code, { target, annotation, value }) {
    if (value) emitAssignment(code, [target], value);
    if (code.scope.isFunction || target.kind !== "name") return;
    emitAnnotation(code, annotation);
    code.emit("loadName", "__annotations__");
    code.emit("constant", textLiteral(code.scope.mangle(target.name)));
    code.emit("storeItem");
  },
  delete(code, node) {
    for (const target of node.targets) emitStore(code, target, "delete");
  },
  return(code, node) {
    if (!code.scope.isFunction) throw new PythonSyntaxError("'return' outside function", node);
    emitValues(code, node.value);
    emitLeaving(code, 0, true);
    code.emit("return");
  },
  raise(code, { exception, cause }) {
    emitValues(code, ...[exception, cause].filter((operand) => operand));
    code.emit("raise", cause ? 2 : exception ? 1 : 0);
  },
  assert(code, { test, message }) {
    const passed = code.label();
    emitBranch(code, test, true, passed);
    code.emit("loadBuiltin", "AssertionError");
    if (message) {
      emitValues(code, message);
      code.emit("call", { count: 1, keywords: [] });
    }
    code.emit("raise", 1);
    code.place(passed);
  },
  if(code, node) {
    const [otherwise, end] = [code.label(), code.label()];
    emitBranch(code, node.test, false, otherwise);
    emitBlock(code, node.body);
    code.emit("jump", end);
    code.place(otherwise);
    emitBlock(code, node.otherwise);
    code.place(end);
  },
  import(code, node) {
    for (const { name, as } of node.modules) {
      const [top = name, ...path] = name.split(".");
      code.emit("import", { name, level: 0, names: [] });
      for (const part of as === undefined ? [] : path) {
        code.emit("importFrom", part);
        code.emit("swap", 2);
        code.emit("pop");
      }
      code.access("store", as ?? top);
    }
  },
  importFrom(code, { module, level, names }) {
    code.emit("import", { name: module, level, names: names === "*" ? ["*"] : names.map(({ name }) => name) });
    if (names === "*") return code.emit("importAll");
    for (const { name, as } of names) {
      code.emit("importFrom", name);
      code.access("store", as ?? name);
    }
    code.emit("pop");
  },
};
