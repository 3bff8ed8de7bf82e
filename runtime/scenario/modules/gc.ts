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
import { addValues, given, type NativeModule } from "./define";

export const gcModule: NativeModule = (module) => {
  const { py } = module;
  const { collector } = py;
  const listed = new Py(py.list([]));
  addValues(module, { garbage: py.list([]), callbacks: listed.borrow() });
  const callbacks = (): PyAny[] => listed.borrow().items();
  let announced = false;
  /** The thresholds of the older generations, which are only remembered. */
  const older = [10, 10];
  const tracked = (): number => collector.objects().length;
  let survivors = tracked();

  function* collect(): Task<number> {
    const collected = yield* collector.collect();
    survivors = tracked();
    return collected;
  }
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
    get_threshold: noArgs(() => py.tuple([collector.threshold, ...older].map((count) => py.int(count)))),
    set_threshold: positional(1, 3, function* (_py, _module, [youngest, ...others]) {
      collector.threshold = yield* asSize(youngest);
      for (const [at, count] of others.entries()) if (count) older[at] = yield* asSize(count);
    }),
    get_count: noArgs(() => py.tuple([Math.max(tracked() - survivors, 0), 0, 0].map((count) => py.int(count)))),
    get_debug: noArgs(() => py.int(0)),
    set_debug: oneArg(function* (_py, _module, flags) {
      if ((yield* asSize(flags)) !== 0) throw new Unsupported("`gc.set_debug` with any flag is not modelled");
    }),
    is_tracked: oneArg((_py, _module, object) => py.bool(collector.isTracked(object))),
    is_finalized: oneArg((_py, _module, object) => py.bool(object.finalized)),
    get_objects: withKeywords(["generation"], 0, (_py, _module, [generation]) => {
      if (given(generation)) throw new Unsupported("`gc.get_objects` of one generation is not modelled");
      return py.list(collector.objects());
    }),
    collect: withKeywords(["generation"], 0, function* (_py, _module, [oldest]) {
      const generation = oldest ? yield* asSize(oldest) : 2;
      if (generation < 0 || generation > 2) throw py.error("ValueError", "invalid generation");
      // A collection is under way.
      if (announced) return py.int(0);
      if (callbacks().length === 0) return py.int(yield* collect());
      announced = true;
      yield* announce("start", generation, 0);
      const collected = yield* collect();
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
