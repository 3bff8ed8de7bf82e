// The arguments that a format reads, each checked against the unit that reads it.
import { type CType, sizeOf, typeText } from "../../c";
import { type Address, type CValue, Fault, type HostCall } from "../../machine";
import type { Caller } from "./shim";

interface Argument {
  readonly value: CValue;
  readonly type: CType | undefined;
  readonly position?: number;
}

/** What a parse unit writes through its pointer. */
export interface Output {
  readonly kind: "integer" | "float" | "pointer" | "record";
  readonly size: 1 | 2 | 4 | 8;
}

export class Variadic {
  /** Where in the call the last argument read was, unless it came from a `va_list`. */
  position: number | undefined;

  private constructor(
    private readonly caller: Caller,
    private readonly take: () => Argument | undefined,
  ) {}

  static ofCall(caller: Caller, call: HostCall, first: number): Variadic {
    let next = first;
    return new Variadic(caller, () => {
      const value = call.arguments[next];
      return value === undefined ? undefined : { value, type: call.types[next], position: next++ };
    });
  }

  static ofList(caller: Caller, list: Address): Variadic {
    return new Variadic(caller, () => caller.py.machine.nextVariadic(list));
  }

  /** An argument of another width is reported only if that changes its value. */
  integer(unit: string, size: 4 | 8, signed: boolean): bigint {
    const { value, type } = this.#next(unit, "an integer", ({ kind }) => kind === "integer" || kind === "pointer");
    const passed = BigInt(value as number | bigint);
    const width = (type && sizeOf(type)) ?? size;
    const bits = BigInt.asUintN(8 * Math.min(width, size), passed);
    const read = signed ? BigInt.asIntN(8 * size, bits) : bits;
    const fits = width > size && (passed === bits || passed === BigInt.asIntN(8 * size, bits));
    if (type?.kind === "pointer" && size < width) {
      this.mismatch(`\`${unit}\` needs an integer, and is given \`${typeText(type)}\``);
    } else if (type && width !== size && read !== passed && !fits) {
      this.mismatch(`\`${unit}\` reads ${size} bytes, so the \`${typeText(type)}\` ${passed} becomes ${read}`);
    }
    return read;
  }

  double(unit: string): number {
    return Number(this.#next(unit, "a `double`", ({ kind }) => kind === "float").value);
  }

  pointer(unit: string): Address {
    return Number(this.#next(unit, "a pointer", ({ kind }) => kind !== "float" && kind !== "record").value);
  }

  handle(unit: string): number {
    const { value, type } = this.#take(unit);
    const isZero = typeof value !== "object" && Number(value) === 0 && type?.kind !== "float";
    if (!type || isZero || (type.kind === "record" && typeof value !== "object")) return Number(value);
    throw this.#wrong(unit, "an `HPy`", type);
  }

  /** The address that a parse unit writes to. */
  output(unit: string, { kind, size }: Output): Address {
    const { value, type } = this.#next(unit, "a pointer", (given) => given.kind === "pointer");
    const target = type?.kind === "pointer" ? type.target : undefined;
    const isKnown = target && target.kind !== "void" && target.kind !== "unknown";
    if (type && isKnown && (sizeOf(target) !== size || (target.kind === "float") !== (kind === "float"))) {
      const written = kind === "record" ? "an `HPy`" : `a ${size}-byte ${kind}`;
      this.mismatch(`\`${unit}\` writes ${written}, but its argument is \`${typeText(type)}\``);
    }
    return Number(value);
  }

  /** Reports a fault of the format that the real function survives. */
  mismatch(problem: string): void {
    this.caller.py.machine.report({ rule: "format-mismatch", message: `in \`${this.caller.name}\`, ${problem}` });
  }

  #take(unit: string): Argument {
    const argument = this.take();
    this.position = argument?.position;
    if (argument) return argument;
    throw new Fault("format-mismatch", `in \`${this.caller.name}\`, \`${unit}\` reads an argument that was not passed`);
  }

  #next(unit: string, expected: string, accepts: (type: CType) => boolean): Argument {
    const argument = this.#take(unit);
    const { type } = argument;
    if (type && type.kind !== "unknown" && !accepts(type)) throw this.#wrong(unit, expected, type);
    return argument;
  }

  #wrong(unit: string, expected: string, type: CType): Fault {
    const message = `in \`${this.caller.name}\`, \`${unit}\` needs ${expected}, and is given \`${typeText(type)}\``;
    return new Fault("format-mismatch", message);
  }
}
