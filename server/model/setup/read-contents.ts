// Reads slot, method, member, getset and `HPyDef` tables out of a set-up run's memory.
import { type Expression, type Member, textOf } from "../../../runtime/c";
import type { Api, Contents, FunctionReference, InstanceStruct, Row, Stated, TableRole } from "../definitions";
import type { Program } from "../program";
import { slotNumbered } from "../slot-names";
import { type Cell, cellAt, isZero, numberOf, stringOf } from "./storage";

/** No real table is this long; it bounds the walk of one whose end cannot be seen. */
const MOST_ROWS = 4096;

export function emptyContents(): Contents {
  return { slots: [], methods: [], members: [], getsets: [], tables: [], complete: true };
}

export function statedNumber(cell: Cell): Stated<number> | undefined {
  const node = cell.stored?.node;
  return node && { value: numberOf(cell.value), node };
}

export function statedString(cell: Cell): Stated<string> | undefined {
  const node = cell.stored?.node;
  return node && { value: stringOf(cell.value), node };
}

/** The struct whose size a cell holds. */
export function measuredStruct(cell: Cell): InstanceStruct | undefined {
  const node = cell.value.kind === "integer" ? cell.value.measure : undefined;
  if (!node) return undefined;
  const written = node.kind === "offsetof" ? node.typeName : node.measured;
  const { type } = written;
  if (type.kind !== "record" && type.kind !== "unknown") return undefined;
  const record = type.kind === "record" ? type.record : undefined;
  const name = type.aliases?.[0] ?? record?.typedefName ?? (record?.tag && `${record.keyword} ${record.tag}`);
  return { name: name ?? textOf(written), type, record, node };
}

function designatedMembers(designator: Expression): readonly Member[] {
  if (designator.kind === "member") return [...designatedMembers(designator.object), ...designator.path];
  return designator.kind === "subscript" ? designatedMembers(designator.array) : [];
}

function rowOf(cell: Cell, api: Api, listing?: Cell): Row {
  return { api, variable: cell.variable, list: cell.list, listedAt: listing?.stored?.node };
}

export class ContentsReader {
  /** The slots that hold data, such as `tp_base`, by name. */
  readonly data = new Map<string, Cell>();

  constructor(
    readonly program: Program,
    readonly contents: Contents,
    readonly owner: "type" | "module",
  ) {}

  /** The rows before the terminator, whose member `key` (or which itself) is zero. */
  rows(pointer: Cell, role: TableRole, key?: string): readonly Cell[] {
    if (isZero(pointer.value)) return [];
    const first = cellAt(pointer.value);
    const array = typeof first?.key === "number" ? first.parent : first;
    const length = array?.type?.kind === "array" ? array.type.length : undefined;
    // An array that is only declared here reads as unknown, not as empty.
    const readable = first !== undefined && (first.zeroed || first.stored !== undefined || first.children.size > 0);
    const rows: Cell[] = [];
    let terminated: boolean | undefined;
    for (let row = readable ? first : undefined; row && rows.length < MOST_ROWS; row = row.sibling(1)) {
      if (length !== undefined && Number(row.key) >= length) {
        terminated = false;
        break;
      }
      const mark = key === undefined ? row : row.child(key);
      if (isZero(mark.value)) terminated = true;
      if (terminated || !mark.stored) break;
      rows.push(row);
    }
    if (terminated === undefined) this.contents.complete = false;
    const node = pointer.stored?.node;
    if (node) this.contents.tables.push({ role, node, terminated, variable: array?.variable, list: array?.list });
    return rows;
  }

  reference(cell: Cell): FunctionReference | undefined {
    const { value } = cell;
    const node = cell.stored?.node;
    if (!node || isZero(value)) return undefined;
    if (value.kind !== "function") return { node, symbol: undefined, definition: undefined };
    return { node, symbol: value.symbol, definition: this.program.definitionOf(value.symbol, value.unit) };
  }

