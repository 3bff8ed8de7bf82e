// Choices that follow from a class's bases: its metaclass, the base that gives its layout, and its MRO.
import type { Borrowed, PyAny } from "../object";
import type { Python } from "../python";
import { PyTuple } from "../storage/sequence";
import { PyType } from "../storage/type";
import { TypeFlag } from "./flags";

export function basesOf(type: PyType): PyType[] {
  const bases = type.py.load(type.fieldAddress("tp_bases"))?.downcast(PyTuple);
  if (bases) return bases.items().filter((base) => base instanceof PyType);
  return type.base ? [type.base] : [];
}

export function calculateMetaclass(metaclass: PyType, bases: readonly Borrowed[] | PyTuple): PyType {
  let winner = metaclass;
  for (const { type } of bases instanceof PyTuple ? bases.items() : bases) {
    if (winner.isSubtype(type)) continue;
    if (!type.isSubtype(winner)) {
      const rule =
        "the metaclass of a derived class must be a (non-strict) subclass of the metaclasses of all its bases";
      throw type.py.error("TypeError", `metaclass conflict: ${rule}`);
    }
    winner = type;
  }
  return winner;
}

/** The nearest class, itself included, that adds fields other than a dictionary and a weak list. */
export function solidBase(type: PyType): PyType {
  const { base, py } = type;
  if (!base) return type;
  const solid = solidBase(base);
  let size = type.basicsize;
  if (py.minor < 12 && type.itemsize === 0 && type.hasFlag(TypeFlag.HEAPTYPE)) {
    if (solid.weakListOffset === 0 && type.weakListOffset === size - 8) size -= 8;
    if (solid.dictOffset === 0 && type.dictOffset === size - 8) size -= 8;
  }
  return size !== solid.basicsize || type.itemsize !== solid.itemsize || type.storage !== solid.storage ? type : solid;
}

export function bestBase(py: Python, bases: readonly PyAny[]): PyType {
  let best: PyType | undefined;
  for (const base of bases) {
    if (!(base instanceof PyType)) throw py.error("TypeError", "bases must be types");
    if (!base.hasFlag(TypeFlag.BASETYPE))
      throw py.error("TypeError", `type '${base.name}' is not an acceptable base type`);
    if (best && solidBase(best).isSubtype(solidBase(base))) continue;
    if (best && !solidBase(base).isSubtype(solidBase(best))) {
      throw py.error("TypeError", "multiple bases have instance lay-out conflict");
    }
    best = base;
  }
  return best ?? py.types.object;
}

/** The C3 linearisation. */
export function linearise(type: PyType): PyType[] {
  const { py } = type;
  const bases = basesOf(type);
  const repeated = bases.find((base, i) => bases.indexOf(base) !== i);
  if (repeated) throw py.error("TypeError", `duplicate base class ${repeated.shortName}`);
  const order = [type];
  let pending = [...bases.map((base) => base.mro), bases].filter((list) => list.length > 0);
  while (pending.length > 0) {
    const lists = pending;
    const heads = lists.flatMap((list) => list.slice(0, 1));
    const next = heads.find((head) => lists.every((list) => list.indexOf(head) <= 0));
    if (!next) {
      const names = [...new Set(heads)].map((head) => head.shortName).join(", ");
      const gap = py.minor >= 13 ? " " : "\n";
      throw py.error("TypeError", `Cannot create a consistent method resolution${gap}order (MRO) for bases ${names}`);
    }
    order.push(next);
    pending = lists.map((list) => (list[0] === next ? list.slice(1) : list)).filter((list) => list.length > 0);
  }
  return order;
}
