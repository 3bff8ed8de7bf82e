// Outside the `cpython` ABI, HPy makes a struct sequence of `collections.namedtuple`.
import type { Address, Task } from "../../machine";
import { call, callMethod, importModule, optionalAttr, type PyAny, reprText, setAttr } from "../../objects";
import { CStruct } from "../c-struct";
import { OBJECT, objectsAt, VALUE } from "../shims/parameters";
import { type Caller, type Shims, shim } from "../shims/shim";

function* newType({ py }: Caller, address: Address): Task<PyAny> {
  const description = new CStruct(py, "HPyStructSequence_Desc", address);
  const name = description.text("name");
  if (name === undefined) throw py.error("SystemError", "Struct sequence descriptor does not define the name field.");
  const fields = description
    .structs("fields", "HPyStructSequence_Field", "name")
    .map((field) => py.str(field.text("name") ?? ""));
  const options = new Map<string, PyAny>([
    ["rename", py.True],
    ["defaults", py.tuple(fields.map(() => py.None))],
  ]);
  const type = yield* callMethod(
    yield* importModule(py, "collections"),
    "namedtuple",
    [py.str("tmpname"), py.tuple(fields)],
    options,
  );
  const doc = description.text("doc");
  const dot = name.lastIndexOf(".");
  yield* setAttr(type, "__doc__", doc === undefined ? py.None : py.str(doc));
  yield* setAttr(type, "n_fields", py.int(fields.length));
  for (const attribute of ["__name__", "__qualname__"]) yield* setAttr(type, attribute, py.str(name.slice(dot + 1)));
  if (dot >= 0) yield* setAttr(type, "__module__", py.str(name.slice(0, dot)));
  return type;
}

export const STRUCT_SEQUENCES: Shims = {
  HPyStructSequence_NewType: shim([VALUE], newType),
  HPyStructSequence_New: shim([OBJECT, VALUE, VALUE], function* ({ hpy, py }, type, count, array) {
    if (yield* optionalAttr(type, "n_fields")) return yield* call(type, objectsAt(hpy, array, count));
    throw py.error("TypeError", `object '${yield* reprText(type)}' does not look like a struct sequence type `);
  }),
};
