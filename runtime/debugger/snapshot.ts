// What can be asked of a run between one stop and the next resume. Its ids mean nothing after that.
import { countOf, formulaFor, type Inspector, note, type Part, Refusal, type Shown, scopesOf } from "../inspect";
import type { HostFrame } from "../machine";
import type { Finding } from "../report";
import type { FrameView, Halt, Page, VariableView } from "./messages";

/** A client that cannot ask page by page gets this many items. */
const MOST_ITEMS = 1000;

/** After a longer text, the count would be cut off in a narrow pane. */
const SHORT_TEXT = 12;

/** A value's text, with the count of the object that it names. */
export function headline({ text, object }: Shown): string {
  const count = object && countOf(object);
  if (typeof count !== "number") return text;
  return text.length <= SHORT_TEXT ? `${text} · count ${count}` : `count ${count} · ${text}`;
}

export class Snapshot {
  readonly #frames = new Map<number, HostFrame | undefined>();
  readonly #parents = new Map<number, Shown>();

  constructor(
    private readonly inspector: Inspector,
    private readonly halt: Halt,
    /** Never gives one twice, so an id from an earlier stop is refused and not misread. */
    private readonly nextId: () => number,
  ) {}

  stack(thread: number): FrameView[] {
    const calls = this.#framesOf(thread)
      .toReversed()
      .map((frame) => {
        const { function: name, at } = frame.describe();
        return this.#frameView({ name, kind: "call", at }, frame);
      });
    const finding = thread === this.halt.thread ? this.halt.problem?.finding : undefined;
    return finding ? this.#withStory(calls, finding) : calls;
  }

  scopes(id: number): VariableView[] {
    const frame = this.#frame(id);
    const scopes = frame ? scopesOf(this.inspector, frame) : [];
    return scopes.map(({ name, variables }) => this.#view({ name, value: note("", { members: variables }) }));
  }

  variables(reference: number, { filter, start = 0, count }: Page): VariableView[] {
    const parent = this.#parents.get(reference);
    if (!parent) throw new Refusal("the run has moved on from this value");
    const { members, items } = parent;
    const parts = filter === "indexed" ? [] : [...(members?.() ?? [])];
    if (items && filter !== "named") {
      const end = Math.min(items.length, start + (count || MOST_ITEMS));
      for (let index = Math.max(start, 0); index < end; index++) parts.push(items.at(index));
    }
    return parts.map((part) => this.#view(part));
  }

  evaluate(expression: string, id: number | undefined): VariableView {
    const frame = id === undefined ? this.#framesOf(this.halt.thread).at(-1) : this.#frame(id);
    if (!frame) throw new Refusal("no call is running at this place, so it has no variables");
    return this.#view({ name: expression, value: formulaFor(this.inspector, frame, expression).value(frame) });
  }

  /** A leak is found long after its line ran, so a finding may need a frame of its own for the editor to show. */
  #withStory(calls: readonly FrameView[], finding: Finding): FrameView[] {
    const top = calls[0]?.at;
    const isOnTop = finding.file === "" || (top?.file === finding.file && top.line === finding.line);
    const own = isOnTop ? [] : [this.#frameView({ name: finding.function ?? finding.rule, kind: "call", at: finding })];
    const story = finding.related.filter(({ message }) => !message.startsWith("called from"));
    const steps = story.map((at) => this.#frameView({ name: at.message.replaceAll("`", ""), kind: "step", at }));
    const heading = steps.length > 0 ? [this.#frameView({ name: "How it came about", kind: "heading" })] : [];
    return [...own, ...calls, ...heading, ...steps];
  }

  #framesOf(thread: number): readonly HostFrame[] {
    return this.inspector.machine.scheduler.threads.find(({ id }) => id === thread)?.frames ?? [];
  }

  #frame(id: number): HostFrame | undefined {
    if (!this.#frames.has(id)) throw new Refusal("the run has moved on from this frame");
    return this.#frames.get(id);
  }

  #frameView(view: Omit<FrameView, "id">, frame?: HostFrame): FrameView {
    const id = this.nextId();
    this.#frames.set(id, frame);
    return { id, ...view };
  }

  #view({ name, value, isRemark }: Part): VariableView {
    const shown = this.inspector.show(value);
    const { type, members, items, at } = shown;
    const reference = members || items?.length ? this.nextId() : 0;
    if (reference) this.#parents.set(reference, shown);
    return { name, text: headline(shown), type, reference, items: items?.length, isRemark, at };
  }
}
