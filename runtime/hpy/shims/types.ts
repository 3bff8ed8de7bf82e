// Types, their instances, and the structs inside those.

import { HPY_SHAPES, type HpyShape } from "../../api";
import { Fault } from "../../machine";
import { genericNew, type PyAny, PyType, setAttr, TypeFlag } from "../../objects";
import { initialiseCall, setCallFunction, trampolineFor } from "../types/call-protocol";
import { typeFromHpySpec } from "../types/from-spec";
import { an, notes } from "../wording";
import { OBJECT, OPTIONAL, STRING, TYPE, VALUE } from "./parameters";
import { type Caller, leaf, named, type Shim, type Shims, shim } from "./shim";
import { withHandle } from "./text";

function wrongShape({ hpy, py }: Caller, wanted: HpyShape, object: PyAny, handle: number): Fault {
  const { types, handles, source } = hpy;
  const { type } = object;
  if (!types.of(type) && types.chain(type).some(({ shape }) => shape === wanted)) return types.subclassFault(type);
  const name = source.argumentAt(py.machine.here(), 1);
  const what = name ? `\`${name}\`, ${an(type.name)}` : `${an(type.name)}`;
  const actual = types.of(type) ? `has the ${types.shapeOf(type)} shape` : "is no HPy type";
  const message = `an \`_AsStruct\` helper for the ${wanted} shape is applied to ${what}, which ${actual}`;
  const rule = handles.isCallersChoice(handle) ? "unchecked-downcast" : "as-struct-mismatch";
  return new Fault(rule, message, notes([types.of(type)?.createdAt, `\`${type.name}\` was made here`]));
}

const asStruct = (shape: HpyShape): Shim =>
  leaf([withHandle(OBJECT)], (caller, [object, handle]) => {
    const made = caller.hpy.types.of(object.type);
    if ((made?.shape ?? "Legacy") !== shape) throw wrongShape(caller, shape, object, handle);
    return made ? caller.hpy.types.structOf(object) : object.address;
  });

function typeArgument({ py }: Caller, object: PyAny, message: string): PyType {
  if (object instanceof PyType) return object;
  throw py.error("TypeError", message);
}

/** The shapes whose built-in part has pointers that the interpreter follows. */
const NEEDS_CONSTRUCTOR: readonly HpyShape[] = ["Type", "Unicode", "Tuple", "List"];

/** `HPy_New` zeroes the user's struct, and leaves the built-in part before it as it was. */
function newInstance({ hpy, py }: Caller, type: PyType): PyAny {
  const shape = hpy.types.shapeOf(type);
  if (NEEDS_CONSTRUCTOR.includes(shape)) {
    const message = `\`HPy_New\` leaves the built-in part of ${an(type.name)}, which has the ${shape} shape, uninitialised`;
    throw new Fault("hpy-known-bug", `${message}: call the base's \`__new__\` instead`);
  }
  return py.heap.allocate(type, 0, { size: type.basicsize });
}

export const TYPES: Shims = {
  HPyType_FromSpec: shim([VALUE, VALUE], ({ hpy }, spec, parameters) => typeFromHpySpec(hpy, spec, parameters)),
  HPyHelpers_AddType: shim([OBJECT, STRING, VALUE, VALUE], function* ({ hpy }, holder, name, spec, parameters) {
    yield* setAttr(holder, name, yield* typeFromHpySpec(hpy, spec, parameters));
    return 1;
  }),

  ...named(
    "HPy_New _HPy_New",
    shim([OBJECT, VALUE], (caller, given, structAt) => {
      const { hpy, py } = caller;
      const object = newInstance(caller, typeArgument(caller, given, "HPy_New arg 1 must be a type"));
      py.memory.writePointer(structAt, hpy.types.structOf(object));
      initialiseCall(hpy, object);
      return object;
    }),
  ),
  HPyType_GenericNew: shim([OBJECT, VALUE, VALUE, OPTIONAL], (caller, given) => {
    const type = typeArgument(caller, given, "HPy_Type_GenericNew arg 1 must be a type");
    return genericNew(caller.py, type, [], undefined);
  }),
  ...Object.fromEntries(HPY_SHAPES.map((shape) => [`_HPy_AsStruct_${shape}`, asStruct(shape)])),

  HPy_TypeCheck: leaf([OBJECT, TYPE], (_, object, type) => object.type.isSubtype(type)),
  HPyType_IsSubtype: leaf([TYPE, TYPE], (_, derived, type) => derived.isSubtype(type)),
  HPyType_GetName: leaf([withHandle(TYPE)], ({ hpy }, [type, handle]) =>
    hpy.handles.buffer(handle, () => new TextEncoder().encode(type.shortName), "the name of a type's handle"),
  ),
  _HPyType_GetBuiltinShape: shim([OBJECT], ({ hpy, py }, type) => {
    if (type instanceof PyType) return HPY_SHAPES.indexOf(hpy.types.shapeOf(type)) - 1;
    py.setPending(py.caught(py.error("TypeError", "arg must be a type")));
    return -2;
  }),
  HPy_SetCallFunction: shim([OBJECT, VALUE], ({ hpy, py }, object, definition) => {
    if (!object.type.hasFlag(TypeFlag.HAVE_VECTORCALL)) {
      throw py.error("TypeError", `type '${object.typeName} does not implement the HPy call protocol`);
    }
    const target = py.memory.readPointer(definition + py.layout.offset("HPyCallFunction", "impl"));
    setCallFunction(object, trampolineFor(hpy, target));
  }),
};
