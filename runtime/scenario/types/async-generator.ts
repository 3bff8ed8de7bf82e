import type { Task } from "../../machine";
import {
  type Borrowed,
  type Defined,
  defineType,
  newException,
  noArgs,
  oneArg,
  PyAny,
  PyError,
  PyException,
  positional,
} from "../../objects";
import { hexAddress } from "./function";
import { finalize, PyGenerator, resume, stateAttributes, stopIteration, thrownException } from "./generator";

type Purpose = "send" | "throw" | "close";

/** The awaitable that runs an asynchronous generator to its next `yield`. */
class PyTurn extends PyAny {
  readonly generator = this.field<PyGenerator>();
  /** What the generator is resumed with; empty once it has been. */
  readonly input = this.field<PyAny>();
  purpose: Purpose = "send";
  finished = false;
}

/** Gives what the generator's `await` passes up. A value that it yields ends the turn, as its result. */
function* advance(turn: PyTurn, sent: Borrowed | PyError): Task<Borrowed> {
  const { py, purpose } = turn;
  if (turn.finished) {
    if (sent instanceof PyError) py.caught(sent);
    throw py.error(
      "RuntimeError",
      `cannot reuse already awaited ${purpose === "send" ? "__anext__()/asend()" : "aclose()/athrow()"}`,
    );
  }
  const generator = turn.generator.value;
  const first = sent instanceof PyError ? undefined : turn.input.get();
  turn.input.set(undefined);
  turn.finished = true;
  if (purpose !== "send" && generator.frame.state === "finished") throw py.error("StopIteration");
  try {
    const { value, done } = yield* resume(
      generator,
      first instanceof PyException && purpose !== "send" ? new PyError(first) : (first ?? sent),
    );
    if (done) throw py.error("StopAsyncIteration");
    turn.finished = !generator.delegate;
    if (!turn.finished) return value;
    throw purpose === "close"
      ? py.error("RuntimeError", "async generator ignored GeneratorExit")
      : yield* stopIteration(value);
  } catch (error) {
    if (purpose !== "close") throw error;
    py.caught(error, "GeneratorExit", "StopAsyncIteration");
    throw py.error("StopIteration");
  }
}

function turnType(name: string): Defined<PyTurn> {
  return defineType<PyTurn>({
    name,
    storage: PyTurn,
    gc: true,
    slots: {
      tp_iter: (_py, self) => self,
      am_await: (_py, self) => self,
      tp_iternext: (py, self) => advance(self, py.None),
    },
    methods: {
      send: oneArg((_py, self, value) => advance(self, value)),
      throw: positional(1, 3, function* (_py, self, args) {
        return yield* advance(self, new PyError(yield* thrownException(args)));
      }),
      close: noArgs((_py, self) => {
        self.finished = true;
      }),
    },
  });
}

const SENDING = turnType("async_generator_asend");
const THROWING = turnType("async_generator_athrow");

function newTurn(generator: PyGenerator, purpose: Purpose, input: Borrowed): PyTurn {
  const turn = generator.py.create(purpose === "send" ? SENDING : THROWING);
  turn.generator.set(generator);
  turn.input.set(input);
  turn.purpose = purpose;
  return turn;
}

export const ASYNC_GENERATOR = defineType<PyGenerator>({
  name: "async_generator",
  storage: PyGenerator,
  gc: true,
  weakrefs: true,
  slots: {
    tp_repr: (py, self) => py.str(`<async_generator object ${self.qualifiedName} at ${hexAddress(self)}>`),
    tp_finalize: finalize,
    am_aiter: (_py, self) => self,
    am_anext: (py, self) => newTurn(self, "send", py.None),
  },
  methods: {
    asend: oneArg((_py, self, value) => newTurn(self, "send", value)),
    aclose: noArgs((py, self) => newTurn(self, "close", newException(py, "GeneratorExit", []))),
    athrow: positional(1, 3, function* (_py, self, args) {
      return newTurn(self, "throw", yield* thrownException(args));
    }),
  },
  getsets: stateAttributes("ag", "await"),
});
