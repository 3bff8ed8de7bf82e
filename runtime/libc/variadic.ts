import { type CType, sizeOf, typeText } from "../c";
import { type Address, type CValue, Fault, type HostCall, type MachineServices } from "../machine";

export interface VariadicArguments {
  /** The type is undefined if host code made the call. */
  next(): { readonly value: CValue; readonly type: CType | undefined } | undefined;
}

/** A call's arguments, from the one at index `from`. */
export function argumentsOf(call: HostCall, from: number): VariadicArguments {
  let index = from;
  return {
    next: () => {
      const value = call.arguments[index];
      return value === undefined ? undefined : { value, type: call.types[index++] };
    },
  };
}

export function argumentsOfList(machine: MachineServices, list: Address): VariadicArguments {
  return { next: () => machine.nextVariadic(list) };
}

/** Takes the argument of a format's unit. Floating and other arguments travel apart, so a mix-up reads garbage. */
export function takeArgument(source: VariadicArguments, unit: string, floatSize?: 8 | 16): number | bigint {
  const argument = source.next();
  if (!argument) throw new Fault("format-mismatch", `The format's \`${unit}\` has no argument.`);
  const { value, type } = argument;
  if (value instanceof Uint8Array || (type && (type.kind === "float" ? sizeOf(type) : undefined) !== floatSize)) {
    throw new Fault("format-mismatch", `The format's \`${unit}\` is given \`${type ? typeText(type) : "a struct"}\`.`);
  }
  return value;
}
