// What the compiler and the loader do between them: write the initial contents of static storage.
import {
  type CType,
  constantNumber,
  constantValue,
  type Expression,
  type Initializer,
  type InitializerEntry,
  integerOperation,
  pathOffset,
  pointee,
  sizeOf,
  textOf,
  typeText,
  wrapTo,
} from "../../c";
import { negate, toNumber } from "../../c/exact";
import { isAggregate, isComparison, scalarOf } from "../../c/ir";
import {
  compareParts,
  isNonZero,
  isSoftwareFloat,
  literalParts,
  operateOnParts,
  type Parts,
  packParts,
  realParts,
  type SoftwareType,
  unpackParts,
} from "../../c/software-floats";
import { type BitField, bitFieldBytes, insertBits } from "../bytecode/access";
import { convertScalar, representationOf } from "../bytecode/registers";
import { convertParts } from "../bytecode/software-floats";
import type { CheckedMemory } from "../memory";
import { Unresolved } from "../stop";
import type { Address } from "../value";
import type { Linker } from "./linker";

type Plain = bigint | number;
type Value = Plain | Parts;

const FLOAT_CONSTANTS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^__builtin_(inf|huge_val)[fl]?$/, Number.POSITIVE_INFINITY],
  [/^__builtin_nan[fl]?$/, Number.NaN],
];

const FLOAT_OPERATIONS: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

export class StaticWriter {
  /** What it is evaluating, for the line of a stop. */
  current: Initializer | undefined;

  constructor(
    private readonly memory: CheckedMemory,
    private readonly linker: Linker,
  ) {}

  /** The bytes are zero already. */
  write(address: Address, type: CType, initializer: Initializer, bitField?: BitField): void {
    this.current = initializer;
    const source = sameValue(initializer);
    if (source.kind === "list") {
      for (const entry of source.entries) {
        const part = partOf(type, entry);
        this.write(address + part.offset, part.type, entry.value, entry.member?.bitField ?? bitField);
      }
    } else if (source.kind === "string" && type.kind === "array") {
      const size = Math.min(sizeOf(type) ?? Number.POSITIVE_INFINITY, sizeOf(source.type) ?? 0);
      this.memory.copy(address, this.linker.stringAddress(source), size);
    } else if (isAggregate(type)) throw notConstant(source);
    else this.#writeScalar(address, scalarOf(type) ?? type, this.#value(source), bitField);
  }

