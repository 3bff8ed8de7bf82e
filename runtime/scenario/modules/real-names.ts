// Tells a name that is not modelled from one that Python lacks too, so that no error is made up.
import { Unsupported } from "../../machine";
import { type PyAny, PyModule, PyStr, PyType, type Python } from "../../objects";
import REAL_NAMES from "./real-names.json";

/** For each module and class, and under "" for the standard library, its names as `name` or `name:first-last`. */
const TABLE: ReadonlyMap<string, string> = new Map(Object.entries(REAL_NAMES));

const NAMES = new Map<string, ReadonlySet<string>>();

export function realNamesOf({ minor }: Python, owner: string): ReadonlySet<string> {
  const listed = TABLE.get(owner);
  if (listed === undefined) return new Set();
  const key = `${minor} ${owner}`;
  const names = NAMES.get(key) ?? new Set(listed.split(" ").flatMap((entry) => nameIn(entry, minor)));
  NAMES.set(key, names);
  return names;
}

function nameIn(entry: string, minor: number): string[] {
  const [name = "", first = 0, last = Number.POSITIVE_INFINITY] = entry.split(/[:-]/);
  return Number(first) <= minor && minor <= Number(last) ? [name] : [];
}

function isReal(py: Python, owner: string, name: string): boolean {
  return realNamesOf(py, owner).has(name);
}

export function isRealModule(py: Python, name: string, parent: string): boolean {
  return parent === ""
    ? isReal(py, "", name)
    : isReal(py, "", parent) && isReal(py, parent, name.slice(parent.length + 1));
}

export function refuseIfRealBuiltin(py: Python, name: string): void {
  if (isReal(py, "builtins", name)) throw new Unsupported(`the built-in \`${name}\` is not modelled`);
}

/** Called when `object` turns out to have no attribute `name`. */
export function refuseIfReal(object: PyAny, name: string): void {
  const { py } = object;
  const types = object instanceof PyType ? [object, object.type] : [object.type];
  // If a class has the name, its descriptor refused for a reason of its own.
  if (types.some((type) => type.lookup(name))) return;
  const owners = types.flatMap((type) => type.mro.filter((each) => !each.fromExtension).map(labelOf));
  if (object instanceof PyModule && object.definition === 0) {
    const title = object.dict.getString("__name__")?.downcast(PyStr)?.text;
    if (title) owners.unshift(title);
  }
  const owner = owners.find((each) => isReal(py, each, name));
  if (owner) throw new Unsupported(`\`${owner.replace(/^builtins\./, "")}.${name}\` is not modelled`);
}

function labelOf(type: PyType): string {
  return `${type.moduleName ?? "builtins"}.${type.shortName}`;
}
