import { readFromFile, writeToFile } from "../../libc";
import { littleEndian, MarshalReader, MarshalWriter } from "../formats/marshal";
import { OBJECT, type Parameter, POINTER, VALUE, WIDE } from "../parameters";
import { family, leaf, named, type Shims, shim } from "../shim";
import { DATA } from "./codecs";

const FILE_READER: Parameter<MarshalReader> = (caller, call, index) => {
  const { py } = caller;
  const file = POINTER(caller, call, index);
  return new MarshalReader(py, (length) => readFromFile(py.machine, file, length), "EOF read where not expected");
};

export const MARSHAL: Shims = {
  PyMarshal_WriteObjectToString: shim([OBJECT, VALUE], function* ({ py }, value, version) {
    return py.bytes(yield* new MarshalWriter(py, version).dump(value));
  }),
  PyMarshal_WriteObjectToFile: shim([OBJECT, POINTER, VALUE], function* ({ py }, value, file, version) {
    writeToFile(py.machine, file, yield* new MarshalWriter(py, version).dump(value));
  }),
  PyMarshal_WriteLongToFile: leaf([WIDE, POINTER], ({ py }, value, file) =>
    writeToFile(py.machine, file, littleEndian(Number(BigInt.asIntN(32, value)), 4)),
  ),
  PyMarshal_ReadObjectFromString: shim([DATA], ({ py }, bytes) => {
    let position = 0;
    const take = (length: number): Uint8Array => {
      position += length;
      return bytes.subarray(position - length, position);
    };
    return new MarshalReader(py, take, "marshal data too short").load();
  }),
  ...named(
    "PyMarshal_ReadObjectFromFile PyMarshal_ReadLastObjectFromFile",
    shim([FILE_READER], (_, reader) => reader.load()),
  ),
  ...family("PyMarshal_Read*FromFile", { Short: 2, Long: 4 } as const, (size) =>
    shim([FILE_READER], (_, reader) => reader.integer(size)),
  ),
};
