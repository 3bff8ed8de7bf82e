import { type LayoutProblemKind, type LayoutSpec, type PythonVersion, structSize } from "../../runtime/api";
import { type RecordDefinition, spanOf, tokenRange } from "../../runtime/c";
import { type Location, locate } from "../../runtime/report";
import {
  ancestorsOf,
  hasStorage,
  type KnownLayout,
  layoutOf,
  layoutSpecOf,
  type Model,
  shapeOf,
  type TypeDefinition,
  type TypeReference,
} from "../model";
import type { Lane, LayoutForm, TypePicture } from "../protocol";
import { builtinRegions, completed, markConflicts, memberRegions, type Piece } from "./regions";
import { withHeader, withoutHeader } from "./reshape";

const PROBLEMS: Readonly<Record<LayoutProblemKind, string>> = {
  "smaller-than-base": "It is smaller than its base.",
  "relative-size-unsupported": "A negative `basicsize` needs Python 3.12.",
  "relative-size-over-items": "A negative `basicsize` cannot extend a base whose items follow its struct.",
  "overlaps-items": "The base's items start where this struct lies, so they overwrite it.",
  "wrong-shape": "Its shape is not its base's, so HPy puts the struct in the wrong place.",
  "no-shape-for-base": "HPy has no shape for this base, so a pure type cannot add storage to it.",
  "pure-inherits-legacy": "It is pure and its base is legacy, so their structs overlap.",
  "legacy-inherits-pure": "It is legacy and its base is pure, which HPy refuses.",
  "call-slot-without-size": "`HPy_tp_call` needs a legacy type to have a `basicsize`.",
  "call-slot-with-items": "`HPy_tp_call` cannot go on a type with items.",
};

export function picturesOf(model: Model, python: PythonVersion, form: LayoutForm): readonly TypePicture<Location>[] {
  const painter = new Painter(python, form);
  return model.types.filter((type) => type.form !== "implied").map((type) => painter.picture(type));
}

function fullName(type: TypeDefinition): string {
  return type.name?.value ?? type.label;
}

function referenceName(reference: TypeReference): string | null {
  if (reference.kind === "defined") return fullName(reference.type);
  if (reference.kind === "builtin") return reference.name;
  return reference.kind === "imported" ? [reference.module, reference.name].filter(Boolean).join(".") || null : null;
}

class Painter {
  constructor(
    private readonly python: PythonVersion,
    private readonly form: LayoutForm,
  ) {}

  picture(type: TypeDefinition): TypePicture<Location> {
    const known = this.#layoutOf(type);
    const [base, metaclass] = [type.bases[0], type.metaclasses[0]];
    const anchor = type.variable ? tokenRange(type.variable.token) : type.list;
    const written = {
      name: fullName(type),
      struct: type.struct?.name ?? null,
      base: known?.base ? fullName(known.base) : base ? referenceName(base) : "object",
      metaclass: metaclass ? referenceName(metaclass) : null,
      shape: this.#specOf(type)?.shape ?? shapeOf(type) ?? null,
      ...(anchor ? { at: locate(spanOf(anchor)) } : {}),
    };
    if (!known) {
      const reason = layoutSpecOf(type)
        ? "The size of its base is not known here."
        : "Its size is not known: its struct may hold a type from a header that was not found.";
      return {
        ...written,
        basicsize: null,
        itemsize: null,
        payloadOffset: null,
        access: null,
        lanes: [],
        notes: [reason],
      };
    }
    const { basicsize, itemsize, payloadOffset, problems } = known.layout;
    const notes = problems.map(
      ({ kind, raises }) => PROBLEMS[kind] + (raises ? ` Creating it raises \`${raises}\`.` : ""),
    );
    return {
      ...written,
      basicsize,
      itemsize,
      payloadOffset,
      access: this.#access(type, known),
      lanes: this.#lanes(type, known),
      notes,
    };
  }

  #layoutOf(type: TypeDefinition): KnownLayout | undefined {
    return layoutOf(type, this.python, (each) => this.#specOf(each));
  }

