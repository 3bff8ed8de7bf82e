// What a process asks of the system: its environment, its limits and anonymous memory.
import { type Address, Unsupported } from "../machine";
import { EINVAL } from "./errno";
import { type FunctionTable, type Libc, plain } from "./library";

const PAGE_BYTES = 4096;
const MAP_ANONYMOUS = 0x20;
/** By their `_SC_` numbers: clock ticks, the page size, and the processors configured and online. */
const SYSTEM_VALUES: Readonly<Record<number, number>> = { 2: 100, 30: PAGE_BYTES, 83: 4, 84: 4 };

/** It starts empty. */
export class Environment {
  /** What C has set; null for what it has unset. */
  readonly variables = new Map<string, string | null>();
  /** What a scenario has put in `os.environ`. */
  inherited: (name: string) => string | undefined = () => undefined;

  get(name: string): string | undefined {
    return this.variables.has(name) ? (this.variables.get(name) ?? undefined) : this.inherited(name);
  }
}

function assign(libc: Libc, address: Address, value: string | null, overwrites: boolean): number {
  const [environment, name] = [libc.part(Environment), libc.text(address)];
  if (!/^[^=]+$/.test(name)) return libc.fail(EINVAL, -1);
  if (overwrites || environment.get(name) === undefined) environment.variables.set(name, value);
  return 0;
}

const getenv = plain((libc, name) => {
  const value = libc.part(Environment).get(libc.text(name));
  return value === undefined ? 0 : libc.constantString(value);
});

const inPages = (length: number): number => Math.ceil(length / PAGE_BYTES) * PAGE_BYTES;

export const SYSTEM_FUNCTIONS: FunctionTable = {
  getenv,
  secure_getenv: getenv,
  setenv: plain((libc, name, value, overwrites) => assign(libc, name, libc.text(value), overwrites !== 0)),
  unsetenv: plain((libc, name) => assign(libc, name, null, true)),
  getpagesize: () => PAGE_BYTES,
  sysconf: plain((_, name) => {
    const value = SYSTEM_VALUES[name];
    if (value === undefined) throw new Unsupported(`\`sysconf\` of the name ${name} is not modelled.`);
    return value;
  }),
  mmap: plain((libc, _hint, length, protection, flags) => {
    if (!(flags & MAP_ANONYMOUS) || protection !== 3)
      throw new Unsupported("`mmap` of anything but anonymous memory to read and write is not modelled.");
    if (length === 0) return libc.fail(EINVAL, -1);
    return libc.memory.allocate(inPages(length), "runtime", "the mapping from `mmap`", true);
  }),
  munmap: plain(({ memory }, address, length) => {
    const mapping = memory.allocationAt(address);
    if (mapping?.live && (mapping.base !== address || mapping.size !== inPages(length)))
      throw new Unsupported("`munmap` of anything but one whole mapping is not modelled.");
    memory.free(address);
    return 0;
  }),
};
