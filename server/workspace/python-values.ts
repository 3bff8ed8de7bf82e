// The values that a build script can be seen to have without running it, and the operations on them.
import { posix } from "node:path";
import type { BinaryOperator, Comparison } from "../../runtime/scenario/syntax/ast";

/** `null` is `None`, and `undefined` is unknown. In a list it stands for any number of unknown items. A path is text. */
export type Value = string | bigint | boolean | null | undefined | readonly Value[] | ReadonlyMap<string, Value>;

/** A few lines can double a text or a list many times over. */
const MAX_LENGTH = 10_000;

export function itemsOf(value: Value): readonly Value[] {
  return Array.isArray(value) ? value : [undefined];
}

export function bounded(value: Value): Value {
  return (typeof value === "string" || Array.isArray(value)) && value.length > MAX_LENGTH ? undefined : value;
}

/** As `str` gives it. */
export function textOf(value: Value): string | undefined {
  if (typeof value === "boolean") return value ? "True" : "False";
  return typeof value === "string" || typeof value === "bigint" ? String(value) : undefined;
}

export function joined(parts: readonly Value[], separator: string): Value {
  const texts = parts.map(textOf);
  return texts.includes(undefined) ? undefined : texts.join(separator);
}

export function truthOf(value: Value): boolean | undefined {
  if (Array.isArray(value)) return value.some((item) => item !== undefined) || (value.length > 0 ? undefined : false);
  if (value instanceof Map) return [...value.values()].some((item) => item !== undefined) || undefined;
  return value === undefined ? undefined : Boolean(value);
}

const isScalar = (value: Value): boolean => value !== undefined && (typeof value !== "object" || value === null);

/** What holds whichever of two ways the script went. */
export function common(one: Value, other: Value): Value {
  if (one === other) return one;
  if (one instanceof Map && other instanceof Map) {
    const shared = (key: string): Value =>
      one.get(key) instanceof Map ? undefined : common(one.get(key), other.get(key));
    return new Map([...one.keys(), ...other.keys()].map((key) => [key, shared(key)]));
  }
  if (!Array.isArray(one) || !Array.isArray(other)) return undefined;
  const keyOf = (item: Value): string =>
    [item]
      .flat()
      .map((part) => (isScalar(part) ? String(part) : "?"))
      .join("\0");
  const others = new Set(other.map(keyOf));
  const kept = one.filter((item) => others.has(keyOf(item)));
  return kept.length === one.length && one.length === other.length ? one : [...kept, undefined];
}

export function operate(operator: BinaryOperator, left: Value, right: Value): Value {
  if (operator === "+" && (Array.isArray(left) || Array.isArray(right))) return [...itemsOf(left), ...itemsOf(right)];
  if (typeof left !== "string") return undefined;
  if (operator === "%") return filled(left, /%[sd]/, [right].flat());
  return operator === "+" || operator === "/" ? joined([left, right], operator === "/" ? "/" : "") : undefined;
}

function filled(template: string, gap: RegExp, values: readonly Value[]): Value {
  const pieces = template.split(gap);
  if (pieces.length !== values.length + 1) return undefined;
  return joined(
    pieces.flatMap((piece, index) => (index === 0 ? [piece] : [values[index - 1], piece])),
    "",
  );
}

export function compare(operator: Comparison, left: Value, right: Value): boolean | undefined {
  const negated = operator === "!=" || operator === "is not" || operator === "not in";
  let holds: boolean | undefined;
  if (!isScalar(left)) return undefined;
  if (operator === "in" || operator === "not in") {
    if (typeof right === "string") holds = right.includes(String(left));
    else if (right instanceof Map)
      holds = right.has(String(left)) && (right.get(String(left)) !== undefined || undefined);
    else holds = itemsOf(right).includes(left) || (itemsOf(right).includes(undefined) ? undefined : false);
  } else if (!/[<>]/.test(operator) && isScalar(right)) holds = left === right;
  return holds === undefined ? undefined : holds !== negated;
}