  #specOf(type: TypeDefinition): LayoutSpec | undefined {
    const spec = layoutSpecOf(type);
    if (!spec || this.form === "written") return spec;
    const shape = this.form === "legacy" ? "Legacy" : (layoutOf(type, this.python)?.builtin.shape ?? "Object");
    const size = hasStorage(type) ? this.#recordOf(type)?.size : 0;
    return size === undefined ? undefined : { ...spec, shape, basicsize: size };
  }

  #recordOf(type: TypeDefinition): RecordDefinition | undefined {
    const record = hasStorage(type) ? type.struct?.record : undefined;
    if (!record || this.form === "written") return record;
    if (this.form === "pure") return withoutHeader(record);
    const name = layoutOf(type, this.python)?.builtin.struct ?? "PyObject";
    // A universal file has no `Python.h`, so only the header's size is at hand.
    const size = structSize(this.python, name);
    const header = {
      ...record,
      builtin: true,
      typedefName: "PyObject",
      tag: undefined,
      members: [],
      size,
      alignment: 8,
    };
    return withHeader(record, { kind: "record", record: header }, this.#baseRecords(type));
  }

  #baseRecords(type: TypeDefinition): readonly RecordDefinition[] {
    return ancestorsOf(type).flatMap(({ struct }) => struct?.record ?? []);
  }

  #members(type: TypeDefinition): readonly Piece[] {
    const record = this.#recordOf(type);
    const start = this.#layoutOf(type)?.layout.payloadOffset;
    return record && start !== undefined ? memberRegions(record, start, this.#baseRecords(type)) : [];
  }

  #lanes(type: TypeDefinition, { layout, builtin }: KnownLayout): readonly Lane<Location>[] {
    const interpreter = builtinRegions(builtin, structSize(this.python, "PyObject"));
    const written = this.#members(type);
    let own = markConflicts(written, interpreter, builtin.name);
    const others: Lane<Location>[] = [];
    const covered = (piece: Piece): boolean =>
      own.some(({ offset, size }) => offset < piece.offset + piece.size && piece.offset < offset + size);
    for (const base of ancestorsOf(type)) {
      const theirs = markConflicts(this.#members(base), own, type.label);
      own = markConflicts(own, this.#members(base), base.label);
      if (theirs.some(({ conflict }) => conflict))
        others.push({ viewer: base.label, regions: [...interpreter, ...theirs] });
      else
        own = [
          ...own,
          ...theirs.filter((piece) => !covered(piece)).map((piece): Piece => ({ ...piece, kind: "inherited" })),
        ];
    }
    const [intact, overwritten] = [interpreter.filter((piece) => !covered(piece)), interpreter.filter(covered)];
    if (overwritten.length > 0)
      others.push({ viewer: "the interpreter", regions: markConflicts(interpreter, written, type.label) });
    const remainders = overwritten.flatMap((piece) => {
      const size = Math.min(...own.map(({ offset }) => offset)) - piece.offset;
      return size > 0 ? [{ ...piece, size }] : [];
    });
    return [{ viewer: type.label, regions: completed([...intact, ...remainders, ...own], layout) }, ...others];
  }

  #access(type: TypeDefinition, { layout: { payloadOffset } }: KnownLayout): string | null {
    const spec = this.#specOf(type);
    const struct = type.struct?.name;
    if (!struct || !spec || spec.basicsize === 0) return null;
    if (spec.basicsize < 0) {
      return `\`PyObject_GetTypeData\` returns the object's address + ${payloadOffset}, which it looks up: the base's size, rounded up to 16.`;
    }
    if (!spec.shape) return `A cast to \`${struct} *\` is the object's own address: the struct starts with the header.`;
    const helper = `\`${struct.replace(/^struct /, "")}_AsStruct\``;
    if (spec.shape === "Legacy")
      return `${helper} returns the object's own address: a legacy struct starts with the header.`;
    return `${helper} returns the object's address + ${payloadOffset}: a fixed offset, known from the shape \`${spec.shape}\` with no lookup.`;
  }
}
