// The arguments that a format reads, each checked against the unit that reads it.
import { type CType, sizeOf, typeText } from "../c";
import { type Address, type CValue, Fault, type HostCall, type MachineServices } from "../machine";

export interface VariadicArgument {
  readonly value: CValue;
  readonly type: CType | undefined;
}

/** What a parse unit writes through its pointer. */
export interface UnitOutput {
  readonly kind: "integer" | "float" | "pointer" | "record";
  readonly size: number;
}

export class FormatArguments {
  constructor(
    private readonly machine: MachineServices,
    /** The function that was called, for messages. */
    private readonly callee: string,
    readonly next: () => VariadicArgument | undefined,
  ) {}

  static ofCall(machine: MachineServices, callee: string, call: HostCall, first: number): FormatArguments {
    let next = first;
    return new FormatArguments(machine, callee, () => {
      const value = call.arguments[next];
      return value === undefined ? undefined : { value, type: call.types[next++] };
    });
  }

  /** An argument of another width is reported only if that changes its value. */
  integer(unit: string, size: 4 | 8, signed: boolean): bigint {
    const { value, type } = this.#checked(unit, "an integer", ({ kind }) => kind !== "float" && kind !== "record");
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
    return Number(this.#checked(unit, "a `double`", ({ kind }) => kind === "float").value);
  }

  pointer(unit: string): Address {
    const { value, type } = this.#checked(unit, "a pointer", ({ kind }) => kind !== "float" && kind !== "record");
    if (type?.kind === "integer" && sizeOf(type) !== 8 && Number(value) !== 0)
      throw this.wrong(unit, "a pointer", type);
    return Number(value);
  }

  /** The address that a parse unit writes to. */
  output(unit: string, { kind, size }: UnitOutput): Address {
    const { value, type } = this.#checked(unit, "a pointer", (given) => given.kind === "pointer");
    const target = type?.kind === "pointer" ? type.target : undefined;
    const isKnown = target && target.kind !== "void" && target.kind !== "unknown";
    if (type && isKnown && (sizeOf(target) !== size || (target.kind === "float") !== (kind === "float"))) {
      const written = `${size === 8 || size === 80 ? "an" : "a"} ${size}-byte ${kind === "record" ? "struct" : kind}`;
      this.mismatch(`\`${unit}\` writes ${written}, but its argument is \`${typeText(type)}\``);
    }
    return Number(value);
  }

  /** Reports a fault of the format that the real function survives. */
  mismatch(problem: string): void {
    this.machine.report({ rule: "format-mismatch", message: `in \`${this.callee}\`, ${problem}` });
  }

  take(unit: string): VariadicArgument {
    const argument = this.next();
    if (argument) return argument;
    throw new Fault("format-mismatch", `in \`${this.callee}\`, \`${unit}\` reads an argument that was not passed`);
  }

  wrong(unit: string, expected: string, type: CType): Fault {
    const message = `in \`${this.callee}\`, \`${unit}\` needs ${expected}, and is given \`${typeText(type)}\``;
    return new Fault("format-mismatch", message);
  }

  #checked(unit: string, expected: string, accepts: (type: CType) => boolean): VariadicArgument {
    const argument = this.take(unit);
    const { type } = argument;
    if (type && type.kind !== "unknown" && !accepts(type)) throw this.wrong(unit, expected, type);
    return argument;
  }
}