/** The result of a method that leaves its receiver as it is. */
export function callMethod(receiver: Value, name: string, values: readonly Value[]): Value {
  const [first] = values;
  if (name === "copy") return receiver;
  if (receiver instanceof Map) {
    if (name === "items") return [...receiver];
    if (name !== "get" || typeof first !== "string") return undefined;
    return receiver.has(first) ? receiver.get(first) : values.length > 1 ? values[1] : null;
  }
  if (typeof receiver !== "string") return undefined;
  switch (name) {
    case "startswith":
    case "endswith": {
      const ends = [first].flat();
      if (!ends.every((end) => typeof end === "string")) return undefined;
      return ends.some((end) => (name === "startswith" ? receiver.startsWith(end) : receiver.endsWith(end)));
    }
    case "lower":
      return receiver.toLowerCase();
    case "format":
      return filled(receiver, /\{0?\}/, values);
    case "join":
      return joined(itemsOf(first), receiver);
    case "split":
      return values.length === 0 ? receiver.split(/\s+/).filter(Boolean) : undefined;
    case "joinpath":
      return joined([receiver, ...values], "/");
    case "resolve":
    case "absolute":
    case "as_posix":
      return receiver;
    default:
      return undefined;
  }
}

/** What a method leaves its receiver as. */
export function afterMethod(receiver: Value, name: string, values: readonly Value[]): Value {
  const last = values.at(-1);
  if (name === "append" || name === "insert") return operate("+", receiver, [last]);
  if (name === "extend") return operate("+", receiver, itemsOf(last));
  if (name === "update" && receiver instanceof Map && last instanceof Map) return new Map([...receiver, ...last]);
  return /^(remove|pop|clear)$/.test(name) ? undefined : receiver;
}

/** A plain build for CPython on Linux x86-64, in the project's root, with no variable or option set. */
const SURROUNDINGS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ["__name__", "__main__"],
  ["__file__", "./setup.py"],
  ["sys.platform", "linux"],
  ["sys.argv", ["setup.py", "bdist_wheel"]],
  ["sys.byteorder", "little"],
  ["sys.implementation.name", "cpython"],
  ["os.name", "posix"],
  ["os.environ", new Map()],
  ["platform.system()", "Linux"],
  ["platform.machine()", "x86_64"],
  ["platform.python_implementation()", "CPython"],
  ["sysconfig.get_platform()", "linux-x86_64"],
]);

/** Flags that a script imports from its own package. */
const PLATFORM_FLAG =
  /\.(?:IS_)?(?:(LINUX|POSIX|UNIX)|WIN(?:DOWS|32)?|MAC(?:OS)?|OSX|DARWIN|\w*BSD|SUNOS|SOLARIS|AIX|PYPY)$/;

/** The value of a name that the script does not set, such as `sys.platform`. */
export function outerValue(dotted: string): Value {
  const flag = PLATFORM_FLAG.exec(dotted);
  return flag ? flag[1] !== undefined : SURROUNDINGS.get(dotted);
}

/** The result of a function that the script does not define. */
export function callOuter(dotted: string, values: readonly Value[], keywords: ReadonlyMap<string, Value>): Value {
  const [first] = values;
  switch (dotted.replace(/^(os\.path|pathlib)\./, "")) {
    case "join":
    case "Path":
      return joined(values, "/");
    case "dirname":
      return folderOf(first);
    case "abspath":
    case "realpath":
    case "normpath":
    case "relpath":
    case "os.fspath":
    case "str":
      return textOf(first);
    case "list":
    case "tuple":
    case "sorted":
      return values.length === 0 ? [] : itemsOf(first);
    case "dict":
      return new Map([...(first instanceof Map ? first : []), ...keywords]);
    case "bool":
      return truthOf(first);
    case "int":
      return /^\d+$/.test(textOf(first) ?? "")
        ? BigInt(String(first))
        : typeof first === "boolean"
          ? BigInt(first)
          : undefined;
    case "os.getenv":
      return callMethod(outerValue("os.environ"), "get", values);
    default:
      return SURROUNDINGS.get(`${dotted}()`);
  }
}

export function folderOf(path: Value): Value {
  return typeof path === "string" ? posix.join(path, "..") : undefined;
}
