import type { Address, HostCall } from "../../machine";
import { FormatArguments, type VariadicArgument } from "../../objects";
import type { Caller } from "./shim";

/** The arguments that one of HPy's formats reads, handles among them. */
export class Variadic extends FormatArguments {
  /** Where in the call the last argument read was, unless it came from a `va_list`. */
  position: number | undefined;

  static after({ py, name }: Caller, call: HostCall, first: number): Variadic {
    const rest: Variadic = new Variadic(py.machine, name, (): VariadicArgument | undefined => {
      rest.position = rest.position === undefined ? first : rest.position + 1;
      const value = call.arguments[rest.position];
      return value === undefined ? undefined : { value, type: call.types[rest.position] };
    });
    return rest;
  }

  static ofList({ py, name }: Caller, list: Address): Variadic {
    return new Variadic(py.machine, name, () => py.machine.nextVariadic(list));
  }

  /** A plain zero does for `HPy_NULL`. */
  handle(unit: string): number {
    const { value, type } = this.take(unit);
    const isScalar = typeof value !== "object";
    const isZero = isScalar && Number(value) === 0 && type?.kind !== "float";
    if (!type || isZero || (type.kind === "record" && isScalar)) return Number(value);
    throw this.wrong(unit, "an `HPy`", type);
  }
}
