import type { BasicBlock, Instruction, Operand, Register, Terminator } from "./instructions";

export function successorsOf({ terminator }: BasicBlock): readonly BasicBlock[] {
  switch (terminator.kind) {
    case "jump":
      return [terminator.to];
    case "branch":
      return [terminator.whenTrue, terminator.whenFalse];
    case "switch":
      return [...terminator.cases.map((entry) => entry.to), terminator.otherwise];
    case "computed-jump":
      return [...terminator.labels.values()];
    default:
      return [];
  }
}

export function targetOf(step: Instruction | Terminator): Register | undefined {
  return "target" in step ? step.target : undefined;
}

/** The operands that it reads. */
export function inputsOf(step: Instruction | Terminator): readonly Operand[] {
  switch (step.kind) {
    case "copy":
    case "convert":
    case "unary":
      return [step.source];
    case "binary":
      return [step.left, step.right];
    case "element":
      return [step.base, step.index];
    case "member":
    case "load":
    case "zero-bytes":
    case "atomic":
      return [step.place.address];
    case "store":
    case "copy-bytes":
      return [step.place.address, step.source];
    case "slot":
      return step.size ? [step.size] : [];
    case "call":
      return [step.callee, ...step.arguments, ...(step.resultAddress ? [step.resultAddress] : [])];
    case "va-arg":
      return [step.list];
    case "opaque":
      return step.inputs;
    case "branch":
      return [step.condition];
    case "switch":
      return [step.subject];
    case "computed-jump":
      return [step.address];
    case "return":
      return step.value ? [step.value] : [];
    default:
      return [];
  }
}
