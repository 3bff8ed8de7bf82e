import { type FunctionDefinition, type FunctionType, LONG, spanOf, tokenRange, VOID_POINTER } from "../../c";
import { type Location, locate } from "../../report";
import { Callable } from "../functions";
import { STEP_COST } from "../limits";
import type { Processor } from "../processor";
import { Fault } from "../stop";
import type { MachineThread } from "../thread";
import type { CValue } from "../value";
import type { Code } from "./code";
import { codeFor } from "./compiled";
import { Frame } from "./frame";
import {
  AGGREGATE,
  INT64,
  type Representation,
  registerFile,
  representationOf,
  writeAddress,
  writeScalar,
} from "./registers";

/** A function defined in C. It is compiled when first called. */
export class CFunction extends Callable {
  readonly name: string;
  readonly type: FunctionType;
  #parameters: readonly Representation[] | undefined;
  #definedAt: Location | undefined;
  readonly #variants = new Map<string, Code>();
  readonly #byCount: (Code | undefined)[] = [];

  constructor(
    private readonly processor: Processor,
    readonly definition: FunctionDefinition,
  ) {
    super();
    this.name = definition.symbol.name;
    this.type = definition.type;
  }

  get definedAt(): Location {
    this.#definedAt ??= locate(spanOf(tokenRange(this.definition.name)));
    return this.#definedAt;
  }

  /** How each parameter is held. One of unknown type is taken for a word: using it is what stops the run. */
  get parameters(): readonly Representation[] {
    this.#parameters ??= this.definition.parameters.map(({ type }) =>
      type.kind === "unknown" ? INT64 : representationOf(type),
    );
    return this.#parameters;
  }

  /** Code for calls that leave out the parameters at these indices: it checks each read of them. */
  code(missing: readonly number[]): Code {
    const key = missing.join();
    let code = this.#variants.get(key);
    if (!code) {
      code = codeFor(this.processor, this.definition, missing);
      this.#variants.set(key, code);
    }
    return code;
  }

  callFromHost(thread: MachineThread, values: readonly CValue[]): void {
    const parameters = this.parameters;
    const passed = Math.min(values.length, parameters.length);
    this.#byCount[passed] ??= this.code([...parameters.keys()].slice(passed));
    const frame = new Frame(this.processor, thread, this.#byCount[passed]);
    this.processor.scheduler.fuel -= STEP_COST.call;
    for (let index = 0; index < passed; index++) {
      this.#receive(frame, index, parameters[index] as Representation, values[index] as CValue);
    }
    if (!this.type.variadic) return;
    const extras = values.slice(passed).map((value) => {
      const file = registerFile(INT64.words);
      writeScalar(file, 0, INT64, value instanceof Uint8Array ? 0 : value);
      return { type: typeof value === "bigint" ? LONG : VOID_POINTER, held: INT64, file };
    });
    frame.variadic = { values: extras, marker: undefined };
  }

  #receive(frame: Frame, index: number, held: Representation, value: CValue): void {
    const at = frame.base + (frame.code.parameters[index] as number);
    if (value instanceof Uint8Array !== (held === AGGREGATE)) {
      const message = `Parameter ${index + 1} of \`${this.name}\` is not of the type that its caller passes.`;
      throw new Fault("undefined-behaviour", message);
    }
    if (value instanceof Uint8Array) {
      const copy = frame.allocate(value.length, `an argument of \`${this.name}\``).base;
      this.processor.memory.writeBytes(copy, value);
      writeAddress(frame.thread, at, copy);
    } else writeScalar(frame.thread, at, held, value);
  }
}
