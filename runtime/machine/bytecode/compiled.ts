// A function's bytecode is made once, and serves every run until the function is edited.
import type { FunctionDefinition } from "../../c";
import { type IrFunction, lowerFunction } from "../../c/ir";
import type { Processor } from "../processor";
import type { Compiled } from "./assembler";
import type { Code } from "./code";
import { compile } from "./compiler";

interface Kept {
  readonly ir: IrFunction;
  readonly variants: Map<string, Compiled>;
}

const KEPT = new WeakMap<FunctionDefinition, Kept>();

/** `missing` are the indices of the parameters that the caller does not pass. */
export function codeFor(processor: Processor, definition: FunctionDefinition, missing: readonly number[]): Code {
  const { linker, tracesLines } = processor;
  const isProbed = processor.probe !== undefined;
  const kept = KEPT.get(definition) ?? { ir: lowerFunction(definition), variants: new Map<string, Compiled>() };
  KEPT.set(definition, kept);
  const key = `${tracesLines} ${isProbed} ${missing}`;
  let compiled = kept.variants.get(key);
  if (!compiled || [...compiled.hostFields].some(([name, isHosted]) => linker.isHosted(name) !== isHosted)) {
    compiled = compile(kept.ir, missing, { tracesLines, isProbed, linker });
    kept.variants.set(key, compiled);
  }
  const code = compiled.code.copy();
  for (const fixup of compiled.fixups) fixup(code, linker);
  return code;
}
