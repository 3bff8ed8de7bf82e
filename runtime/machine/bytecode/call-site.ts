// Calls that C makes, and returns.
import { type CType, sizeOf } from "../../c";
import type { Callable, HostCallable } from "../functions";
import { STEP_COST } from "../limits";
import { Fault, Unsupported } from "../stop";
import type { Address, CValue } from "../value";
import { CFunction } from "./c-function";
import type { Code } from "./code";
import { Frame } from "./frame";
import {
  AGGREGATE,
  isFloat,
  isUninitialised,
  markUninitialised,
  type Representation,
  readAddress,
  readScalar,
  registerFile,
  transfer,
  writeScalar,
} from "./registers";

/** A value in one of a frame's registers. An aggregate's register holds its address. */
export interface Passed {
  readonly register: number;
  readonly held: Representation;
  readonly type: CType;
}

/** Which argument each parameter of one callee receives. */
interface Binding {
  readonly code: Code;
  readonly pairs: readonly { readonly argument: Passed; readonly register: number; readonly held: Representation }[];
  readonly extras: readonly Passed[] | undefined;
}

export class CallSite {
  readonly #types: readonly CType[];
  readonly #bindings = new Map<CFunction, Binding>();
  #address: Address = Number.NaN;
  #callable: Callable | undefined;
  #binding: Binding | undefined;

  constructor(
    private readonly callee: number,
    private readonly passed: readonly Passed[],
    private readonly result: Passed | undefined,
  ) {
    this.#types = passed.map(({ type }) => type);
  }

  call(frame: Frame): void {
    const address = frame.address(this.callee);
    if (address !== this.#address) {
      const callable = frame.processor.functions.callee(address);
      this.#binding = callable instanceof CFunction ? this.#bindingFor(callable) : undefined;
      this.#callable = callable;
      this.#address = address;
    }
    frame.site = this;
    if (this.#binding) enter(frame, this.#binding);
    else this.#callHost(frame, this.#callable as HostCallable);
  }

  takeHostResult(frame: Frame, value: CValue | undefined): void {
    const result = this.result;
    if (!result) return;
    const at = frame.base + result.register;
    if (value instanceof Uint8Array !== (result.held === AGGREGATE)) {
      throw new Unsupported(`${frame.quote()} expects another kind of result than the function gives.`);
    }
    if (value instanceof Uint8Array) frame.processor.memory.writeBytes(readAddress(frame.thread, at), value);
    else writeScalar(frame.thread, at, result.held, value ?? 0);
  }

  takeResult(caller: Frame, callee: Frame, value: Passed | undefined): void {
    const result = this.result;
    if (!result) return;
    const { thread } = caller;
    const to = caller.base + result.register;
    if (!value) {
      if (result.held !== AGGREGATE) markUninitialised(thread, to, result.held);
    } else if ((value.held === AGGREGATE) !== (result.held === AGGREGATE)) {
      throw mismatch(callee.code.definition.symbol.name);
    } else if (value.held === AGGREGATE) {
      caller.processor.memory.copy(readAddress(thread, to), callee.address(value.register), sizeOf(value.type) ?? 0);
    } else {
      transfer(thread, callee.base + value.register, value.held, thread, to, result.held);
    }
  }

  #callHost(frame: Frame, { name, implementation }: HostCallable): void {
    const passed = this.passed;
    const values: CValue[] = [];
    for (let index = 0; index < passed.length; index++) {
      const argument = passed[index] as Passed;
      if (isUninitialised(frame.thread, frame.base + argument.register, argument.held)) {
        throw new Fault("invalid-memory-access", `Argument ${index + 1} of \`${name}\` was never initialised.`);
      }
      values.push(hostValue(frame, argument));
    }
    frame.processor.scheduler.fuel -= STEP_COST.hostCall;
    const result = implementation({ name, arguments: values, types: this.#types });
    if (typeof result === "object" && !(result instanceof Uint8Array)) frame.thread.activations.push(result);
    else this.takeHostResult(frame, result);
  }

  /** As in the System V ABI, floating and other arguments are matched up separately, each in order. */
  #bindingFor(callee: CFunction): Binding {
    const known = this.#bindings.get(callee);
    if (known) return known;
    const left = [...this.passed];
    const received = callee.parameters.map((held) => {
      const index = left.findIndex((argument) => isFloat(argument.held) === isFloat(held));
      const argument = index < 0 ? undefined : left.splice(index, 1)[0];
      if (argument && (argument.held === AGGREGATE) !== (held === AGGREGATE)) throw mismatch(callee.name);
      return argument;
    });
    const code = callee.code([...received.keys()].filter((index) => !received[index]));
    const pairs = received.flatMap((argument, index) => {
      const held = callee.parameters[index] as Representation;
      return argument ? [{ argument, register: code.parameters[index] as number, held }] : [];
    });
    const binding = { code, pairs, extras: callee.type.variadic ? left : undefined };
    this.#bindings.set(callee, binding);
    return binding;
  }
}

function mismatch(name: string): Unsupported {
  return new Unsupported(
    `\`${name}\` is called through a type that has a struct where it has a scalar, or the reverse.`,
  );
}

function hostValue({ thread, base, processor }: Frame, { register, held, type }: Passed): CValue {
  if (held !== AGGREGATE) return readScalar(thread, base + register, held);
  return processor.memory.peekBytes(readAddress(thread, base + register), sizeOf(type) ?? 0);
}

function enter({ processor, thread, base }: Frame, { code, pairs, extras }: Binding): void {
  const frame = new Frame(processor, thread, code);
  processor.scheduler.fuel -= STEP_COST.call;
  for (const { argument, register, held } of pairs) {
    transfer(thread, base + argument.register, argument.held, thread, frame.base + register, held);
  }
  if (!extras) return;
  const values = extras.map(({ register, held, type }) => {
    const file = registerFile(held.words);
    transfer(thread, base + register, held, file, 0, held);
    return { type, held, file };
  });
  frame.variadic = { values, marker: undefined };
}

export function returnFrom(frame: Frame, value: Passed | undefined): void {
  const { thread } = frame;
  const caller = thread.activations[thread.activations.length - 2];
  if (caller instanceof Frame) {
    caller.site?.takeResult(caller, frame, value);
  } else {
    if (value) frame.require(value.register, value.held);
    thread.lastReturn = thread.here();
    thread.pending = value && hostValue(frame, value);
  }
  frame.leave();
}
