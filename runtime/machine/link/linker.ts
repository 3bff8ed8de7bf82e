import {
  type CompoundLiteral,
  type CType,
  type FunctionDefinition,
  type FunctionSymbol,
  type Initializer,
  type StringLiteral,
  sizeOf,
  spanOf,
  type TokenRange,
  type TranslationUnit,
  tokenRange,
  typeText,
  type Variable,
} from "../../c";
import { locate } from "../../report";
import type { Block } from "../block";
import { CFunction } from "../bytecode/c-function";
import type { Host, HostFunction, StackEntry } from "../contract";
import { HostCallable } from "../functions";
import type { Processor } from "../processor";
import { Stop, Unresolved, Unsupported } from "../stop";
import type { Address } from "../value";
import { extentOf, StaticWriter } from "./static-data";

/** Labels have made-up addresses, in the range where no allocation is. */
const FIRST_LABEL = 0x400000;

/** Gives names their addresses. Nothing is allocated, initialised or asked of a host until it is first needed. */
export class Linker {
  hosts: readonly Host[] = [];
  readonly #externals = new Map<string, Variable | FunctionSymbol>();
  readonly #internals = new Map<string, Variable | FunctionSymbol>();
  readonly #addresses = new Map<object | string, Address>();
  readonly #threadLocals = new WeakMap<object, Map<object | string, Address>>();
  readonly #strings = new Map<string, Address>();
  readonly #labels = new Map<string, Address>();
  /** The functions that a host may or may not have. */
  readonly #hosted = new Map<string, HostFunction | undefined>();
  /** Globals that have an address but no contents yet. A queue, since they may point to each other in long chains. */
  readonly #unwritten: (() => void)[] = [];
  #writing = false;

  constructor(
    private readonly processor: Processor,
    private readonly builtins: Host,
  ) {}

  add(unit: TranslationUnit): void {
    const symbols = [...unit.functions.map(({ symbol }) => symbol), ...unit.globals.filter(({ defined }) => defined)];
    for (const symbol of symbols) {
      const names = symbol.linkage === "external" ? this.#externals : this.#internals;
      const known = names.get(symbol.name);
      const tentative = known?.kind === "variable" && !known.initializer;
      if (!known || (tentative && symbol.kind === "variable" && symbol.initializer)) names.set(symbol.name, symbol);
    }
  }

