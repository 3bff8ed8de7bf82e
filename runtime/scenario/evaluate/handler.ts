import type { Task } from "../../machine";
import type { Opcode, Operands } from "../compile/code";
import type { Frame } from "./frame";

/** An instruction that may run the user's code returns a task. */
export type Step = Task<void> | void;

/** Each runs in a scope of its own, so it takes its operands in the order in which CPython releases them. */
export type Handlers = { readonly [K in Opcode]: (frame: Frame, operand: Operands[K]) => Step };
