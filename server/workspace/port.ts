// The port to HPy, for the files of one check.
import { spanOf, type TranslationUnit } from "../../runtime/c";
import type { DisabledFix } from "../../runtime/report";
import { type ModulePort, planModulePort, portableModules, type Refactoring, refactor, scopesAt } from "../port";
import type { PortScope } from "../protocol/port";
import type { Check } from "./check";

export type { ModulePort };

/** For each module that the files asked for define: the verdict, and the edits that bear it out. Nothing is written. */
export function portsIn({ model, shown, context }: Check): readonly ModulePort[] {
  const modules = model
    ? portableModules(model).filter(({ unit }) => unit.files.some(({ path }) => shown.has(path)))
    : [];
  return model ? modules.map((module) => planModulePort(model, module, context.configuration)) : [];
}

/** What can be offered at an offset of a file, narrowest first. It only looks, so it is cheap. */
export function portScopesAt(check: Check, path: string, offset: number): readonly PortScope[] {
  const unit = unitOf(check, path);
  if (!check.model || !unit || !portableModules(check.model).some((module) => module.unit === unit)) return [];
  const item = unit.items.find((each) => {
    const { file, start, end } = spanOf(each);
    return file.path === path && start <= offset && offset <= end;
  });
  return item ? scopesAt(check.model, unit, check.context.configuration, item) : [];
}

/** The edits of one refactoring, or the reason that there are none. */
export function portRefactoring(check: Check, path: string, scope: PortScope): Refactoring | DisabledFix {
  const unit = unitOf(check, path);
  if (!check.model || !unit) return { title: "Port to HPy", disabled: "this file is no part of an extension" };
  return refactor(check.model, unit, check.context.configuration, scope);
}

function unitOf({ units }: Check, path: string): TranslationUnit | undefined {
  return (
    units.find(({ main }) => main.path === path) ?? units.find(({ files }) => files.some((file) => file.path === path))
  );
}