  definedNames(): string[] {
    return [...new Set([...this.#externals.keys(), ...this.#internals.keys()])];
  }

  addressOfName(name: string): Address | undefined {
    const symbol = this.#externals.get(name) ?? this.#internals.get(name);
    return symbol && this.addressOfSymbol(symbol);
  }

  addressOfSymbol(declared: Variable | FunctionSymbol): Address {
    const symbol = (declared.linkage === "external" && this.#externals.get(declared.name)) || declared;
    if (symbol.kind === "function") {
      return symbol.definition ? this.addressOfDefinition(symbol.definition) : this.#hostFunction(symbol);
    }
    if (!symbol.defined && symbol.linkage === "external") return this.#hostVariable(symbol);
    const { type, name, token, storage } = symbol;
    const initializer = storage === "script" ? undefined : symbol.initializer;
    const addresses = symbol.threadLocal ? this.#threadAddresses() : this.#addresses;
    return (
      addresses.get(symbol) ?? this.#define(addresses, symbol, `\`${name}\``, type, initializer, tokenRange(token))
    );
  }

  /** Where a variable is, if the run has used it yet. Unlike `addressOfSymbol`, it changes nothing. */
  placeOf(declared: Variable): Address | undefined {
    const symbol = (declared.linkage === "external" && this.#externals.get(declared.name)) || declared;
    const addresses = declared.threadLocal ? this.#threadAddresses() : this.#addresses;
    return addresses.get(symbol) ?? (symbol.linkage === "external" ? addresses.get(symbol.name) : undefined);
  }

  addressOfDefinition(definition: FunctionDefinition): Address {
    return remember(this.#addresses, definition, () =>
      this.processor.functions.add(new CFunction(this.processor, definition)),
    );
  }

  /** For one at file scope. */
  addressOfLiteral(literal: CompoundLiteral): Address {
    const { type, initializer } = literal;
    return (
      this.#addresses.get(literal) ??
      this.#define(this.#addresses, literal, "a compound literal", type, initializer, literal)
    );
  }

  stringAddress({ type, units, text }: StringLiteral): Address {
    const width = (type.kind === "array" && sizeOf(type.element)) || 1;
    return remember(this.#strings, `${width}:${units.join()}`, () => {
      const { memory } = this.processor;
      const label = `the string ${JSON.stringify(text.length > 24 ? `${text.slice(0, 24)}…` : text)}`;
      const block = memory.allocateBlock((units.length + 1) * width, "static", label, true, undefined);
      if (width === 1) memory.writeBytes(block.base, Uint8Array.from(units));
      else
        for (const [index, unit] of units.entries()) memory.writeInt(block.base + index * width, width as 2 | 4, unit);
      block.readOnly = true;
      return block.base;
    });
  }

  isHosted(name: string): boolean {
    if (!this.#hosted.has(name)) this.#hosted.set(name, this.#find(name));
    return this.#hosted.get(name) !== undefined;
  }

  /** For a name that `isHosted`. */
  hostedAddress(name: string): Address {
    return this.processor.functions.hostFunction(name, this.#hosted.get(name) as HostFunction);
  }

  labelAddress(label: string): Address {
    return remember(this.#labels, label, () => FIRST_LABEL + 16 * this.#labels.size);
  }

  #threadAddresses(): Map<object | string, Address> {
    const thread = this.processor.scheduler.current;
    const addresses = this.#threadLocals.get(thread) ?? new Map();
    this.#threadLocals.set(thread, addresses);
    return addresses;
  }

  #define(
    addresses: Map<object | string, Address>,
    key: object,
    label: string,
    type: CType,
    initializer: Initializer | undefined,
    range: TokenRange,
  ): Address {
    const size = sizeOf(type) ?? (type.kind === "array" && !type.lengthExpression ? sizeOf(type.element) : undefined);
    if (size === undefined) throw new Unresolved(`The size of ${label}, a \`${typeText(type)}\`, is not known.`);
    const extent = Math.max(size, initializer ? extentOf(type, initializer) : 0);
    const block = this.processor.memory.allocateBlock(extent, "static", label, true, entryAt(range));
    addresses.set(key, block.base);
    if (initializer) {
      this.#unwritten.push(() => this.#write(block, type, initializer));
      this.#writeAll();
    }
    return block.base;
  }

  #writeAll(): void {
    if (this.#writing) return;
    this.#writing = true;
    try {
      for (let write = this.#unwritten.pop(); write; write = this.#unwritten.pop()) write();
    } finally {
      this.#writing = false;
    }
  }

  #write(block: Block, type: CType, initializer: Initializer): void {
    const { memory, scheduler } = this.processor;
    const writer = new StaticWriter(memory, this);
    // The loader does this before any thread runs, so it races with nothing.
    const observer = memory.observer;
    memory.observer = undefined;
    try {
      writer.write(block.base, type, initializer);
    } catch (error) {
      const entry = entryAt(writer.current ?? initializer);
      if (error instanceof Stop && entry) error.frames ??= [entry, ...scheduler.current.stack()];
      throw error;
    } finally {
      memory.observer = observer;
    }
    block.readOnly = isConstant(type);
  }

  #hostFunction({ name, origin }: FunctionSymbol): Address {
    return remember(this.#addresses, `${name}()`, () => {
      const plain = name.replace(/^__builtin_/, "");
      const implementation = this.#find(name) ?? (plain === name ? undefined : this.#find(plain));
      if (implementation) return this.processor.functions.hostFunction(name, implementation);
      return this.processor.functions.add(
        new HostCallable(name, () => {
          throw absence(name, origin === "user" || origin === "undeclared");
        }),
      );
    });
  }

  #find(name: string): HostFunction | undefined {
    for (const host of [this.builtins, ...this.hosts]) {
      const implementation = host.function(name);
      if (implementation) return implementation;
    }
    return undefined;
  }

  #hostVariable({ name, origin }: Variable): Address {
    return remember(this.#addresses, name, () => {
      for (const host of this.hosts) {
        const address = host.variable(name);
        if (address !== undefined) return address;
      }
      throw absence(name, origin === "user");
    });
  }
}

function absence(name: string, isUsers: boolean): Unsupported {
  return isUsers
    ? new Unresolved(`\`${name}\` is defined in none of the files.`)
    : new Unsupported(`\`${name}\` is not modelled.`);
}

function remember<Key>(addresses: Map<Key, Address>, key: Key, make: () => Address): Address {
  const address = addresses.get(key) ?? make();
  addresses.set(key, address);
  return address;
}

function entryAt(range: TokenRange): StackEntry | undefined {
  const span = spanOf(range);
  return span.file.builtin ? undefined : { function: "(file scope)", language: "c", at: locate(span) };
}

function isConstant(type: CType): boolean {
  return type.isConst === true || (type.kind === "array" && isConstant(type.element));
}
