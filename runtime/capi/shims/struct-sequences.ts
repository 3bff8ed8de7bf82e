// Struct sequences: tuples whose items have names, and which may have more items than they show.
import type { Address, Task } from "../../machine";
import {
  bindArguments,
  MemberFlag,
  MemberType,
  newMethodDescriptor,
  noArgs,
  PyDict,
  PyInt,
  type PyMember,
  PyMemberDescriptor,
  PySequence,
  PyTuple,
  type PyType,
  type Python,
  readyType,
  reprText,
  type SlotFunction,
  slotAddress,
  typeFromSpec,
  type Visitor,
} from "../../objects";
import { Struct } from "../c-memory";
import { A_TUPLE } from "../kinds";
import { assumed, POINTER, TYPE, VALUE } from "../parameters";
import { type Caller, leaf, named, type Shims, shim } from "../shim";
import { UNNAMED_FIELD } from "../variables";
import { fastSequence } from "./abstract";
import { overwriteItem } from "./sequences";

const POINTER_SIZE = 8;

class PyStructSequence extends PyTuple {
  /** With the hidden ones. */
  fieldCount = 0;

  override traverse(visit: Visitor): void {
    for (let index = 0; index < this.fieldCount; index++) visit(this.peek(index));
  }

  override clear(): void {
    for (let index = 0; index < this.fieldCount; index++) this.set(index, undefined);
  }
}

interface Description {
  readonly name: string;
  readonly doc: string | undefined;
  readonly visible: number;
  readonly fieldCount: number;
  readonly members: readonly PyMember[];
}

function readDescription(py: Python, address: Address): Description {
  const description = new Struct(py, "PyStructSequence_Desc", address);
  const members: PyMember[] = [];
  let fieldCount = 0;
  for (; ; fieldCount++) {
    const field = new Struct(
      py,
      "PyStructSequence_Field",
      description.word("fields") + fieldCount * py.layout.sizeOf("PyStructSequence_Field"),
    );
    const name = field.text("name");
    if (name === undefined) break;
    const offset = py.layout.tupleItems + fieldCount * POINTER_SIZE;
    if (name !== UNNAMED_FIELD)
      members.push({ name, type: MemberType.OBJECT, offset, flags: MemberFlag.READONLY, doc: field.text("doc") });
  }
  return {
    name: description.text("name") ?? "",
    doc: description.text("doc"),
    visible: description.int("n_in_sequence"),
    fieldCount,
    members,
  };
}

function countOf(type: PyType, key: string): number {
  const count = type.dict.getString(key);
  if (count instanceof PyInt) return Number(count.value);
  throw type.py.error("TypeError", `Missed attribute '${key}' of type ${type.name}`);
}

/** In the order of their items. */
function namesOf(type: PyType): string[] {
  const members = type.dict.values().flatMap((value) => (value instanceof PyMemberDescriptor ? [value.member] : []));
  return members.sort((a, b) => a.offset - b.offset).map(({ name }) => name);
}

function blank(type: PyType): PyStructSequence {
  const { py } = type;
  const [fieldCount, visible] = [countOf(type, "n_fields"), countOf(type, "n_sequence_fields")];
  const sequence = py.heap.create(PyStructSequence, type, fieldCount);
  sequence.fieldCount = fieldCount;
  py.memory.writeInt(sequence.address + py.layout.size, 8, visible);
  return sequence;
}

const construct: SlotFunction<"tp_new"> = function* (py, type, args, kwargs) {
  const [source, dict] = bindArguments(py, "structseq", ["sequence", "dict"], 1, args, kwargs);
  const given = yield* fastSequence(source, py.str("constructor requires a sequence"));
  const items = given instanceof PySequence ? given.items() : [];
  if (dict && !(dict instanceof PyDict))
    throw py.error("TypeError", `${type.name}() takes a dict as second arg, if any`);
  const sequence = blank(type);
  const { length: least, fieldCount: most } = sequence;
  if (items.length < least || items.length > most) {
    const wanted = least === most ? `a ${least}` : items.length < least ? `an at least ${least}` : `an at most ${most}`;
    throw py.error("TypeError", `${type.name}() takes ${wanted}-sequence (${items.length}-sequence given)`);
  }
  const names = namesOf(type);
  for (let index = 0; index < most; index++)
    sequence.set(index, items[index] ?? dict?.getString(names.at(index - most) ?? "") ?? py.None);
  return sequence;
};

