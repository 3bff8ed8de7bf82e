// The `Py_UNICODE` view of a string, which Python 3.12 removed.
import { type Address, Unsupported } from "../../machine";
import { badArgument, type PyStr } from "../../objects";
import { A_STR } from "../kinds";
import { assumed, SIZE_OUTPUT, tested, VALUE } from "../parameters";
import { leaf, named, type Shims, shim } from "../shim";
import { wideBytes, wideStringAt } from "../text";

const UNIT = 4;

/** It is made once, and kept in the string's `wstr`. */
function wideData(string: PyStr): Address {
  const { memory, layout } = string.py;
  const field = string.address + layout.offset("PyASCIIObject", "wstr");
  if (memory.readPointer(field) === 0) {
    const block = memory.allocate((string.length + 1) * UNIT, "runtime", "the wide characters of a `str`", true);
    memory.writeBytes(string.ownBlock(block), wideBytes(string));
    memory.writePointer(field, block);
  }
  return memory.readPointer(field);
}

export const WIDE_STRINGS: Shims = {
  ...named(
    "PyUnicode_AS_UNICODE PyUnicode_AS_DATA",
    leaf([assumed(A_STR)], (_, string) => wideData(string)),
  ),
  PyUnicode_AsUnicode: shim([tested(A_STR, badArgument)], (_, string) => wideData(string)),
  PyUnicode_AsUnicodeAndSize: shim([tested(A_STR, badArgument), SIZE_OUTPUT], (_, string, size) => {
    size(string.length);
    return wideData(string);
  }),
  PyUnicode_GET_SIZE: leaf([assumed(A_STR)], (_, string) => string.length),
  PyUnicode_GET_DATA_SIZE: leaf([assumed(A_STR)], (_, string) => string.length * UNIT),
  PyUnicode_FromUnicode: shim([VALUE, VALUE], ({ py, name }, data, size) => {
    if (data !== 0 || size === 0) return wideStringAt(py, data, size);
    throw new Unsupported(`\`${name}\` with a null pointer makes a legacy string, which is not modelled`);
  }),
};
