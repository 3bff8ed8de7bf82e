// IEEE 754 binary16.
import { decodeHalf, encodeHalf } from "../../objects";
import { FLAG, POINTER, VALUE } from "../parameters";
import { leaf, type Shims, shim } from "../shim";

export const HALF_FLOATS: Shims = {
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
