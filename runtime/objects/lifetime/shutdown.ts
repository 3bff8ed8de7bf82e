import type { Task } from "../../machine/task";
import type { Python } from "../python";
import { PyModule } from "../storage/module";
import { PyStr } from "../storage/str";
import { auditReferences } from "./audit";

/** Lets go of the modules and collects; then empties those that survive, newest first, and collects again. */
export function* shutDown(py: Python, audit: boolean): Task<void> {
  const modules = py.modules.values().filter((module) => module instanceof PyModule);
  yield* py.scope(() => {
    py.takePending();
    py.signals.clear();
    py.modules.clear();
  });
  yield* py.collector.collect();
  for (const module of modules.reverse()) if (module.alive) yield* py.scope(() => emptyModule(py.hold(module)));
  yield* py.collector.collect();
  if (audit) auditReferences(py);
}

/** Private names go first, so that finalizers of the rest run in an order that a programmer can choose. */
function* emptyModule(module: PyModule): Task<void> {
  const { py } = module;
  const dict = py.hold(module.dict);
  const names = dict.keys().flatMap((key) => (key instanceof PyStr && key.text !== "__builtins__" ? [key.text] : []));
  for (const name of [...names.filter((text) => /^_(?!_)/.test(text)), ...names]) {
    yield* py.scope(() => dict.setString(name, py.None));
  }
}