  /** One slot of the C API, from a slot array or a member of a static struct. */
  slot(name: string, cell: Cell, row: Cell): void {
    if (name === "tp_methods" || name === "mod_methods") this.methods(cell);
    else if (name === "tp_members") this.#members(cell);
    else if (name === "tp_getset") this.#getsets(cell);
    else if (/^tp_(bases?|doc|token)$/.test(name)) this.data.set(name, cell);
    else {
      // `Py_mod_gil` may be given a null pointer, and it is still there.
      const node = name.startsWith("mod_") ? cell.stored?.node : undefined;
      const reference = this.reference(cell) ?? (node && { node, symbol: undefined, definition: undefined });
      if (reference) this.contents.slots.push({ name, ...rowOf(row, "capi"), ...reference });
    }
  }

  slots(pointer: Cell): void {
    for (const row of this.rows(pointer, "slots", "slot")) {
      const name = this.#slotName(row.child("slot"));
      if (name) this.slot(name, row.child(this.owner === "type" ? "pfunc" : "value"), row);
    }
  }

  methods(pointer: Cell): void {
    for (const row of this.rows(pointer, "methods", "ml_name")) {
      this.#method(rowOf(row, "capi"), row.child("ml_name"), row.child("ml_meth"), row.child("ml_flags"));
    }
  }

  defines(pointer: Cell): void {
    for (const listing of this.rows(pointer, "defines")) {
      const definition = cellAt(listing.value);
      if (!definition || !this.define(definition, listing)) this.contents.complete = false;
    }
  }

  /** Reads one `HPyDef`; false if it cannot be read. */
  define(definition: Cell, listing?: Cell): boolean {
    const row = rowOf(definition, "hpy", listing);
    const [slot, meth, member, getset] = ["slot", "meth", "member", "getset"].map((key) =>
      definition.children.get(key),
    );
    if (slot) {
      const [name, reference] = [this.#slotName(slot.child("slot")), this.reference(slot.child("impl"))];
      if (name && reference) this.contents.slots.push({ name, ...row, ...reference });
    } else if (meth) this.#method(row, meth.child("name"), meth.child("impl"), meth.child("signature"));
    else if (member) this.#member(row, member, numberOf(member.child("readonly").value) ?? 0);
    else if (getset) this.#getset(row, getset, "getter_impl", "setter_impl");
    return (slot ?? meth ?? member ?? getset) !== undefined;
  }

  #slotName(cell: Cell): string | undefined {
    const id = cell.value;
    const name = id.kind === "integer" ? (id.slot ?? slotNumbered(Number(id.value), this.owner)) : undefined;
    if (!name) this.contents.complete = false;
    return name;
  }

  #method(row: Row, name: Cell, implementation: Cell, convention: Cell): void {
    const reference = this.reference(implementation);
    if (!reference) return;
    this.contents.methods.push({
      ...row,
      ...reference,
      name: stringOf(name.value),
      convention: statedNumber(convention),
    });
  }

  #members(pointer: Cell): void {
    for (const row of this.rows(pointer, "members", "name")) {
      this.#member(rowOf(row, "capi"), row, (numberOf(row.child("flags").value) ?? 0) & 1);
    }
  }

  #member(row: Row, cell: Cell, readonly: number): void {
    const offset = cell.child("offset");
    const measure = offset.value.kind === "integer" ? offset.value.measure : undefined;
    const named = measure?.kind === "offsetof" ? measure : undefined;
    this.contents.members.push({
      ...row,
      name: stringOf(cell.child("name").value),
      kind: statedNumber(cell.child("type")),
      offset: statedNumber(offset),
      field: named && { struct: named.typeName.type, path: designatedMembers(named.designator) },
      readonly: readonly !== 0,
    });
  }

  #getsets(pointer: Cell): void {
    for (const row of this.rows(pointer, "getsets", "name")) this.#getset(rowOf(row, "capi"), row, "get", "set");
  }

  #getset(row: Row, cell: Cell, getter: string, setter: string): void {
    this.contents.getsets.push({
      ...row,
      name: stringOf(cell.child("name").value),
      getter: this.reference(cell.child(getter)),
      setter: this.reference(cell.child(setter)),
    });
  }
}
