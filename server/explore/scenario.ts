import type { Configuration } from "../../runtime/api";
import type { TranslationUnit } from "../../runtime/c";
import type { Focus } from "../../runtime/report";
import { ancestorsOf, Model, type ModuleDefinition, type TypeDefinition } from "../model";
import { entryPointsOf, scopeOf } from "./focus";
import { functionMisuses, MISUSE_PRELUDE, typeMisuses } from "./misuse";
import { isMisuse } from "./outline";
import { PRELUDE } from "./prelude";
import { attribute, isPlainName, quote } from "./python-text";
import { constructorChoices, cycleSteps, functionSteps, instanceSteps, type Subject } from "./steps";

const NO_MODULE =
  'raise SystemExit("There is no PyInit_ function and no HPy_MODINIT, so there is no module to import.")\n';

function definition(header: string, body: readonly string[]): string {
  return `def ${header}:\n${body.map((line) => `    ${line}\n`).join("")}`;
}

/** A type that the model did not see exported may still be there, under its own name. */
function classOf(type: TypeDefinition): string {
  return type.exportedAs ? attribute("module", type.exportedAs) : `getattr(module, ${quote(type.label)}, None)`;
}

function typeFunctions(whole: Subject, type: TypeDefinition, suffix: string): string[] {
  const isWhole = whole.scope.hasLifeCycle(type);
  const subject = isWhole ? { ...whole, scope: scopeOf(whole.model, undefined) } : whole;
  const steps = instanceSteps(subject, type);
  const cycle = cycleSteps(steps);
  const make = definition(`make_${suffix}()`, [
    `cls = ${classOf(type)}`,
    `return create(cls, ${constructorChoices(subject, type)}) if isinstance(cls, type) else None`,
  ]);
  if (!isWhole && ![type, ...ancestorsOf(type)].flatMap(entryPointsOf).some(subject.scope.leadsThere)) return [make];
  const guard = [`obj = make_${suffix}()`, "if obj is None:", "    return"];
  const other = steps.some((step) => /\(other[,)]/.test(step)) ? [`other = make_${suffix}()`] : [];
  const use = definition(`use_${suffix}()`, [...guard, ...other, ...steps]);
  const tie = cycle.length > 0 ? [definition(`tie_${suffix}()`, [...guard, ...cycle])] : [];
  const findClass = [`cls = ${classOf(type)}`, "if not isinstance(cls, type):", "    return"];
  const misuses = Object.entries(typeMisuses(subject, type)).flatMap(([topic, body]) =>
    body.length > 0 ? [definition(`misuse_${suffix}_${topic}()`, [...findClass, ...body])] : [],
  );
  return [make, use, ...tie, ...misuses];
}

function moduleScript(subject: Subject, module: ModuleDefinition, name: string): string {
  const types = subject.model.types.filter((type) => (type.module ?? module) === module);
  const suffixes = types.map(({ label }, at) =>
    isPlainName(label) && types.findIndex((other) => other.label === label) === at ? label : String(at + 1),
  );
  const functions = types.flatMap((type, at) => typeFunctions(subject, type, suffixes[at] ?? ""));
  const calls = functionSteps(subject, module, "*instances");
  if (calls.length > 0) {
    const made = suffixes.map((suffix) => `make_${suffix}()`).join(", ");
    const instances = `instances = [each for each in [${made}] if each is not None]`;
    functions.push(definition("call_functions()", [instances, `print(${quote(name)})`, ...calls]));
  }
  const misuses = functionMisuses(subject, module);
  if (misuses.length > 0) functions.push(definition("misuse_functions()", misuses));
  const entries = functions.flatMap((text) => /^def ((?!make_)\w+)/.exec(text)?.[1] ?? []);
  const load = isPlainName(name) ? `import ${name} as module` : `module = __import__(${quote(name)})`;
  const finish = [
    ...entries.filter((entry) => !isMisuse(entry)).map((entry) => `${entry}()`),
    'print("collected", gc.collect(), "objects")',
    ...entries.filter(isMisuse).map((entry) => `${entry}()`),
  ];
  return [`${load}\n`, ...functions, `${finish.join("\n")}\n`].join("\n\n");
}

/**
 * Plain Python that uses whatever the units' modules offer: it creates each type, fills its members, calls every
 * function and method, ties a cycle, drops everything and collects. Then it misuses them. It catches the exceptions that it provokes.
 */
export function generateScenario(
  units: readonly TranslationUnit[],
  configuration: Configuration,
  focus?: Focus,
): string {
  const model = new Model(units);
  const subject = { model, python: configuration.python, scope: scopeOf(model, focus) };
  const scripts = subject.model.modules.flatMap((module) =>
    module.init && module.name ? [moduleScript(subject, module, module.name)] : [],
  );
  return scripts.length === 0
    ? NO_MODULE
    : [`import gc\nimport weakref\n\n${PRELUDE}\n${MISUSE_PRELUDE}`, ...scripts].join("\n\n");
}
