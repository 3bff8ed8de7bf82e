// `HPyType_FromSpec`: checks a spec in HPy's order, and turns it into one that the object layer builds.
import { apiConstant, HPY_SHAPES, type HpyShape, type TypeLayout } from "../../api";
import { type Address, Fault, type Task } from "../../machine";
import {
  bestBase,
  calculateMetaclass,
  isSlotName,
  MemberFlag,
  type PyAny,
  type PyMember,
  PyTuple,
  type PyType,
  readMemberTable,
  type SlotFunction,
  type SlotName,
  slotAddress,
  slotNamesById,
  TypeFlag,
  type TypeSpec,
  typeFromSpec,
} from "../../objects";
import { CStruct, structsAt } from "../c-struct";
import { type Definitions, memberOf, methodOf, readDefinitions } from "../definitions";
import { hold } from "../references/hold";
import type { HpyRuntime } from "../runtime";
import { fieldGetSet, getSetOf, isObjectMember } from "./attributes";
import { callInstance, newCallable, trampolineFor } from "./call-protocol";
import { checkMember, layOut } from "./layout";
import { metaclassIn, readParameters } from "./parameters";
import { adaptSlot } from "./slots";
import { checkStruct, declaredStruct } from "./struct-checks";
import { clearFields, deallocate } from "./teardown";

/** The bit by which HPy knows its own types. */
const IS_HPY_TYPE = 1 << 2;
const CALL_OFFSET = "__vectorcalloffset__";

/** Functions by the name of their slot. */
type SlotMap = Map<string, Address>;

/** A snippet may leave the name out: `Dog_spec` then makes `snippet.Dog`. */
function nameIn(hpy: HpyRuntime, spec: CStruct): string {
  const name = spec.text("name");
  if (name !== undefined) return name;
  if (hpy.source.isSnippet) return `snippet.${spec.variable?.replace(/_?spec$/i, "") || "Type"}`;
  throw new Fault("invalid-spec", `${spec.variable ? `\`${spec.variable}\`` : "the spec"} has no \`.name\``);
}

function slotName(hpy: HpyRuntime, id: number): string {
  const name = id === apiConstant(hpy.py.version, "HPy_tp_destroy") ? "tp_destroy" : slotNamesById(hpy.py).get(id);
  if (name) return name;
  throw hpy.refuse("invalid-spec", "RuntimeError", "invalid slot offset");
}

function legacySlotsIn(hpy: HpyRuntime, spec: CStruct): SlotMap {
  const slots = structsAt(hpy.py, spec.word("legacy_slots"), "PyType_Slot", (slot) => slot.int("slot") === 0);
  return new Map(slots.map((slot) => [slotName(hpy, slot.int("slot")), slot.word("pfunc")]));
}

function checkedShape(hpy: HpyRuntime, spec: CStruct, own: SlotMap, legacy: SlotMap): HpyShape {
  const shape = HPY_SHAPES[spec.int("builtin_shape") + 1];
  if (spec.word("legacy_slots") !== 0 && shape !== "Legacy") {
    const message = "cannot specify .legacy_slots without setting .builtin_shape=HPyType_BuiltinShape_Legacy";
    throw hpy.refuse("invalid-spec", "TypeError", message);
  }
  if (legacy.has("tp_dealloc") && (own.has("tp_traverse") || own.has("tp_destroy"))) {
    throw hpy.refuse(
      "legacy-dealloc-conflict",
      "TypeError",
      "legacy tp_dealloc is incompatible with HPy_tp_traverse or HPy_tp_destroy.",
    );
  }
  if (legacy.has("tp_clear") && own.has("tp_traverse")) {
    const message = "HPy ignores the legacy `Py_tp_clear` of a type that has `HPy_tp_traverse`";
    hpy.py.machine.report({ rule: "legacy-dealloc-conflict", severity: "warning", message });
  }
  if (spec.int("flags") & TypeFlag.HAVE_GC && !own.has("tp_traverse")) {
    throw hpy.refuse(
      "invalid-spec",
      "ValueError",
      "You must provide an HPy_tp_traverse slot if you specify HPy_TPFLAGS_HAVE_GC",
    );
  }
  if (shape) return shape;
  throw hpy.refuse("invalid-spec", "ValueError", `invalid shape: ${spec.int("builtin_shape")}`);
}

