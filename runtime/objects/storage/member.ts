// Members: attributes that are plain fields of an instance's C struct.
import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { warn } from "../errors";
import type { Borrowed, Bound, PyAny } from "../object";
import { asDouble, index } from "../protocols/number";
import type { Python } from "../python";
import { PyInt } from "./numbers";
import { PyStr } from "./str";

export interface PyMember {
  readonly name: string;
  /** A `MemberType`. */
  readonly type: number;
  readonly offset: number;
  readonly flags: number;
  readonly doc?: string;
}

/** The `T_*` codes that are not integers. */
export const MemberType = {
  FLOAT: 3,
  DOUBLE: 4,
  STRING: 5,
  OBJECT: 6,
  CHAR: 7,
  STRING_INPLACE: 13,
  BOOL: 14,
  OBJECT_EX: 16,
  NONE: 20,
} as const;

export const MemberFlag = { READONLY: 1, RELATIVE_OFFSET: 8 } as const;

interface IntegerMember {
  readonly size: 1 | 2 | 4 | 8;
  readonly signed: boolean;
  readonly name: string;
}

const INTEGERS: Readonly<Record<number, IntegerMember>> = {
  0: { size: 2, signed: true, name: "short" },
  1: { size: 4, signed: true, name: "int" },
  2: { size: 8, signed: true, name: "long" },
  8: { size: 1, signed: true, name: "char" },
  9: { size: 1, signed: false, name: "unsigned char" },
  10: { size: 2, signed: false, name: "unsigned short" },
  11: { size: 4, signed: false, name: "unsigned int" },
  12: { size: 8, signed: false, name: "unsigned long" },
  17: { size: 8, signed: true, name: "long long" },
  18: { size: 8, signed: false, name: "unsigned long long" },
  19: { size: 8, signed: true, name: "ssize_t" },
};

export function readMemberDef(py: Python, address: Address): PyMember {
  const at = (field: string): Address => address + py.layout.offset("PyMemberDef", field);
  const doc = py.memory.readPointer(at("doc"));
  return {
    name: py.readText(py.memory.readPointer(at("name"))),
    type: py.memory.readInt(at("type"), 4, true),
    offset: py.memory.readInt(at("offset"), 8, true),
    flags: py.memory.readInt(at("flags"), 4, true),
    doc: doc === 0 ? undefined : py.readText(doc),
  };
}

export function readMember(object: Borrowed, member: PyMember): Bound {
  const { py } = object;
  const { memory } = py;
  const address = object.address + member.offset;
  const integer = INTEGERS[member.type];
  if (integer) {
    const { size, signed } = integer;
    return py.int(size === 8 ? memory.readBigInt(address, signed) : memory.readInt(address, size, signed));
  }
  switch (member.type) {
    case MemberType.FLOAT:
    case MemberType.DOUBLE:
      return py.float(memory.readFloat(address, member.type === MemberType.FLOAT ? 4 : 8));
    case MemberType.BOOL:
      return py.bool(memory.readInt(address, 1, false) !== 0);
    case MemberType.CHAR:
      return py.str(String.fromCharCode(memory.readInt(address, 1, false)));
    case MemberType.STRING: {
      const text = memory.readPointer(address);
      return text === 0 ? py.hold(py.None) : py.str(py.readText(text));
    }
    case MemberType.STRING_INPLACE:
      return py.str(py.readText(address));
    case MemberType.NONE:
      return py.hold(py.None);
    case MemberType.OBJECT:
      return py.hold(py.load(address) ?? py.None);
    case MemberType.OBJECT_EX: {
      const value = py.load(address);
      if (value) return py.hold(value);
      const owner = py.minor >= 13 ? object.type.fullName.replace(/^__main__\./, "") : object.typeName;
      throw py.error(
        "AttributeError",
        py.minor >= 10 ? `'${owner}' object has no attribute '${member.name}'` : member.name,
      );
    }
    default:
      throw py.error("SystemError", "bad memberdescr type");
  }
}

