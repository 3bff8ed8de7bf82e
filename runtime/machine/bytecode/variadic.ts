import { type CType, sizeOf, typeText } from "../../c";
import type { CheckedMemory } from "../memory";
import { Fault } from "../stop";
import type { Address, CValue } from "../value";
import type { Frame } from "./frame";
import {
  AGGREGATE,
  isFloat,
  isUninitialised,
  type RegisterFile,
  type Representation,
  readAddress,
  readScalar,
  representationOf,
  transfer,
} from "./registers";

export interface VariadicArgument {
  readonly type: CType;
  readonly held: Representation;
  /** One register. */
  readonly file: RegisterFile;
}

/** What a call passed for `...`. */
export interface VariadicArea {
  readonly values: readonly VariadicArgument[];
  /** An empty allocation that dies with the frame, so that a `va_list` cannot outlive the call. */
  marker: Address | undefined;
}

/** A `va_list` holds its area's marker and then the index of the next argument, so copying its bytes copies it. */
export class VariadicLists {
  readonly #areas = new Map<Address, VariadicArea>();

  constructor(private readonly memory: CheckedMemory) {}

  start(frame: Frame, list: Address): void {
    frame.variadic ??= { values: [], marker: undefined };
    const area = frame.variadic;
    area.marker ??= frame.allocate(0, `the variadic arguments of \`${frame.code.definition.symbol.name}\``).base;
    this.#areas.set(area.marker, area);
    this.memory.fill(list, 0, 24);
    this.memory.writePointer(list, area.marker);
  }

  forget(area: VariadicArea): void {
    if (area.marker !== undefined) this.#areas.delete(area.marker);
  }

  /** For `va_arg`. */
  read(frame: Frame, list: Address, type: CType, register: number): void {
    const argument = this.#take(list);
    if (!argument) throw new Fault("undefined-behaviour", `${frame.quote()} reads an argument that was not passed.`);
    const wanted = representationOf(type);
    const { held, file } = argument;
    if (
      isFloat(wanted) !== isFloat(held) ||
      wanted.format !== held.format ||
      (wanted === AGGREGATE) !== (held === AGGREGATE)
    ) {
      const message = `${frame.quote()} reads \`${typeText(type)}\`, but \`${typeText(argument.type)}\` was passed.`;
      throw new Fault("undefined-behaviour", message);
    }
    transfer(file, 0, held, frame.thread, frame.base + register, wanted);
  }

  nextForHost(list: Address): { readonly value: CValue; readonly type: CType } | undefined {
    const argument = this.#take(list);
    if (!argument) return undefined;
    const { type, held, file } = argument;
    if (isUninitialised(file, 0, held)) {
      throw new Fault("invalid-memory-access", "An argument in the `va_list` was never initialised.");
    }
    if (held !== AGGREGATE) return { type, value: readScalar(file, 0, held) };
    return { type, value: this.memory.peekBytes(readAddress(file, 0), sizeOf(type) ?? 0) };
  }

  #take(list: Address): VariadicArgument | undefined {
    const area = this.#areas.get(this.memory.readPointer(list));
    if (!area) throw new Fault("undefined-behaviour", "The `va_list` was not started, or its function has returned.");
    const index = this.memory.readInt(list + 8, 4, true);
    this.memory.writeInt(list + 8, 4, index + 1);
    return area.values[index];
  }
}