function attributesOf(
  hpy: HpyRuntime,
  name: string,
  definitions: Definitions,
  legacyMembers: readonly PyMember[],
  layout: TypeLayout,
): Required<Pick<TypeSpec, "methods" | "members" | "getsets">> {
  const { py } = hpy;
  const methods = definitions.methods.map((method) => methodOf(hpy, method));
  const declared = definitions.members.map(
    (definition) => [definition, memberOf(definition, layout.payloadOffset)] as const,
  );
  const all = [...declared.map(([, member]) => member), ...legacyMembers];
  const hidden = layout.vectorcallOffset;
  if (layout.payloadSize === 0 && hidden === undefined && all.length > 0) {
    throw hpy.refuse("basicsize-mismatch", "TypeError", "Type claims to have basicsize==0 but defines members");
  }
  if (hidden !== undefined && all.some((member) => member.name === CALL_OFFSET)) {
    throw hpy.refuse(
      "invalid-spec",
      "TypeError",
      `Cannot have HPy_tp_call and explicit member'${CALL_OFFSET}'. Specify just one of them.`,
    );
  }
  for (const member of all) checkMember(hpy, name, layout, member);
  const members: PyMember[] = declared.map(([, member]) => member).filter((member) => !isObjectMember(member));
  const sizeType = apiConstant(py.version, "HPyMember_HPYSSIZET") ?? 0;
  if (hidden !== undefined)
    members.unshift({ name: CALL_OFFSET, type: sizeType, offset: hidden, flags: MemberFlag.READONLY });
  const getsets = [
    ...definitions.getsets.map((getset) => getSetOf(hpy, getset)),
    ...declared
      .filter(([, member]) => isObjectMember(member))
      .map(([definition, member]) => fieldGetSet(hpy, definition, member, layout.payloadOffset > 0)),
  ];
  return { methods: firstOfEach(methods), members, getsets: firstOfEach(getsets) };
}

function firstOfEach<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  return Object.fromEntries(
    entries.filter(([name], index) => entries.findIndex(([other]) => other === name) === index),
  );
}

/** HPy's own slots first, then the legacy ones, then those that the runtime supplies: the last of a name wins. */
function slotsOf(hpy: HpyRuntime, own: SlotMap, legacy: SlotMap, isCallable: boolean): SlotMap {
  const slots: SlotMap = new Map();
  for (const [name, target] of own) {
    const adapted = isSlotName(name) ? adaptSlot(hpy, name, target) : undefined;
    if (adapted !== undefined) slots.set(name, adapted);
  }
  for (const [name, pointer] of legacy) slots.set(name, pointer);
  const supply = <N extends SlotName>(name: N, slot: SlotFunction<N>): void => {
    slots.set(
      name,
      hpy.types.slotFor(name, () => slotAddress(hpy.py, name, `HPy's ${name}`, slot)),
    );
  };
  if (isCallable) supply("tp_call", (_, self, args, kwargs) => callInstance(hpy, self, args, kwargs));
  if (isCallable && !own.has("tp_new"))
    supply("tp_new", (_, type, args, kwargs) => newCallable(hpy, type, args, kwargs));
  if (own.has("tp_traverse") || own.has("tp_destroy")) supply("tp_dealloc", (_, self) => deallocate(hpy, self));
  if (own.has("tp_traverse")) supply("tp_clear", (_, self) => clearFields(hpy, self));
  return slots;
}