const show: SlotFunction<"tp_repr"> = function* (py, self) {
  const names = namesOf(self.type);
  const parts: string[] = [];
  for (const [index, item] of (self.downcast(PyTuple)?.items() ?? []).entries())
    parts.push(`${names[index]}=${yield* reprText(item)}`);
  return py.str(`${self.typeName}(${parts.join(", ")})`);
};

const REDUCE = noArgs((py, self) => {
  if (!(self instanceof PyStructSequence)) throw py.error("TypeError", "a struct sequence is required");
  const names = namesOf(self.type);
  const hidden = py.dict();
  for (let index = self.length; index < self.fieldCount; index++)
    hidden.setString(names.at(index - self.fieldCount) ?? "", self.peek(index) ?? py.None);
  return py.tuple([self.type, py.tuple([py.tuple(self.items()), hidden])]);
});

function slotsOf(py: Python): Map<"tp_new" | "tp_repr", Address> {
  return new Map([
    ["tp_new", slotAddress(py, "tp_new", "structseq_new", construct)],
    ["tp_repr", slotAddress(py, "tp_repr", "structseq_repr", show)],
  ]);
}

function complete(type: PyType, { visible, fieldCount, members }: Description): PyType {
  const { py, dict } = type;
  type.storage = PyStructSequence;
  dict.setString("n_sequence_fields", py.int(visible));
  dict.setString("__reduce__", newMethodDescriptor(type, "__reduce__", REDUCE));
  dict.setString("n_fields", py.int(fieldCount));
  dict.setString("n_unnamed_fields", py.int(fieldCount - members.length));
  const shown = members.filter(({ offset }) => offset < py.layout.tupleItems + visible * POINTER_SIZE);
  if (py.minor >= 10) dict.setString("__match_args__", py.tuple(shown.map(({ name }) => py.str(name))));
  return type;
}

function* initialiseType({ py }: Caller, address: Address, descriptionAddress: Address): Task<void> {
  const description = readDescription(py, descriptionAddress);
  const source = new Struct(py, "PyStructSequence_Desc", descriptionAddress);
  const fields = new Struct(py, "PyTypeObject", address);
  fields.setWord("tp_name", source.word("name"));
  fields.setWord("tp_doc", source.word("doc"));
  fields.setWord("tp_base", py.types.tuple.address);
  for (const [slot, pointer] of slotsOf(py)) fields.setWord(slot, pointer);
  const type = py.typeAt(address);
  type.refcount = py.minor >= 12 ? py.layout.immortalCount : 1;
  yield* readyType(type, { members: description.members });
  complete(type, description);
}

export const STRUCT_SEQUENCES: Shims = {
  PyStructSequence_NewType: shim([POINTER], function* ({ py }, address) {
    const description = readDescription(py, address);
    const { name, doc, members } = description;
    const spec = { name, doc, members, basicsize: 0, itemsize: 0, flags: 0, slots: slotsOf(py), bases: py.types.tuple };
    return complete(yield* typeFromSpec(py, spec), description);
  }),
  ...named("PyStructSequence_InitType PyStructSequence_InitType2", shim([POINTER, POINTER], initialiseType)),
  PyStructSequence_New: shim([TYPE], (_, type) => blank(type)),
  PyStructSequence_GetItem: leaf([assumed(A_TUPLE), VALUE], (_, sequence, index) => sequence.peek(index)),
  PyStructSequence_SetItem: overwriteItem(assumed(A_TUPLE)),
};