export function* writeMember(object: Borrowed, member: PyMember, value: Borrowed | undefined): Task<void> {
  const { py } = object;
  const address = object.address + member.offset;
  if (member.flags & MemberFlag.READONLY) throw py.error("AttributeError", "readonly attribute");
  if (member.type === MemberType.OBJECT || member.type === MemberType.OBJECT_EX)
    return writeObject(object, member, value);
  if (!value) throw py.error("TypeError", "can't delete numeric/char attribute");
  const integer = INTEGERS[member.type];
  if (integer) return yield* writeInteger(address, integer, value);
  switch (member.type) {
    case MemberType.FLOAT:
    case MemberType.DOUBLE:
      return py.memory.writeFloat(address, member.type === MemberType.FLOAT ? 4 : 8, yield* asDouble(value));
    case MemberType.BOOL:
      if (value.type !== py.types.bool) throw py.error("TypeError", "attribute value type must be bool");
      return py.memory.writeInt(address, 1, Number(value === py.True));
    case MemberType.CHAR:
      if (value instanceof PyStr && value.length === 1 && value.isAscii)
        return py.memory.writeInt(address, 1, value.codePointAt(0));
      throw py.error("TypeError", "bad argument type for built-in operation");
    case MemberType.STRING:
    case MemberType.STRING_INPLACE:
      throw py.error("TypeError", "readonly attribute");
    case MemberType.NONE:
      throw py.error("SystemError", `bad memberdescr type for ${member.name}`);
    default:
      throw new Unsupported(`the member \`${member.name}\` has the unknown type code ${member.type}`);
  }
}

function writeObject(object: PyAny, member: PyMember, value: PyAny | undefined): void {
  const { py } = object;
  const address = object.address + member.offset;
  const old = py.load(address);
  if (!value && !old && member.type === MemberType.OBJECT_EX) throw py.error("AttributeError", member.name);
  py.store(address, value);
  // The reference is now one that the type's own C must release.
  if (value && object.type.fromExtension) py.ledgerOf(value).take(py.machine.here());
  if (old && object.type.fromExtension) old.ledger?.taken.pop();
  if (!object.traced) return;
  if (value) py.trace.record("field-stored", object, `\`${member.name}\` is set to a \`${value.typeName}\``);
  else py.trace.record("field-cleared", object, `\`${member.name}\` is deleted`);
}

/** Narrow fields take any C `long`, and warn if they cannot hold it. */
function* writeInteger(address: Address, { size, signed, name }: IntegerMember, value: PyAny): Task<void> {
  const { py } = value;
  if (name === "ssize_t" && !(value instanceof PyInt)) throw py.error("TypeError", "an integer is required");
  const number = (yield* index(value)).value;
  const takesUnsigned = !signed && size >= 4 && number >= 0n;
  if (number !== (takesUnsigned ? BigInt.asUintN(64, number) : BigInt.asIntN(64, number))) {
    if (name.endsWith("long long") && (signed || number > 0n))
      throw py.error("OverflowError", "int too big to convert");
    const target = name === "ssize_t" ? name : takesUnsigned && py.minor >= 12 ? "unsigned long" : "long";
    throw py.error("OverflowError", `Python int too large to convert to C ${target}`);
  }
  if (name === "unsigned long long" && number < 0n && py.minor < 13) {
    throw py.error("OverflowError", "can't convert negative int to unsigned");
  }
  const stored = signed ? BigInt.asIntN(size * 8, number) : BigInt.asUintN(size * 8, number);
  py.memory.writeInt(address, size, stored);
  if (stored === number) return;
  const negative = !signed && size >= 4 && number < 0n;
  yield* warn(
    py,
    "RuntimeWarning",
    negative ? "Writing negative value into unsigned field" : `Truncation of value to ${name}`,
  );
  if (negative && size === 4 && py.minor < 12) yield* warn(py, "RuntimeWarning", `Truncation of value to ${name}`);
}
