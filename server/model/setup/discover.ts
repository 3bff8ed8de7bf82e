// Decides which functions a set-up run starts from, and gathers what is declared but never created.

import {
  calleeOf,
  type FunctionDefinition,
  isNamed,
  type Member,
  type Node,
  type TranslationUnit,
  type Variable,
} from "../../../runtime/c";
import { messageOf } from "../../../runtime/report";
import type { CallGraph } from "../call-graph";
import type { ModuleDefinition, TypeDefinition } from "../definitions";
import { append, evaluatedNodes, initialisedModule, type Program, perDefinition } from "../program";
import { DEFINING_CALLS } from "./api-effects";
import { ContentsReader, emptyContents } from "./read-contents";
import { formOf, impliedType } from "./read-definitions";
import { SetupRun } from "./run";
import { isZero } from "./storage";

/** A function that could not be analysed, and why. */
export interface Failure {
  readonly function: FunctionDefinition;
  readonly reason: string;
}

export interface Discovery {
  readonly modules: readonly ModuleDefinition[];
  readonly types: readonly TypeDefinition[];
  readonly holders: ReadonlyMap<Variable | Member, readonly TypeDefinition[]>;
  readonly failures: readonly Failure[];
}

export function discover(program: Program, calls: CallGraph): Discovery {
  const run = new SetupRun(program);
  const failures: Failure[] = [];
  const attempt = (fn: FunctionDefinition, action: () => void): void => {
    try {
      action();
    } catch (error) {
      failures.push({ function: fn, reason: messageOf(error) });
    }
  };
  const executeModules = (): void => {
    for (let object = run.unexecuted.shift(); object; object = run.unexecuted.shift()) {
      const module = object;
      for (const { name, api, definition } of module.module?.slots ?? []) {
        if (name === "mod_exec" && definition) attempt(definition, () => run.execute(definition, api, module));
      }
    }
  };
  const enter = (fn: FunctionDefinition): void => {
    if (!run.entered.has(fn)) attempt(fn, () => run.enter(fn));
    executeModules();
  };

  for (const fn of program.functions) if (initialisedModule(fn) || program.unitOf(fn).script === fn) enter(fn);
  for (const unit of program.units) readLooseModules(run, unit);
  executeModules();
  for (const fn of program.functions) {
    if (run.entered.has(fn) || !mayDefine(fn)) continue;
    for (const caller of outermostCallers(fn, calls, run.entered)) enter(caller);
    enter(fn);
  }
  for (const unit of program.units) readLooseTypes(run, unit);
  run.finishStatics();
  for (const unit of program.units) if (unit.snippet) run.types.push(...impliedTypes(run, unit));

  const holders = new Map<Variable | Member, TypeDefinition[]>();
  for (const { holder, value } of run.holders) {
    const target = run.targetOf(value);
    if (target.kind === "defined") append(holders, holder, target.type);
  }
  for (const type of run.types) {
    type.module ??= run.modules.find((module) => module.unit === type.unit);
    type.module?.types.push(type);
  }
  return { modules: run.modules, types: run.types, holders, failures };
}

const mayDefine = perDefinition((fn) => evaluatedNodes(fn).some(definesSomething));

function definesSomething(node: Node): boolean {
  if (node.kind === "call") return DEFINING_CALLS.has(calleeOf(node)?.name ?? "");
  if (node.kind !== "assignment" || node.target.kind !== "member") return false;
  return !node.target.arrow && formOf(node.target.object) === "static";
}

/** The callers that know the most about a helper's arguments. */
function outermostCallers(
  fn: FunctionDefinition,
  calls: CallGraph,
  entered: ReadonlySet<FunctionDefinition>,
): readonly FunctionDefinition[] {
  const found = new Set([fn]);
  const outermost: FunctionDefinition[] = [];
  for (const inner of found) {
    const callers = inner.parameters.length > 0 ? calls.directCallsOf(inner).map((site) => site.caller) : [];
    const fresh = callers.filter((caller) => !entered.has(caller));
    if (fresh.length === 0) outermost.push(inner);
    for (const caller of fresh) found.add(caller);
  }
  return outermost;
}

function definedGlobals(unit: TranslationUnit, ...typeNames: readonly string[]): readonly Variable[] {
  return unit.globals.filter(
    ({ defined, type }) => defined && type.kind === "record" && typeNames.some((name) => isNamed(type, name)),
  );
}

/** Module definitions that no init function here returns. */
function readLooseModules(run: SetupRun, unit: TranslationUnit): void {
  for (const variable of definedGlobals(unit, "PyModuleDef", "HPyModuleDef")) {
    run.rest();
    const cell = run.global(variable, unit);
    if (run.read.has(cell)) continue;
    const phases = isZero(cell.child("m_slots").value) ? "single-phase" : "multi-phase";
    run.createModule(
      { kind: "address", cell },
      isNamed(variable.type, "HPyModuleDef") ? "hpy" : phases,
      undefined,
      unit,
    );
  }
}

function readLooseTypes(run: SetupRun, unit: TranslationUnit): void {
  for (const variable of definedGlobals(unit, "PyTypeObject", "PyType_Spec", "HPyType_Spec")) {
    run.rest();
    const cell = run.global(variable, unit);
    const form = formOf(cell);
    // A type object with nothing in it is filled in by the API, as for a struct sequence.
    if (!form || run.read.has(cell) || cell.children.size === 0) continue;
    if (form === "static") run.staticUse({ kind: "address", cell }, unit);
    else run.types.push(run.readSpec(cell, form, unit));
  }
}

function impliedTypes(run: SetupRun, unit: TranslationUnit): readonly TypeDefinition[] {
  const slots = [...run.types, ...run.modules].flatMap((owner) => owner.slots);
  const readers = new Map<string, ContentsReader>();
  const readerFor = (name: string): ContentsReader => {
    const label = name.replace(/_(tp_)?[^_]*$/, "");
    const reader = readers.get(label) ?? new ContentsReader(run.program, emptyContents(), "type");
    readers.set(label, reader);
    return reader;
  };
  for (const variable of definedGlobals(unit, "HPyDef")) {
    const cell = run.global(variable, unit);
    if (cell.children.has("slot") && !slots.some((slot) => slot.variable === variable)) {
      readerFor(variable.name).define(cell);
    }
  }
  for (const definition of unit.functions) {
    const { symbol, name } = definition;
    if (!symbol.name.endsWith("_dealloc") || slots.some((slot) => slot.definition === definition)) continue;
    readerFor(symbol.name).contents.slots.push({
      name: "tp_dealloc",
      api: "capi",
      node: { kind: "name", symbol, type: symbol.type, first: name, last: name },
      symbol,
      definition,
      variable: undefined,
      list: undefined,
      listedAt: undefined,
    });
  }
  return [...readers]
    .filter(([, reader]) => reader.contents.slots.some((slot) => !slot.name.startsWith("mod_")))
    .map(([label, reader]) => impliedType(unit, label, reader));
}
