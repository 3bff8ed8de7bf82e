import {
  type FunctionDefinition,
  type Node,
  producerOf,
  spanOf,
  type TokenRange,
  tokenRange,
  type Variable,
} from "../../c";
import { locate } from "../../report";
import type { StackEntry } from "../contract";
import type { Frame } from "./frame";
import { INSTRUCTION_WORDS } from "./opcodes";

/** An operation that has no opcode. It may allocate, call, return, or jump by setting `frame.next`. */
export type Step = (frame: Frame) => void;

export interface Origin {
  readonly node: Node;
}

/** One compiled function. Registers are offsets from the frame's base: temporaries below it, the template above. */
export class Code {
  words = new Int32Array(0);
  steps: Step[] = [];
  /** For each instruction, the part of the graph that it comes from. */
  origins: Origin[] = [];
  /** Copied into each new frame: the constants, the variables as uninitialised, and the slots as null. */
  template = new Int32Array(0);
  temporaryWords = 0;
  /** The registers that hold the slots' addresses. */
  slots: readonly number[] = [];
  parameters: readonly number[] = [];
  /** Under a probe, each variable's register, which holds its value or else the address of its slot. */
  homes = new Map<Variable, { readonly register: number; readonly isSlot: boolean }>();
  /** False for an inline function of a built-in header or macro, whose faults belong to its caller's line. */
  readonly visible: boolean;
  readonly #entries: (StackEntry | undefined)[] = [];
  /** A loop's test is compiled twice, and the debugger knows a statement by its entry. */
  readonly #byOrigin = new Map<Origin | undefined, StackEntry>();

  constructor(readonly definition: FunctionDefinition) {
    // A snippet's statements have no braces of their own, and may start with a built-in macro.
    const { first } = definition.body;
    const fromMacro = first !== definition.first && producerOf(first)?.macro.builtin;
    this.visible = !spanOf(tokenRange(definition.name)).file.builtin && !fromMacro;
  }

  /** For one run, which patches it. It knows no lines yet, since an edit elsewhere moves them. */
  copy(): Code {
    const copy = new Code(this.definition);
    copy.words = this.words.slice();
    copy.steps = this.steps.slice();
    copy.template = this.template.slice();
    copy.origins = this.origins;
    copy.temporaryWords = this.temporaryWords;
    copy.slots = this.slots;
    copy.parameters = this.parameters;
    copy.homes = this.homes;
    return copy;
  }

  nodeAt(pc: number): Node {
    return this.origins[pc / INSTRUCTION_WORDS]?.node ?? this.definition;
  }

  entryAt(pc: number): StackEntry {
    const index = pc / INSTRUCTION_WORDS;
    let entry = this.#entries[index];
    if (!entry) {
      const origin = this.origins[index];
      entry = this.#byOrigin.get(origin) ?? this.entryFor(headOf(this.nodeAt(pc)));
      this.#byOrigin.set(origin, entry);
      this.#entries[index] = entry;
    }
    return entry;
  }

  entryFor(range: TokenRange): StackEntry {
    return { function: this.definition.symbol.name, language: "c", at: locate(spanOf(range)) };
  }
}

/** The part of a node to point at. A block stands for the end of its scope. */
export function headOf(node: Node): TokenRange {
  switch (node.kind) {
    case "function":
      return tokenRange(node.name);
    case "block":
      return tokenRange(node.last);
    case "if":
    case "while":
    case "do":
    case "for":
    case "switch":
    case "case":
    case "label":
      return tokenRange(node.first);
    default:
      return node;
  }
}
