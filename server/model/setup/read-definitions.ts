// Reads type objects, specs and module definitions out of a set-up run's memory.
import { type FunctionDefinition, isNamed, sameType, type TranslationUnit } from "../../../runtime/c";
import {
  type Creation,
  type ModuleDefinition,
  SHAPES,
  type Stated,
  type StructHelpers,
  type TypeDefinition,
} from "../definitions";
import { initialisedModule, isGenerated, type Program } from "../program";
import { isTypeSlot } from "../slot-names";
import { ContentsReader, emptyContents, measuredStruct, statedNumber, statedString } from "./read-contents";
import { type Cell, cellAt, isZero, stringOf } from "./storage";

export type SpelledForm = Exclude<TypeDefinition["form"], "implied">;

const FORM_STRUCTS = [
  ["static", "PyTypeObject"],
  ["spec", "PyType_Spec"],
  ["hpy-spec", "HPyType_Spec"],
] as const;

export function formOf({ type }: Pick<Cell, "type">): SpelledForm | undefined {
  return type?.kind === "record" ? FORM_STRUCTS.find(([, name]) => isNamed(type, name))?.[0] : undefined;
}

/** Each use of `HPyType_HELPERS` in a unit. */
export function helpersIn(unit: TranslationUnit): readonly StructHelpers[] {
  return unit.functions.filter(isGenerated).flatMap((asStruct) => {
    const name = asStruct.symbol.name.endsWith("_AsStruct") && asStruct.symbol.name.slice(0, -"_AsStruct".length);
    const { result } = asStruct.type;
    if (!name || result.kind !== "pointer") return [];
    const found = unit.lookup(`${name}_SHAPE`);
    const shapeConstant = found?.kind === "enumerator" ? found : undefined;
    const shape = shapeConstant?.value === undefined ? undefined : shapeNumbered(Number(shapeConstant.value));
    return [{ struct: result.target, shape, asStruct, shapeConstant }];
  });
}

function shapeNumbered(value: number | undefined): (typeof SHAPES)[number] | undefined {
  return value === undefined ? undefined : SHAPES[(value | 0) + 1];
}

/** A type without its bases, and the slots that name them. */
export function readType(
  program: Program,
  unit: TranslationUnit,
  cell: Cell,
  form: SpelledForm,
): { readonly type: TypeDefinition; readonly data: ReadonlyMap<string, Cell> } {
  const reader = new ContentsReader(program, emptyContents(), "type");
  if (form === "static") readStaticSlots(reader, cell);
  else reader.slots(cell.child(form === "spec" ? "slots" : "legacy_slots"));
  if (form === "hpy-spec") reader.defines(cell.child("defines"));

  const field = (name: string): Cell => cell.child(form === "static" ? `tp_${name}` : name);
  const specialOffset = (name: string): Stated<number> | undefined => {
    if (form !== "static") return reader.contents.members.find((member) => member.name === `__${name}__`)?.offset;
    return isZero(field(name).value) ? undefined : statedNumber(field(name));
  };
  const name = statedString(field("name"));
  const struct = measuredStruct(field("basicsize"));
  const size = statedNumber(field("basicsize"));
  const shape = form === "hpy-spec" ? statedNumber(cell.child("builtin_shape")) : undefined;
  const type: TypeDefinition = {
    ...reader.contents,
    form,
    api: form === "hpy-spec" ? "hpy" : "capi",
    unit,
    variable: cell.variable,
    list: cell.list,
    label: name?.value?.replace(/^.*\./, "") ?? struct?.name ?? cell.variable?.name.replace(/_?spec$/i, "") ?? "type",
    name,
    struct,
    // `-sizeof(T)` is a huge unsigned number until it is stored in the spec's `int`.
    basicsize: size && { ...size, value: asInt(field("basicsize")) },
    itemsize: statedNumber(field("itemsize")),
    flags: statedNumber(field("flags")),
    shape: shape && { value: shapeNumbered(shape.value), node: shape.node },
    helpers: struct && helpersIn(unit).find((helpers) => sameType(helpers.struct, struct.type)),
    weaklistOffset: specialOffset("weaklistoffset"),
    dictOffset: specialOffset("dictoffset"),
    bases: [],
    metaclasses: [],
    creation: undefined,
    module: undefined,
    exportedAs: undefined,
  };
  return { type, data: reader.data };
}

function asInt({ value }: Cell): number | undefined {
  return value.kind === "integer" && value.value !== undefined ? Number(BigInt.asIntN(32, value.value)) : undefined;
}

function readStaticSlots(reader: ContentsReader, struct: Cell): void {
  for (const [key, cell] of [...struct.children]) {
    const name = String(key);
    if (isTypeSlot(name)) reader.slot(name, cell, struct);
    else if (name.startsWith("tp_as_") && !isZero(cell.value)) {
      const suite = cellAt(cell.value);
      if (suite?.zeroed && suite !== struct) readSuite(reader, suite);
      else reader.contents.complete = false;
    }
  }
}

function readSuite(reader: ContentsReader, suite: Cell): void {
  for (const [key, cell] of suite.children) if (isTypeSlot(String(key))) reader.slot(String(key), cell, suite);
}

/** The type that a snippet means by slot functions that nothing registers. */
export function impliedType(unit: TranslationUnit, label: string, reader: ContentsReader): TypeDefinition {
  return {
    ...reader.contents,
    complete: false,
    form: "implied",
    api: reader.contents.slots[0]?.api ?? "capi",
    unit,
    label,
    variable: undefined,
    list: undefined,
    name: undefined,
    struct: undefined,
    basicsize: undefined,
    itemsize: undefined,
    flags: undefined,
    shape: undefined,
    helpers: undefined,
    weaklistOffset: undefined,
    dictOffset: undefined,
    bases: [],
    metaclasses: [],
    creation: undefined,
    module: undefined,
    exportedAs: undefined,
  };
}

export function readModule(
  program: Program,
  unit: TranslationUnit,
  cell: Cell,
  form: ModuleDefinition["form"],
  init: FunctionDefinition | undefined,
  creation: Creation | undefined,
): ModuleDefinition {
  const reader = new ContentsReader(program, emptyContents(), "module");
  const globals: ModuleDefinition["globals"] = [];
  if (form === "hpy") {
    reader.methods(cell.child("legacy_methods"));
    reader.defines(cell.child("defines"));
    for (const { stored } of reader.rows(cell.child("globals"), "globals")) {
      if (stored?.node) globals.push({ variable: cellAt(stored.value)?.variable, node: stored.node });
    }
  } else {
    reader.methods(cell.child("m_methods"));
    reader.slots(cell.child("m_slots"));
    for (const name of ["m_traverse", "m_clear", "m_free"]) reader.slot(name, cell.child(name), cell);
  }
  const size = cell.child(form === "hpy" ? "size" : "m_size");
  return {
    ...reader.contents,
    form,
    api: form === "hpy" ? "hpy" : "capi",
    unit,
    variable: cell.variable,
    list: cell.list,
    name: (init && initialisedModule(init)) ?? stringOf(cell.child("m_name").value),
    init,
    creation,
    size: statedNumber(size),
    state: measuredStruct(size),
    globals,
    types: [],
  };
}
