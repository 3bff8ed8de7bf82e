// Reads a table of `HPyDef`s.
import { apiFacts } from "../api";
import { type Address, Fault } from "../machine";
import { type Keywords, MemberFlag, type Method, type PyAny, type PyMember, type Python } from "../objects";
import { CStruct } from "./c-struct";
import type { Passed } from "./calls";
import type { HpyRuntime } from "./runtime";

export interface SlotDefinition {
  readonly id: number;
  readonly target: Address;
}

export interface Definitions {
  readonly slots: readonly SlotDefinition[];
  readonly methods: readonly CStruct[];
  readonly members: readonly CStruct[];
  readonly getsets: readonly CStruct[];
}

/** In the order of `HPyDef_Kind`, from 1. */
const KINDS = [
  ["slot", "HPySlot"],
  ["meth", "HPyMeth"],
  ["member", "HPyMember"],
  ["getset", "HPyGetSet"],
] as const;

/** An `HPyDef` is an exported symbol, so the dynamic linker prefers the C library's of the same name. */
function checkSymbol({ py, variable, site }: CStruct): void {
  if (!variable || apiFacts(variable)?.family !== "libc") return;
  const message = `the \`HPyDef\` \`${variable}\` is named like a function of the C library, which takes its place on loading: add a prefix`;
  py.machine.report({ rule: "hpy-known-bug", message, at: site });
}

/** `owner` is a type's spec or a module's definition. */
export function readDefinitions(owner: CStruct): Definitions {
  const all = owner.pointers("defines").map((address) => new CStruct(owner.py, "HPyDef", address));
  const stranger = all.find((definition) => !KINDS[definition.int("kind") - 1]);
  if (stranger)
    throw new Fault("invalid-spec", `\`defines\` lists ${stranger.variable ?? "something"} that is not an \`HPyDef\``);
  for (const definition of all) checkSymbol(definition);
  const [slots = [], methods = [], members = [], getsets = []] = KINDS.map(([field, struct], index) =>
    all
      .filter((definition) => definition.int("kind") === index + 1)
      .map((definition) => definition.embedded(field, struct)),
  );
  return {
    slots: slots.map((slot) => ({ id: slot.int("slot"), target: slot.word("impl") })),
    methods,
    members,
    getsets,
  };
}

/** What `HPyFunc_KEYWORDS` passes after `self`. */
export function withKeywordNames(py: Python, args: readonly PyAny[], kwargs: Keywords | undefined): Passed[] {
  if (!kwargs?.size) return [args, args.length, undefined];
  return [[...args, ...kwargs.values()], args.length, py.tuple([...kwargs.keys()].map((name) => py.intern(name)))];
}

interface Convention {
  readonly accepts: Method["accepts"];
  readonly pass: typeof withKeywordNames;
}

/** In the order of `HPyFunc_Signature`, from 1: `VARARGS`, `KEYWORDS`, `NOARGS`, `O`. */
const CONVENTIONS: readonly Convention[] = [
  { accepts: "positional", pass: (_, args) => [args, args.length] },
  { accepts: "anything", pass: withKeywordNames },
  { accepts: "nothing", pass: () => [] },
  { accepts: "one", pass: (_, args) => [args[0]] },
];

export function methodOf(hpy: HpyRuntime, definition: CStruct): readonly [string, Method] {
  const name = definition.text("name") ?? "";
  const convention = CONVENTIONS[definition.int("signature") - 1];
  if (!convention) throw hpy.refuse("signature-mismatch", "ValueError", "Unsupported HPyMeth signature");
  const target = definition.word("impl");
  const call: Method["call"] = (py, self, args, kwargs) =>
    hpy.calls.forObject(target, [self, ...convention.pass(py, args, kwargs)]);
  return [name, { accepts: convention.accepts, doc: definition.text("doc"), call }];
}

/** `payloadOffset` is where the user's struct starts. */
export function memberOf(definition: CStruct, payloadOffset: number): PyMember {
  return {
    name: definition.text("name") ?? "",
    type: definition.int("type"),
    offset: payloadOffset + definition.word("offset"),
    flags: definition.int("readonly") === 0 ? 0 : MemberFlag.READONLY,
    doc: definition.text("doc"),
  };
}