/** Before 3.12, CPython cannot be asked for a metaclass. HPy makes a plain heap type, copies it, and never releases it. */
function* withMetaclass(hpy: HpyRuntime, spec: TypeSpec, metaclass: PyType): Task<PyType> {
  const { py } = hpy;
  const note = (message: string): void => py.trace.record("type-created", undefined, message);
  const hasOwnNew = metaclass.slotPointer("tp_new") !== py.types.type.slotPointer("tp_new");
  if (py.minor >= 12) {
    if (hasOwnNew || !metaclass.isSubtype(py.types.type)) hpy.reportAtImport("invalid-metaclass", unfit(metaclass));
    note(`HPy makes \`${spec.name}\` with \`PyType_FromMetaclass\``);
    return yield* typeFromSpec(py, { ...spec, metaclass });
  }
  note(`HPy makes a temporary heap type for \`${spec.name}\`, as this Python has no \`PyType_FromMetaclass\``);
  const temporary = yield* typeFromSpec(py, spec);
  if (hasOwnNew) {
    hpy.reportAtImport("invalid-metaclass", unfit(metaclass));
    throw py.error("TypeError", "Metaclasses with custom tp_new are not supported.");
  }
  hold(temporary);
  note(`HPy copies the temporary type into a new \`${metaclass.name}\``);
  return yield* typeFromSpec(py, { ...spec, metaclass });
}

function unfit(metaclass: PyType): string {
  const problem = metaclass.isSubtype(metaclass.py.types.type) ? "has its own `tp_new`" : "does not derive from `type`";
  return `\`${metaclass.name}\` ${problem}, so it cannot be the metaclass of a type made from a spec`;
}

export function* typeFromHpySpec(hpy: HpyRuntime, address: Address, parametersAt: Address): Task<PyType> {
  const { py, types } = hpy;
  const spec = new CStruct(py, "HPyType_Spec", address);
  const name = nameIn(hpy, spec);
  const parameters = readParameters(hpy, parametersAt, name);
  const definitions = readDefinitions(spec);
  const own: SlotMap = new Map(definitions.slots.map(({ id, target }) => [slotName(hpy, id), target]));
  const legacy = legacySlotsIn(hpy, spec);
  const shape = checkedShape(hpy, spec, own, legacy);
  const bases = basesFor(hpy, parameters.bases, legacy);
  if (py.minor >= 12) calculateMetaclass(py.types.type, bases);
  const base = bestBase(py, bases);
  const itemsize = spec.int("itemsize");
  const call = own.get("tp_call");
  const layout = layOut(
    hpy,
    name,
    { basicsize: spec.int("basicsize"), itemsize, shape, hasCallSlot: call !== undefined },
    base,
  );
  const legacyMembers = readMemberTable(py, legacy.get("tp_members") ?? 0);
  const attributes = attributesOf(hpy, name, definitions, legacyMembers, layout);
  const struct = declaredStruct(hpy, spec);
  if (struct) checkStruct(hpy, { name, shape, struct, base, members: definitions.members, legacyMembers });
  const isCallable = [...attributes.members, ...legacyMembers].some((member) => member.name === CALL_OFFSET);
  const built: TypeSpec = {
    ...attributes,
    name,
    bases,
    itemsize,
    basicsize: layout.payloadSize === 0 && call === undefined ? 0 : layout.basicsize,
    flags: spec.int("flags") | IS_HPY_TYPE | (isCallable ? TypeFlag.HAVE_VECTORCALL : 0),
    slots: slotsOf(hpy, own, legacy, isCallable),
    doc: spec.text("doc"),
  };
  const metaclass = yield* metaclassIn(hpy, parameters);
  const type = yield* metaclass ? withMetaclass(hpy, built, metaclass) : typeFromSpec(py, built);
  if (layout.problems.some(({ kind }) => kind === "legacy-inherits-pure")) {
    throw hpy.refuse(
      "legacy-inherits-pure",
      "TypeError",
      "A legacy type should not inherit its memory layout from a pure type",
    );
  }
  const defaultCall = call === undefined ? 0 : trampolineFor(hpy, call);
  types.add(type, {
    shape,
    layout,
    struct,
    traverse: own.get("tp_traverse"),
    destroy: own.get("tp_destroy"),
    defaultCall,
    createdAt: py.machine.here(),
  });
  return type;
}

/** A legacy type may name its bases in its slots. */
function basesFor({ py }: HpyRuntime, given: readonly PyAny[], legacy: SlotMap): readonly PyAny[] {
  if (given.length > 0) return given;
  const slot =
    py.optionalAt(legacy.get("tp_bases") ?? 0) ?? py.optionalAt(legacy.get("tp_base") ?? 0) ?? py.types.object;
  return slot.downcast(PyTuple)?.items() ?? [slot];
}
