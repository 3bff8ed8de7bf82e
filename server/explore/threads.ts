// The lines that call a module from two threads at once.
import type { Signature } from "./interfaces";
import { instanceFor, loop, type Misuses, pokes } from "./misuse";
import { indented, quote } from "./python-text";
import { poke } from "./steps";
import type { Callables, ModuleSubject, TypeSubject } from "./subjects";

const ROUNDS = 3;
/** A list or dict with something in it, alone or as the first such item of a tuple. */
const CONTAINER = /^[[{].+[\]}]$|(?<=^\([^"[{]*)\[[^"[\]]+\]/;

function twice(work: readonly string[]): string[] {
  return work.length > 0 ? ["def work():", ...indented(work), "", "together(work, work)"] : [];
}

/** One thread passes a list or a dict while another replaces what is in it. */
function contended(owner: string, signatures: readonly Signature[]): string[] {
  return signatures.flatMap(({ name, lists }) => {
    const list = lists.at(-1) ?? [];
    const at = list.findIndex((each) => CONTAINER.test(each));
    const [container] = CONTAINER.exec(list[at] ?? "") ?? [];
    if (!container) return [];
    const use = poke(owner, name, list.with(at, list[at]?.replace(CONTAINER, "shared") ?? ""));
    return [`shared = ${container}`, `contend(lambda: ${use}, shared, lambda: ${container})`];
  });
}

function shared(owner: string, { chosen }: Callables, more: readonly string[]): string[] {
  const lasting = chosen.filter(({ ends }) => !ends);
  return [...twice(loop(ROUNDS, [...more, ...pokes(owner, lasting)])), ...contended(owner, lasting)];
}

function instanceThreads(subject: TypeSubject, hasGil: boolean): string[] {
  // Under the GIL, sharing one instance between threads is the caller's mistake.
  if (hasGil)
    return subject.detaching.length > 0 ? twice([...instanceFor(subject), ...pokes("obj", subject.detaching)]) : [];
  const attributes = subject.chosenAttributes.flatMap(({ name, values }) => [
    ...(values ? [`quietly(setattr, obj, ${quote(name)}, ${values.right[0] ?? "Thing()"})`] : []),
    `quietly(getattr, obj, ${quote(name)})`,
  ]);
  const body = shared("obj", subject, [
    ...(subject.hasLifeCycle ? [`quietly(make_${subject.suffix})`] : []),
    ...attributes,
  ]);
  return body.length > 0 ? [...instanceFor(subject), ...body] : [];
}

/** With a GIL, only the calls that let go of it can overlap. */
export function threadMisuses(module: ModuleSubject, hasGil: boolean): Misuses {
  const types = module.types
    .filter(({ isChosen }) => isChosen)
    .map((type) => [`${type.suffix}_threads`, instanceThreads(type, hasGil)]);
  return {
    ...Object.fromEntries(types),
    threads: hasGil ? twice(pokes("module", module.detaching)) : shared("module", module, []),
  };
}
