import { expect, test } from "vitest";
import {
  builtinLayout,
  fieldOffset,
  HPY_SHAPES,
  layOutType,
  shapeOffset,
  structLayout,
  structSize,
} from "../../runtime/api";

const builtin = (name: string) => builtinLayout("3.12", name);
const derive = (spec, base) => layOutType("3.12", spec, typeof base === "string" ? builtin(base) : base);
const pure = derive({ shape: "Object", basicsize: 8 }, "object");
const legacy = derive({ shape: "Legacy", basicsize: 24 }, "object");

// The figures here were measured with gcc; the oracle suite measures them again.
test("HPy's payload follows the built-in's struct, rounded up to 16", () => {
  expect(HPY_SHAPES.map((shape) => shapeOffset("3.11", shape))).toEqual([0, 16, 912, 32, 32, 80, 32, 48]);
  expect(derive({ shape: "Object", basicsize: 1 }, "object")).toMatchObject({ basicsize: 17, payloadOffset: 16 });
});

test("a negative size rounds both the offset and the size", () => {
  expect(derive({ basicsize: -4 }, "list")).toMatchObject({ payloadOffset: 48, payloadSize: 16, basicsize: 64 });
  expect(layOutType("3.11", { basicsize: -4 }, builtin("list")).problems[0].kind).toBe("relative-size-unsupported");
});

test.each([
  [{ basicsize: 0 }, "dict", undefined],
  [{ basicsize: 24 }, "list", "smaller-than-base"],
  [{ basicsize: -8 }, "type", undefined],
  [{ basicsize: -8 }, "tuple", "relative-size-over-items"],
  [{ basicsize: 32 }, "tuple", undefined],
  [{ basicsize: 40 }, "bytes", undefined],
  [{ basicsize: 40 }, "int", "overlaps-items"],
  [{ shape: "Long", basicsize: 4 }, "int", "overlaps-items"],
  [{ shape: "Type", basicsize: 4 }, "type", undefined],
  [{ shape: "Object", basicsize: 4 }, "type", "wrong-shape"],
  [{ shape: "Object", basicsize: 0 }, "type", undefined],
  [{ shape: "List", basicsize: 4 }, "object", "wrong-shape"],
  [{ shape: "Object", basicsize: 4 }, "ValueError", "no-shape-for-base"],
  [{ shape: "Object", basicsize: 16 }, pure, undefined],
  [{ shape: "Object", basicsize: 4 }, pure, "smaller-than-base"],
  [{ shape: "Object", basicsize: 16 }, legacy, "pure-inherits-legacy"],
  [{ shape: "Object", basicsize: 16 }, derive({ shape: "Object", basicsize: 0 }, legacy), "pure-inherits-legacy"],
  [{ shape: "Legacy", basicsize: 0 }, pure, "legacy-inherits-pure"],
  [{ shape: "Legacy", basicsize: 0, hasCallSlot: true }, "object", "call-slot-without-size"],
  [{ shape: "Object", basicsize: 8, itemsize: 8, hasCallSlot: true }, "object", "call-slot-with-items"],
])("the first problem of %j, case %#", (spec, base, kind) => {
  expect(derive(spec, base).problems[0]?.kind).toBe(kind);
});

test("a built-in base goes by any of its names", () => {
  expect(["PyList_Type", "h_ListType"].map(builtin)).toEqual([builtin("list"), builtin("list")]);
  expect(builtin("PyExc_FileNotFoundError")?.struct).toBe("PyOSErrorObject");
  expect(builtin("Widget")).toBeUndefined();
});

test("struct layouts differ by version, and an absent one is named", () => {
  expect(["3.11", "3.12", "3.14t"].map((python) => structSize(python, "PyHeapTypeObject"))).toEqual([904, 920, 960]);
  expect(structLayout("3.15", "PyASCIIObject")?.fields.get("state.kind")?.bitField).toEqual({ shift: 2, width: 3 });
  expect(() => fieldOffset("3.12", "PyASCIIObject", "wstr")).toThrow("Python 3.12 has no field PyASCIIObject.wstr");
});
