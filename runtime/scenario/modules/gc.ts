import { type Task, Unsupported } from "../../machine";
import {
  addFunctions,
  asSize,
  call,
  noArgs,
  oneArg,
  Py,
  type PyAny,
  positional,
  referentsOf,
  variadic,
  withKeywords,
  withoutRaising,
} from "../../objects";
import { addValues, type NativeModule } from "./define";

export const gcModule: NativeModule = (module) => {
  const { py } = module;
  const { collector } = py;
  const listed = new Py(py.list([]));
  addValues(module, { garbage: py.list([]), callbacks: listed.borrow() });
  const callbacks = (): PyAny[] => listed.borrow().items();
  let announced = false;
  // When CPython collects of its own accord, and which generation, is not modelled.
  collector.onCollection = () => {
    if (announced || callbacks().length === 0) return;
    throw new Unsupported("`gc.callbacks` for a collection that `gc.collect` did not start is not modelled");
  };
  function* announce(phase: string, generation: number, collected: number): Task<void> {
    for (const callback of callbacks().map((each) => py.hold(each))) {
      const info = py.dict();
      for (const [key, count] of Object.entries({ generation, collected, uncollectable: 0 })) {
        info.setString(key, py.int(count));
      }
      yield* withoutRaising(py, callback, () => call(callback, [py.str(phase), info]));
    }
  }
  addFunctions(module, {
    enable: noArgs(() => {
      collector.enabled = true;
    }),
    disable: noArgs(() => {
      collector.enabled = false;
    }),
    isenabled: noArgs(() => py.bool(collector.enabled)),
    get_threshold: noArgs(() => py.tuple([collector.threshold, 10, 10].map((count) => py.int(count)))),
    set_threshold: positional(1, 3, function* (_py, _module, [youngest]) {
      collector.threshold = yield* asSize(youngest);
    }),
    is_tracked: oneArg((_py, _module, object) => py.bool(collector.isTracked(object))),
    is_finalized: oneArg((_py, _module, object) => py.bool(object.finalized)),
    get_objects: noArgs(() => py.list([...collector.objects()])),
    collect: withKeywords(["generation"], 0, function* (_py, _module, [oldest]) {
      const generation = oldest ? yield* asSize(oldest) : 2;
      if (generation < 0 || generation > 2) throw py.error("ValueError", "invalid generation");
      // A collection is under way.
      if (announced) return py.int(0);
      if (callbacks().length === 0) return py.int(yield* collector.collect());
      announced = true;
      yield* announce("start", generation, 0);
      const collected = yield* collector.collect();
      yield* announce("stop", generation, collected);
      announced = false;
      return py.int(collected);
    }),
    get_referents: variadic(function* (_py, _module, objects) {
      const found: PyAny[] = [];
      for (const object of objects) found.push(...(yield* referentsOf(object)));
      return py.list(found);
    }),
    get_referrers: variadic(function* (_py, _module, objects) {
      const found: PyAny[] = [];
      for (const holder of [...collector.objects()]) {
        if ((yield* referentsOf(holder)).some((held) => objects.includes(held))) found.push(holder);
      }
      return py.list(found);
    }),
  });
};
