// What a probe may read of a call of a C function.
import type { FunctionDefinition, Node, Variable } from "../c";
import { Frame } from "./bytecode/frame";
import { isUninitialised, readAddress, readInteger, representationOf } from "./bytecode/registers";
import type { HostFrame } from "./contract";
import type { Address } from "./value";

/** `unplaced`: a global that the run has not used yet, and so has no memory. */
export type Whereabouts =
  { readonly address: Address } | { readonly scalar: bigint | number } | "uninitialised" | "unplaced";

export class CFrame {
  private constructor(private readonly frame: Frame) {}

  /** Undefined for a frame of the scenario. */
  static of(frame: HostFrame): CFrame | undefined {
    return frame instanceof Frame ? new CFrame(frame) : undefined;
  }

  get definition(): FunctionDefinition {
    return this.frame.code.definition;
  }

  /** The statement that is about to run, or the expression that is running. */
  get node(): Node {
    return this.frame.code.nodeAt(this.frame.pc);
  }

  find(variable: Variable): Whereabouts {
    const { code, thread, base, processor } = this.frame;
    if (variable.storage === "static" || variable.storage === "script") {
      const address = processor.linker.placeOf(variable);
      return address === undefined ? "unplaced" : { address };
    }
    const home = code.homes.get(variable);
    if (!home) return "uninitialised";
    const at = base + home.register;
    if (home.isSlot) {
      const address = readAddress(thread, at);
      return address === 0 ? "uninitialised" : { address };
    }
    const held = representationOf(variable.type);
    if (isUninitialised(thread, at, held)) return "uninitialised";
    return { scalar: held.kind === "float" ? (thread.floats[at >> 1] as number) : readInteger(thread, at, held) };
  }

  /** Gives a global its memory now, if it has none yet. Every later allocation then has another address. */
  place(variable: Variable): void {
    this.frame.processor.linker.addressOfSymbol(variable);
  }
}
