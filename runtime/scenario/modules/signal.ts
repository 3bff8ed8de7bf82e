// `_signal`: the native part of `signal`.
import { Signals } from "../../machine/signals";
import { addFunctions, asSize, oneArg, PyInt, positional } from "../../objects";
import type { NativeModule } from "./define";

export const signalModule: NativeModule = (module) => {
  const { py } = module;
  addFunctions(module, {
    install: positional(2, 2, function* (_py, _module, [signal, handler]) {
      const disposition = handler instanceof PyInt ? Number(handler.value) : undefined;
      return py.bool(py.signals.set(yield* asSize(signal), handler, disposition));
    }),
    send: oneArg(function* (_py, _module, signal) {
      yield* Signals.of(py.machine).raise(yield* asSize(signal));
      yield* py.signals.check();
    }),
  });
};
