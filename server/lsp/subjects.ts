import { type FunctionDefinition, spanOf, type TokenRange, tokenRange } from "../../runtime/c";
import { locate } from "../../runtime/report";
import { type Contents, isGenerated, type Model, type TypeDefinition } from "../model";
import type { Range, Subject } from "../protocol";
import { rangeOf } from "./places";

/** The modules, types and functions of a file that a generated scenario can keep to. */
export function subjectsIn(model: Model, path: string): Subject[] {
  const modules = model.modules.filter(({ init }) => init);
  if (modules.length === 0) return [];
  const here = (range: TokenRange | undefined): Range[] => {
    const span = range && spanOf(range);
    return span?.file.path === path ? [rangeOf(locate(span))] : [];
  };
  const entries = new Set([...modules, ...model.types].flatMap(functionsOf));
  const inits = new Set(modules.map(({ init }) => init));
  const subject = (
    kind: Subject["kind"],
    name: string,
    anchor: TokenRange | undefined,
    parts: readonly (TokenRange | undefined)[],
    isEntry: boolean,
  ): Subject[] => here(anchor).map((at) => ({ kind, name, at, extent: [at, ...parts.flatMap(here)], isEntry }));

  return [
    ...modules.flatMap(({ name = "", init }) => subject("module", name, init && tokenRange(init.name), [init], true)),
    ...model.types.flatMap((type) =>
      subject(
        "type",
        type.name?.value ?? type.label,
        type.variable ? tokenRange(type.variable.token) : type.list,
        partsOf(type),
        true,
      ),
    ),
    ...model.program.functions
      .filter((fn) => !isGenerated(fn) && !inits.has(fn))
      .flatMap((fn) => subject("function", fn.symbol.name, tokenRange(fn.name), [fn], entries.has(fn))),
  ];
}

function functionsOf({ slots, methods, getsets }: Contents): FunctionDefinition[] {
  const references = [...slots, ...methods, ...getsets.flatMap(({ getter, setter }) => [getter, setter])];
  return references.flatMap((reference) => reference?.definition ?? []);
}

function partsOf(type: TypeDefinition): (TokenRange | undefined)[] {
  return [type.list, type.struct?.record?.body, ...type.tables.map(({ list }) => list), ...functionsOf(type)];
}
