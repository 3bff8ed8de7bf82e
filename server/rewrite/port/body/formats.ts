// `Py_BuildValue` and its kin. HPy's formats have fewer units, and none of them steals.
import { type Call, descendants, type Expression, textOf, withoutCasts } from "../../../../runtime/c";
import { refuse } from "../../refusal";
import { code, handle, value } from "./expressions";
import { asWritten, isNull, isObject, nameCalled } from "./objects";
import { sourceOf, type Translation, type Value } from "./translation";

export function formatText(format: Expression | undefined): string {
  const inner = format && withoutCasts(format);
  return inner?.kind === "string"
    ? inner.text
    : refuse(`the format \`${format ? textOf(format) : ""}\` is not a literal`);
}

/** The format and arguments of `PyUnicode_FromFormat`. HPy's `%c` is right for ASCII alone: `failures` gets the tests of what stands in for it. */
export function formatted(
  t: Translation,
  [format, ...given]: readonly Expression[],
  failures?: string[],
): readonly string[] {
  const rest = given.map(asWritten);
  const texts: string[] = [];
  const text = formatText(format);
  const next = (): Expression => rest.shift() ?? refuse(`\`"${text}"\` wants more arguments than it is given`);
  const pass = (argument: Expression): void =>
    void texts.push(isObject(argument) ? handle(t, argument) : code(t, argument));
  const units = (text.match(/%[^a-zA-Z%]*[lztj]*./g) ?? []).map((unit) => {
    if (!/^%(%|c|p|0?\d*(\.\d+)?((l|ll|z)?[diu]|[xsUVSRA]))$/.test(unit)) refuse(`HPy's formats have no \`${unit}\``);
    if (unit === "%%") return unit;
    const argument = next();
    const isAscii =
      (argument.type.kind === "integer" && argument.type.plainChar) ||
      descendants(argument).some(({ first }) => first.kind === "character");
    if (unit === "%c" && !isAscii) {
      const held = t.hold({ text: t.call(t.batch.support.character, code(t, argument)), fresh: "character" });
      (failures ?? refuse("HPy's `%c` is right for ASCII alone")).push(`HPy_IsNull(${held.text})`);
      texts.push(held.name);
      return "%U";
    }
    pass(argument);
    if (unit.endsWith("V")) pass(next());
    return unit;
  });
  const written = format ? sourceOf(format) : "";
  const kinds = units.filter((unit) => unit === "%U" || unit === "%c");
  if (text.match(/%[cU]/g)?.join() === kinds.join() || kinds.length === 0) return [written, ...texts];
  if (format?.first.expansion) refuse("its format is a macro, and HPy's `%c` is right for ASCII alone");
  return [written.replace(/%[%cU]/g, (unit) => (unit === "%%" ? unit : (kinds.shift() ?? unit))), ...texts];
}

const NUMBERS: Readonly<Record<string, string>> = {
  b: "i",
  B: "i",
  h: "i",
  H: "I",
  i: "i",
  I: "I",
  l: "l",
  k: "k",
  L: "L",
  K: "K",
  n: "n",
  f: "f",
  d: "d",
};
const CLOSING: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

export function builtValue(t: Translation, format: Expression, given: readonly Expression[]): Value {
  const units = [...(formatText(format).match(/[^\s,:][#&]?/g) ?? [])];
  const rest = given.map(asWritten);
  const texts: string[] = [];
  const next = (): Expression => rest.shift() ?? refuse(`\`${textOf(format)}\` wants more arguments than it is given`);
  const { support } = t.batch;
  const built = (text: string): string => {
    texts.push(t.hold({ text, fresh: "item" }).text);
    return "O";
  };
  const item = (unit: string): string => {
    const closing = CLOSING[unit];
    if (closing) {
      const items = itemsUntil(closing);
      const inner = unit === "{" ? items.map((each, at) => (at === 0 ? "" : at % 2 ? ":" : ",") + each) : items;
      return unit + inner.join("") + closing;
    }
    const argument = next();
    const number = NUMBERS[unit];
    if (number || (/^[szU]$/.test(unit) && withoutCasts(argument).kind === "string")) {
      texts.push(code(t, argument));
      return number ?? "s";
    }
    if (/^[OSN]$/.test(unit)) {
      texts.push(handle(t, argument));
      return "O";
    }
    if (/^[szUy]#?$/.test(unit)) {
      const helper = unit.startsWith("y") ? support.bytesOrNone : support.textOrNone;
      return built(
        t.call(
          helper,
          `${isPlainText(argument) ? "" : "(const char *)"}${code(t, argument)}`,
          unit.endsWith("#") ? code(t, next()) : "-1",
        ),
      );
    }
    if (unit === "c") return built(t.call("HPyBytes_FromStringAndSize", `(char[]){(char)(${code(t, argument)})}`, "1"));
    if (unit === "C") return built(t.call(support.character, code(t, argument)));
    return refuse(`\`HPy_BuildValue\` has no \`${unit}\``);
  };
  const itemsUntil = (closing: string | undefined): readonly string[] => {
    const items: string[] = [];
    for (let unit = units.shift(); unit !== closing; unit = units.shift())
      items.push(item(unit ?? refuse(`\`${textOf(format)}\` is not balanced`)));
    return items;
  };
  const text = itemsUntil(undefined).join("");
  return {
    text: t.call("HPy_BuildValue", text === formatText(format) ? sourceOf(format) : `"${text}"`, ...texts),
    fresh: "value",
  };
}

function isPlainText({ type }: Expression): boolean {
  const target = type.kind === "array" ? type.element : type.kind === "pointer" ? type.target : undefined;
  return target?.kind === "void" || (target?.kind === "integer" && target.plainChar === true);
}

/** Calls of Python whose arguments are a format, or a list that ends in `NULL`. */
export function builtCall(t: Translation, call: Call): string | undefined {
  const [, isMethod, isList] = /^PyObject_Call(?:Function|(Method))(ObjArgs)?$/.exec(nameCalled(call)) ?? [];
  const [subject, ...rest] = call.arguments;
  if (!subject || !/^PyObject_Call(Function|Method)(ObjArgs)?$/.test(nameCalled(call))) return undefined;
  const target = handle(t, subject);
  const method = isMethod ? rest.shift() : undefined;
  const array = (handles: readonly string[]): readonly string[] => [
    handles.length > 0 ? `(HPy[]){${handles.join(", ")}}` : "NULL",
    String(handles.length),
    "HPy_NULL",
  ];
  if (isList) {
    const given = rest.slice(0, -1).map((argument) => t.hold(value(t, argument)).text);
    return method
      ? t.call("HPy_CallMethod", handle(t, method), ...array([target, ...given]))
      : t.call("HPy_Call", target, ...array(given));
  }
  const [format, ...given] = rest;
  const name = method && code(t, method);
  if (!format || isNull(format) || formatText(format) === "")
    return name
      ? t.call("HPy_CallMethodTupleDict_s", name, target, "HPy_NULL", "HPy_NULL")
      : t.call("HPy_Call", target, ...array([]));
  const built = t.hold({ ...builtValue(t, format, given), fresh: "arguments" }).text;
  const { callBuilt, callMethodBuilt } = t.batch.support;
  return name ? t.call(callMethodBuilt, target, name, built) : t.call(callBuilt, target, built);
}