  #writeScalar(address: Address, type: CType, given: Value, bitField: BitField | undefined): void {
    const value = isSoftwareFloat(type) ? packParts(partsOf(given), type) : plain(convert(given, type));
    const size = sizeOf(type) ?? 0;
    if (typeof value === "number") this.memory.writeFloat(address, size as 4 | 8, value);
    else if (size <= 8 && !bitField) this.memory.writeInt(address, size as 1 | 2 | 4 | 8, value);
    else {
      const field = bitField ?? { shift: 0, width: size * 8 };
      const at = this.memory.locate(address, bitFieldBytes(field), true);
      insertBits(this.memory.arena.bytes, at, field, value);
    }
  }

  #value(given: Initializer): Value {
    const node = sameValue(given);
    if (node.kind === "list") return node.entries[0] ? this.#value(node.entries[0].value) : 0n;
    if (node.type.kind === "array" || node.type.kind === "function") return this.#address(node);
    const folded = node.type.kind === "float" ? constantNumber(node) : constantValue(node);
    if (folded !== undefined) return folded;
    switch (node.kind) {
      case "float":
        return convert(literalParts(node), node.type);
      case "address":
        return this.#address(node.operand);
      case "cast":
        return convert(this.#value(node.operand), node.type);
      case "label-address":
        return BigInt(this.linker.labelAddress(node.label));
      case "conditional":
        return this.#value(
          isNonZero(partsOf(this.#value(node.condition))) ? (node.whenTrue ?? node.condition) : node.whenFalse,
        );
      case "unary": {
        const value = this.#value(node.operand);
        if (node.operator === "!") return isNonZero(partsOf(value)) ? 0n : 1n;
        if (typeof value === "object")
          return node.operator === "+"
            ? value
            : [node.operator === "-" ? negate(value[0]) : value[0], negate(value[1])];
        return convert(node.operator === "-" ? -value : node.operator === "~" ? ~value : value, node.type);
      }
      case "binary":
        return convert(this.#binary(node), node.type);
      case "call": {
        const name = node.callee.kind === "name" ? node.callee.symbol.name : "";
        const value = FLOAT_CONSTANTS.find(([pattern]) => pattern.test(name))?.[1];
        if (value !== undefined) return convert(value, node.type);
      }
    }
    throw notConstant(node);
  }

  #binary(node: Expression & { readonly kind: "binary" }): Value {
    const [left, right] = [this.#value(node.left), this.#value(node.right)];
    let result: Value | undefined;
    if (typeof left === "object" || typeof right === "object") {
      const [type, x, y] = [node.operandType as SoftwareType, partsOf(left), partsOf(right)];
      result = isComparison(node.operator)
        ? BigInt(compareParts(node.operator, x, y))
        : operateOnParts(node.operator, x, y, type);
    } else if (typeof left === "number" || typeof right === "number") {
      result = FLOAT_OPERATIONS[node.operator]?.(Number(left), Number(right));
    } else {
      const [leftStride, rightStride] = [strideOf(node.left.type), strideOf(node.right.type)];
      if (leftStride && rightStride) result = node.operator === "-" ? (left - right) / leftStride : undefined;
      else result = integerOperation(node.operator, left * (rightStride ?? 1n), right * (leftStride ?? 1n), 64);
    }
    if (result === undefined) throw notConstant(node);
    return result;
  }

  #address(node: Expression): bigint {
    switch (node.kind) {
      case "name":
        if (node.symbol.kind === "enumerator") break;
        return BigInt(this.linker.addressOfSymbol(node.symbol));
      case "string":
        return BigInt(this.linker.stringAddress(node));
      case "compound-literal":
        return BigInt(this.linker.addressOfLiteral(node));
      case "dereference":
        return BigInt(plain(this.#value(node.operand)));
      case "subscript":
        return (
          BigInt(plain(this.#value(node.array))) + BigInt(plain(this.#value(node.index))) * BigInt(knownSize(node.type))
        );
      case "member": {
        const offset = pathOffset(node.path);
        if (offset === undefined) break;
        return (node.arrow ? BigInt(plain(this.#value(node.object))) : this.#address(node.object)) + BigInt(offset);
      }
    }
    throw notConstant(node);
  }
}

/** gcc takes a compound literal, or a `const` variable, for its own initialiser. */
function sameValue(node: Initializer): Initializer {
  if (node.kind !== "compound-literal" && node.kind !== "name") return node;
  let source: Initializer = node;
  for (const seen = new Set<Initializer>(); !seen.has(source) && source.type.kind !== "array"; ) {
    seen.add(source);
    if (source.kind === "compound-literal") source = source.initializer;
    else if (source.kind === "name" && source.symbol.kind === "variable" && source.symbol.type.isConst) {
      source = source.symbol.initializer ?? source;
    }
  }
  return source;
}

function convert(value: Value, type: CType): Value {
  const held = representationOf(type);
  if (held.format) return unpackParts(packParts(partsOf(value), held.format), held.format);
  const converted = typeof value === "object" ? convertParts(value, held) : convertScalar(value, held);
  if (held.kind !== "float") return wrapTo(type, BigInt(converted));
  return held.bits === 32 ? Math.fround(Number(converted)) : Number(converted);
}

function partsOf(value: Value): Parts {
  return typeof value === "object" ? value : realParts(value);
}

function plain(value: Value): Plain {
  return typeof value === "object" ? toNumber(value[0]) : value;
}

function strideOf(type: CType): bigint | undefined {
  const target = pointee(type);
  return target && BigInt(knownSize(target));
}

function knownSize(type: CType): number {
  const size = sizeOf(type);
  if (size === undefined) throw new Unresolved(`The size of \`${typeText(type)}\` is not known.`);
  return size;
}

function partOf(type: CType, { member, index }: InitializerEntry): { readonly offset: number; readonly type: CType } {
  if (type.kind === "array") return { offset: index * knownSize(type.element), type: type.element };
  if (member?.offset !== undefined) return { offset: member.offset, type: member.type };
  throw new Unresolved(`The layout of \`${typeText(type)}\` is not known.`);
}

/** How far an initialiser reaches, which a flexible array member can make more than its type's size. */
export function extentOf(type: CType, initializer: Initializer): number {
  const last = initializer.kind === "list" ? initializer.entries.at(-1) : undefined;
  if (!last) return sizeOf(type) ?? sizeOf(initializer.type) ?? 0;
  if (last.member?.bitField || (type.kind !== "array" && last.member?.offset === undefined)) return 0;
  const part = partOf(type, last);
  return part.offset + Math.max(sizeOf(part.type) ?? 0, extentOf(part.type, last.value));
}

function notConstant(node: Expression): Unresolved {
  if (node.kind === "unknown" && node.name) return new Unresolved(`\`${node.name}\` is not declared.`);
  if (node.kind === "unknown") return new Unresolved("This initial value could not be read.");
  return new Unresolved(`The initial value \`${textOf(node)}\` is not a constant that is known.`);
}
