import type { Task } from "../../machine";
import type { Opcode, Operands } from "../compile/code";
import type { Frame } from "./frame";

/** Asks for a checkpoint, more cheaply than a task that yields one. */
export const TICK = Symbol("tick");

/** An instruction that may run the user's code returns a task. */
export type Step = Task<void> | typeof TICK | void;

/** Each runs in a scope of its own, so it takes its operands in the order in which CPython releases them. */
export type Handlers = { readonly [K in Opcode]: (frame: Frame, operand: Operands[K]) => Step };
