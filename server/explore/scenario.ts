import type { Configuration, RuntimeName } from "../../runtime/api";
import type { TranslationUnit } from "../../runtime/c";
import type { Focus } from "../../runtime/report";
import { Model } from "../model";
import { scopeOf } from "./focus";
import { functionMisuses, instanceFor, typeMisuses } from "./misuse";
import { preludeFor } from "./prelude";
import { indented, isPlainName, quote } from "./python-text";
import { cycleSteps, functionSteps, instanceSteps, makeSteps } from "./steps";
import { type ModuleSubject, subjectOf } from "./subjects";
import { threadMisuses } from "./threads";

export interface ScenarioOptions {
  readonly focus?: Focus;
  /** On `free-threaded`, every call is also made from two threads at once. */
  readonly runtime?: RuntimeName;
}

const NO_MODULE =
  'raise SystemExit("There is no PyInit_ function and no HPy_MODINIT, so there is no module to import.")\n';

const HEADER = `"""Made by Portwright from the module's C. It is plain Python: edit it, keep it, and run it on the real build too.

The steps come after the helpers. The last lines say which parts run.
"""`;

type Part = readonly [name: string, body: readonly string[]];

function definition([name, body]: Part): string {
  return [`def ${name}():`, ...indented(body)].join("\n");
}

/** The makers that the parts call, and those that these call. Makers that need each other get `None` for the second. */
function makersFor(module: ModuleSubject, parts: readonly Part[]): Part[] {
  const bodies = new Map(module.types.map((type) => [`make_${type.suffix}`, makeSteps(type, module)]));
  const needed = new Map<string, readonly string[]>();
  const resolve = (lines: readonly string[], callers: readonly string[]): string[] =>
    lines.map((line) =>
      line.replace(/\b(make_\w+)(\(\))?/g, (call, name: string) => {
        if (callers.includes(name)) return "None";
        const body = bodies.get(name);
        if (body && !needed.has(name)) needed.set(name, resolve(body, [...callers, name]));
        return call;
      }),
    );
  for (const [, body] of parts) resolve(body, []);
  return [...bodies.keys()].flatMap((name): Part[] => (needed.has(name) ? [[name, needed.get(name) ?? []]] : []));
}

function moduleScript(module: ModuleSubject, name: string, { python }: Configuration, hasGil: boolean): string {
  const chosen = module.types.filter(({ isChosen }) => isChosen);
  const hasBody = ([, body]: Part): boolean => body.length > 0;
  const uses = [
    ...chosen.flatMap((type): Part[] => {
      const cycle = type.hasLifeCycle ? cycleSteps(type) : [];
      return [
        [`use_${type.suffix}`, [...instanceFor(type), ...instanceSteps(type)]],
        [`tie_${type.suffix}`, cycle.length > 0 ? [...instanceFor(type), ...cycle] : []],
      ];
    }),
    ["call_functions", functionSteps(module, name)] as const,
  ].filter(hasBody);
  const misuses = [
    ...chosen.map((type) => typeMisuses(type, module, python)),
    functionMisuses(module),
    threadMisuses(module, hasGil),
  ]
    .flatMap((topics) => Object.entries(topics).map(([topic, body]): Part => [`misuse_${topic}`, body]))
    .filter(hasBody);
  const parts = [...uses, ...misuses];
  const finish = [
    ...uses.map(([part]) => `${part}()`),
    "gc.collect()",
    ...(misuses.length > 0 ? ["", "# What Python allows and the module may not expect."] : []),
    ...misuses.map(([part]) => `${part}()`),
  ];
  const load = isPlainName(name) ? `import ${name} as module` : `module = __import__(${quote(name)})`;
  return [load, ...[...makersFor(module, parts), ...parts].map(definition), finish.join("\n")].join("\n\n\n");
}

/**
 * Plain Python that uses whatever the units' modules offer: it creates each type, fills its members, calls every
 * function and method, ties a cycle, drops everything and collects. Then it misuses them. It catches the exceptions that it provokes.
 */
export function generateScenario(
  units: readonly TranslationUnit[],
  configuration: Configuration,
  { focus, runtime }: ScenarioOptions = {},
): string {
  const model = new Model(units);
  const scope = scopeOf(model, focus);
  const scripts = model.modules.flatMap((module) => {
    if (!module.init || !module.name) return [];
    const subject = subjectOf(model, configuration.python, module, scope);
    return [moduleScript(subject, module.name, configuration, runtime !== "free-threaded")];
  });
  if (scripts.length === 0) return NO_MODULE;
  const script = scripts.join("\n\n\n");
  return `${HEADER}\n\n${preludeFor(script)}\n\n\n${script}\n`;
}
