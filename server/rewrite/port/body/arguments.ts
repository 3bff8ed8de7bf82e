// Argument parsing that is as strict as CPython's. HPy's keyword parsers accept unknown and repeated names, and several
// units are missing or crash when left out, so only plain numbers and objects go to `HPyArg_Parse`.
import {
  type Call,
  constantValue,
  descendants,
  type Expression,
  functionNamedBy,
  pointee,
  spanOf,
  textOf,
  typeText,
  withoutCasts,
} from "../../../../runtime/c";
import { isContextPointer } from "../../../model";
import { refuse } from "../../refusal";
import { indentationAt } from "../../style";
import { isZero } from "../rows";
import { builtinNamed } from "./builtin-objects";
import { code, handle } from "./expressions";
import { formatText } from "./formats";
import { globalIn, involvesObjects, isNull, nameCalled, placeAt, variableIn } from "./objects";
import type { Translation } from "./translation";

const PLAIN_UNITS = /^[bBhHiIlLfdO]$/;
const BUFFER_UNITS = /^[syzw]\*$/;
/** CPython leaves the errors of these as they are, even if the format has a message. */
const RAISES_ITS_OWN = /^([np]|O&|[szy][#*]|y)$/;
const UNIT = /[|$]|\([^()]*\)|e[st]#?|.[#*!&]?/g;

interface Format {
  readonly units: readonly string[];
  readonly required: number;
  readonly positional: number;
  /** As it follows the `:`. */
  readonly name: string | undefined;
  /** As it follows the `;`. */
  readonly message?: string;
}

function readFormat(text: string): Format {
  const [, body = "", name, message] = /^([^:;]*)(?::(.*)|;(.*))?$/s.exec(text) ?? [];
  const marks: readonly string[] = body.match(UNIT) ?? [];
  const isUnit = (mark: string): boolean => mark !== "|" && mark !== "$";
  const countBefore = (mark: string): number =>
    marks.slice(0, marks.includes(mark) ? marks.indexOf(mark) : undefined).filter(isUnit).length;
  return { units: marks.filter(isUnit), required: countBefore("|"), positional: countBefore("$"), name, message };
}

/** A chain of steps that is true if all succeed. */
export function parseCall(t: Translation, call: Call): string {
  const { support } = t.batch;
  const [tuple, ...rest] = call.arguments;
  const kind = nameCalled(call);
  const keywords = kind.endsWith("Keywords") ? rest.shift() : undefined;
  const format = kind === "PyArg_UnpackTuple" ? unpackFormat(rest.splice(0, 3)) : readFormat(formatText(rest.shift()));
  const { units, required, positional, name, message } = format;
  const reworded = (step: string): string =>
    message === undefined ? step : `(${step} || ${t.call(support.ownMessage, JSON.stringify(message))})`;
  const label = JSON.stringify(name ? `${name}()` : "function");
  const own = t.roleOf(variableIn(tuple)) === "vector" ? variableIn(tuple)?.name : undefined;
  const steps: string[] = [];
  const given = own && !keywords ? undefined : t.local("given");
  if (given) t.hoist(`HPy ${given}[${Math.max(units.length, 1)}];`);
  if (given && keywords) {
    if (!own) refuse("it parses keywords that are not its own arguments");
    const names = variableIn(keywords);
    const isDict = t.roleOf(names) !== "names" && !isNull(keywords);
    const held = isDict ? handle(t, keywords) : (names?.name ?? "HPy_NULL");
    const list = keywordList(t, rest.shift(), units.length);
    steps.push(
      t.call(
        support.unpackKeywords,
        isDict ? `&${newTracker(t)}` : "NULL",
        label,
        own,
        t.count,
        held,
        list,
        String(required),
        String(positional),
        given,
      ),
    );
  } else if (given && tuple) {
    steps.push(
      t.call(
        support.unpackTuple,
        newTracker(t),
        label,
        handle(t, tuple),
        String(required),
        String(units.length),
        given,
      ),
    );
  } else if (kind === "PyArg_UnpackTuple") {
    steps.push(t.call(support.countUnpacked, JSON.stringify(name), t.count, String(required), String(units.length)));
  } else steps.push(t.call(support.countArguments, label, t.count, String(required), String(units.length)));

  if (!keywords) steps.push(reworded(steps.pop() ?? ""));
  /** What a later failure must undo, by the position of the step that did it. */
  const undoing = new Map<number, string>();
  const array = given ?? own ?? "";
  const suffix = name && units.some((unit) => /[bhi]/.test(unit)) ? `:${name}` : "";
  for (let at = 0; at < units.length; ) {
    const ending = units.findIndex((unit, position) => position >= at && !PLAIN_UNITS.test(unit));
    // Without `given`, only the last run knows how many arguments it has.
    const end =
      ending < 0 ? units.length : given || ending <= required ? ending : Math.min(ending, Math.max(required, at + 1));
    const isSkippable = at >= required;
    const absent = given ? `HPy_IsNull(${given}[${at}])` : `${t.count} <= ${at}`;
    if (end === at) {
      const unit = units[at] ?? "";
      if (BUFFER_UNITS.test(unit)) {
        const release = `PyBuffer_Release(${output(t, rest[0], false)})`;
        undoing.set(steps.length, isSkippable ? `${absent} ? (void)0 : ${release}` : release);
      }
      const converted = conversion(
        t,
        unit,
        `${array}[${at}]`,
        JSON.stringify(`${name ? `${name}() ` : ""}argument ${at + 1}`),
        rest,
      );
      const step = RAISES_ITS_OWN.test(unit) ? converted : reworded(converted);
      steps.push(isSkippable ? `(${absent} || ${step})` : step);
      at++;
      continue;
    }
    const run = units.slice(at, end);
    const optional = Math.max(required - at, 0);
    const text = `"${run.slice(0, optional).join("")}${optional < run.length ? "|" : ""}${run.slice(optional).join("")}${suffix}"`;
    const count =
      given || end < units.length || end <= required ? String(run.length) : at === 0 ? t.count : `${t.count} - ${at}`;
    const step = t.call(
      "HPyArg_Parse",
      "NULL",
      at === 0 ? array : `${array} + ${at}`,
      count,
      text,
      ...run.map((unit) => output(t, rest.shift(), unit === "O")),
    );
    steps.push(!given && isSkippable && (at > 0 || end < units.length) ? `(${absent} || ${step})` : step);
    at = end;
  }
  for (const [position, release] of [...undoing].reverse()) {
    const later = steps.splice(position + 1);
    if (later.length > 0) steps.push(`(${later.length > 1 ? `(${later.join(" && ")})` : later[0]} || (${release}, 0))`);
  }
  return chain(t, call, steps);
}

function newTracker(t: Translation): string {
  const local = t.local("tracker");
  t.hoist(`HPyTracker ${local} = ${t.call("HPyTracker_New", "0")};`);
  return local;
}

function chain(t: Translation, call: Call, steps: readonly string[]): string {
  const { file, start } = spanOf(call);
  const { newline, indent } = t.editor.style(t.index.unit, file);
  const margin = indentationAt(file, start);
  const gap = newline + margin + (indent === "\t" ? "\t\t" : " ".repeat(file.position(start).column - margin.length));
  const parent = t.index.parentOf(call);
  const text = steps.join(` &&${gap}`);
  return steps.length === 1 || parent?.kind === "if" ? text : `(${text})`;
}

function unpackFormat([name, least, most]: readonly Expression[]): Format {
  const [required, count] = [least, most].map((bound) =>
    Number((bound && constantValue(bound)) ?? refuse("the bounds of `PyArg_UnpackTuple` are not constants")),
  );
  return {
    units: Array.from({ length: count ?? 0 }, () => "O"),
    required: required ?? 0,
    positional: count ?? 0,
    name: formatText(name),
  };
}

function keywordList(t: Translation, list: Expression | undefined, count: number): string {
  const inner = withoutCasts(list ?? refuse("the keyword list is missing"));
  const rows = descendants(inner).map(variableIn).find(Boolean)?.initializer;
  const names = rows?.kind === "list" ? rows.entries.filter(({ value }) => !isZero(value)).length : count;
  if (names !== count) refuse(`its keyword list has ${names} names for ${count} arguments`);
  const element = inner.type.kind === "array" ? inner.type.element : pointee(inner.type);
  const isConst = (element && pointee(element)?.isConst) || t.constLists.has(variableIn(inner));
  return `${isConst ? "" : "(const char *const *)"}${code(t, inner)}`;
}

function output(t: Translation, argument: Expression | undefined, isHandle: boolean): string {
  if (!argument) refuse("its argument format wants more outputs than it is given");
  if (!isHandle) return code(t, argument);
  const variable = variableIn(placeAt(argument));
  if (!variable || t.forms.get(variable)?.kind !== "handle")
    refuse(`it parses into \`${textOf(argument)}\`, which is not a local`);
  return `&${variable.name}`;
}

function conversion(t: Translation, unit: string, argument: string, what: string, rest: Expression[]): string {
  const { support } = t.batch;
  const text = (): string => {
    const place = rest[0] && pointee(rest[0].type);
    const target = place && pointee(place);
    return `${target?.isConst && target.kind === "integer" && target.plainChar ? "" : "(const char **)"}${output(t, rest.shift(), false)}`;
  };
  const instance = (type: string, name?: string): string =>
    t.call(
      support.parseInstance,
      argument,
      what,
      type,
      name ? JSON.stringify(name) : "NULL",
      output(t, rest.shift(), true),
    );
  const plain = (): string => output(t, rest.shift(), false);
  /** A support function's parameter has one type, where the C API's parser took any of that size. */
  const integer = (name: "HPy_ssize_t" | "int" | "char"): string => {
    const [given] = rest;
    const place = given && pointee(given.type);
    if (given && (place?.kind !== "integer" || place.size !== { HPy_ssize_t: 8, int: 4, char: 1 }[name]))
      refuse(`\`${textOf(given)}\` is not of the type that the unit \`${unit}\` writes`);
    return `${place && [name, name.replace("H", "")].includes(typeText(place)) ? "" : `(${name} *)`}${plain()}`;
  };
  const inner = /^\(([bBhHiIlLfdO]+)\)$/.exec(unit)?.[1];
  if (inner) {
    const [items, count] = [t.local("items"), String(inner.length)];
    t.hoist(`HPy ${items}[${count}];`);
    const unpacked = t.call(support.unpackSequence, newTracker(t), argument, what, count, items);
    const outputs = [...inner].map((each) => output(t, rest.shift(), each === "O"));
    return `(${unpacked} && ${t.call("HPyArg_Parse", "NULL", items, count, `"${inner}"`, ...outputs)})`;
  }
  if (BUFFER_UNITS.test(unit) || unit === "D") {
    t.keep(`"${unit}"`);
    return `PyArg_Parse(${t.call(t.batch.helpers.lend, argument)}, "${unit}", ${plain()})`;
  }
  switch (unit) {
    case "c":
      return t.call(support.parseByte, argument, what, integer("char"));
    case "Y":
      return instance(t.hold(builtinNamed(t, "PyByteArray_Type")).text);
    case "n":
      return t.call(support.parseSize, argument, integer("HPy_ssize_t"));
    case "p":
      return t.call(support.parseTruth, argument, integer("int"));
    case "k":
    case "K":
      return `(${t.call(support.parseInstance, argument, what, `${t.ctx}->h_LongType`, "NULL", "NULL")} && ${t.call("HPyArg_Parse", "NULL", `&${argument}`, "1", `"${unit}"`, plain())})`;
    case "s":
    case "z":
      return t.call(support.parseText, argument, what, unit === "z" ? "1" : "0", text());
    case "s#":
    case "z#":
      return t.call(support.parseSizedText, argument, what, unit === "z#" ? "1" : "0", text(), integer("HPy_ssize_t"));
    case "y":
    case "y#":
      return t.call(support.parseBytes, argument, what, text(), unit === "y" ? "NULL" : integer("HPy_ssize_t"));
    case "C":
      return t.call(support.parseCharacter, argument, what, integer("int"));
    case "U":
      return instance(`${t.ctx}->h_UnicodeType`);
    case "S":
      return instance(`${t.ctx}->h_BytesType`);
    case "O!": {
      const type = rest.shift() ?? refuse("`O!` has no type");
      const global = globalIn(type);
      return instance(handle(t, type), global && t.batch.revision.model.typesIn(global)[0]?.name?.value);
    }
    case "O&": {
      const named = rest.shift();
      if (named && functionNamedBy(named)?.name === "PyUnicode_FSConverter")
        return t.call(support.parsePath, argument, output(t, rest.shift(), true));
      const converter = named && functionNamedBy(named)?.definition;
      const parameters = converter?.parameters.filter(({ type }) => !isContextPointer(type)) ?? [];
      const place = rest[0] && pointee(rest[0].type);
      if (
        !converter ||
        !t.batch.signatures.has(converter) ||
        parameters.length !== 2 ||
        !place ||
        involvesObjects(place)
      )
        refuse(`the converter \`${named ? textOf(named) : ""}\` is not one of this file's that gives a native value`);
      return t.call(converter.symbol.name, argument, plain());
    }
    default:
      return refuse(`HPy 0.9 has nothing for the argument unit \`${unit}\``);
  }
}
