import {
  addFunctions,
  asSize,
  noArgs,
  oneArg,
  type PyAny,
  positional,
  referentsOf,
  variadic,
  withKeywords,
} from "../../objects";
import { addValues, type NativeModule } from "./define";

export const gcModule: NativeModule = (module) => {
  const { py } = module;
  const { collector } = py;
  addValues(module, { garbage: py.list([]) });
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
    collect: withKeywords(["generation"], 0, function* () {
      return py.int(yield* collector.collect());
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
