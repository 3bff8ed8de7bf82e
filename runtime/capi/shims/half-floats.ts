// IEEE 754 binary16.
import { decodeHalf, encodeHalf } from "../../objects";
import { FLAG, POINTER, VALUE } from "../parameters";
import { family, leaf, type Shims, shim } from "../shim";

const PUBLIC = {
  PyFloat_Pack2: shim([VALUE, POINTER, FLAG], ({ py }, value, target, littleEndian) => {
    const bits = encodeHalf(value);
    if (bits === undefined) throw py.error("OverflowError", "float too large to pack with e format");
    const bytes = Uint8Array.of(bits, bits >> 8);
    py.memory.writeBytes(target, littleEndian ? bytes : bytes.reverse());
  }),
  PyFloat_Unpack2: leaf([POINTER, FLAG], ({ py }, source, littleEndian) => {
    const bits = new DataView(py.memory.readBytes(source, 2).buffer).getUint16(0, littleEndian);
    return decodeHalf(bits);
  }),
};

/** They had an underscore before Python 3.11. */
export const HALF_FLOATS: Shims = { ...PUBLIC, ...family("_*", PUBLIC, (same) => same) };
