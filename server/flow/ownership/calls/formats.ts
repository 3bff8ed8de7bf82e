// Calls that take a format: those that build values, and those that parse arguments.

import { type FormatArgument, type FormatUnit, formatCall, readFormat } from "../../../../runtime/api";
import { type Call, calleeOf, descendants, functionNamedBy, withoutCasts } from "../../../../runtime/c";
import { perDefinition } from "../../../model";
import { expose, forgetContents } from "../exposure";
import { exactly, isZero, MAYBE_NULL, NOT_NULL, NULL, rangeOf } from "../ranges";
import { dereference, forget, use } from "../references";
import type { State } from "../state";
import { type Facts, type Id, isLent, newReference, ranged, resourceOf } from "../values";
import { openBuffer } from "./buffers";
import type { Site } from "./site";

/** Which units exist depends on the version, but what each does with its arguments does not. */
const NEWEST_PYTHON = "3.15";
const UNITS = new WeakMap<Call, readonly FormatUnit[] | undefined>();

/** Undefined unless the format is a literal that fits the arguments. */
export function unitsIn(call: Call, name: string): readonly FormatUnit[] | undefined {
  if (!UNITS.has(call)) {
    const usage = formatCall(name);
    const given = usage && call.arguments[usage.format];
    const text = given && withoutCasts(given);
    const format = usage && text?.kind === "string" ? readFormat(usage, text.text, NEWEST_PYTHON) : undefined;
    const fits = format?.units.every((unit) => unit.arguments.every(({ index }) => index < call.arguments.length));
    UNITS.set(call, fits && !format?.problem ? format?.units : undefined);
  }
  return UNITS.get(call);
}

export interface Built {
  /** The positions of the objects that go into the value, and of those among them that the call takes over. */
  readonly objects: readonly number[];
  readonly stolen: readonly number[];
  readonly unreadable: boolean;
}

/** What a call that builds a value does with its arguments; undefined for any other. */
export function formatArguments(site: Site, name: string): Built | undefined {
  const usage = formatCall(name);
  if (usage?.grammar !== "build" || site.node.kind !== "call" || isZero(site.factsAt(usage.format))) return undefined;
  const taken = unitsIn(site.node, name)?.flatMap((unit) => unit.arguments);
  const withRole = (...roles: readonly string[]): number[] =>
    (taken ?? []).filter(({ role }) => roles.includes(role)).map(({ index }) => index);
  for (const position of withRole("converter-data")) forget(site.context, site.state, site.argument(position));
  return { objects: withRole("object", "stolen"), stolen: withRole("stolen"), unreadable: !taken };
}

/** These write a new reference, and take it back themselves if the parse fails. */
const PATH_CONVERTERS: Readonly<Record<string, Facts["type"]>> = {
  PyUnicode_FSConverter: "bytes",
  PyUnicode_FSDecoder: "str",
};
const UNIT_TYPES = { S: "bytes", U: "str", Y: "bytearray" } as const;
const TYPE_OBJECTS: Readonly<Record<string, Facts["type"]>> = {
  PyTuple_Type: "tuple",
  PyList_Type: "list",
  PyDict_Type: "dict",
  PyUnicode_Type: "str",
  PyBytes_Type: "bytes",
  PyLong_Type: "int",
  PyBool_Type: "bool",
  PyFloat_Type: "float",
};

/** What the units of one parse share. */
interface Parse {
  /** Python code chose the objects. */
  readonly foreign: boolean;
  readonly lender: Id | undefined;
  /** The function counts the arguments itself, so it may know which optional ones are there. */
  readonly isCounted: boolean;
}

export function parseArguments(site: Site, { name }: { readonly name: string }): readonly State[] {
  const { context, state, node } = site;
  const usage = formatCall(name);
  const units = node.kind !== "call" ? undefined : usage ? unitsIn(node, name) : unpackedUnits(site);
  for (const id of site.arguments.slice(0, usage?.first ?? 1)) use(context, state, id, node);
  if (
    usage?.family !== "hpy" &&
    name !== "PyArg_Parse" &&
    !dereference(context, state, site.argument(0), site.useOf(0))
  )
    return [];
  if (!units) for (const id of site.arguments) expose(context, state, id);
  const failed = site.mayFail && site.isResultRead ? site.fork() : undefined;
  const failure = { node, name: site.name, kind: "call", success: NOT_NULL } as const;
  if (failed) failed.raise(failure, false);
  else site.mayRaise();
  // A converter may have done its work before a later unit fails.
  for (const { role, index } of failed ? (units ?? []).flatMap((unit) => unit.arguments) : [])
    if (role === "converter-data" && failed) expose(context, failed.state, site.argument(index));

  const tracker =
    usage?.tracker === undefined || isZero(site.factsAt(usage.tracker))
      ? undefined
      : site.write(usage.tracker, ranged(NOT_NULL, { reference: newReference("tracker", "new", node) }));
  const source = site.factsAt(0);
  const parse = {
    foreign: usage?.family === "hpy" || source.foreign === true,
    lender: usage?.family !== "hpy" ? site.argument(0) : name === "HPyArg_Parse" ? undefined : tracker,
    isCounted: isMentionedAgain(site, usage?.family === "hpy" ? 3 : 0),
  };
  for (const unit of units ?? []) for (const argument of unit.arguments) parseInto(site, unit, argument, parse);
  return [site.returns(NOT_NULL), ...(failed ? [failed.returns(ranged(exactly(0), { failure }))] : [])];
}

const namesIn = perDefinition(({ body }) => descendants(body).filter((node) => node.kind === "name"));

function isMentionedAgain(site: Site, position: number): boolean {
  const given = site.written(position);
  const named = given && withoutCasts(given);
  if (named?.kind !== "name") return true;
  return namesIn(site.context.ir.definition).filter(({ symbol }) => symbol === named.symbol).length > 1;
}

/** It may have tested the type of an argument before parsing it. */
const readsItems = perDefinition(({ body }) =>
  descendants(body).some((node) => node.kind === "call" && /^PyTuple_G(et|ET_)I/i.test(calleeOf(node)?.name ?? "")),
);

function unpackedUnits(site: Site): readonly FormatUnit[] {
  const required = site.factsAt(2).low;
  return site.arguments.slice(4).map((_, unit) => ({
    text: "O",
    offset: unit,
    optional: !(unit < required),
    arguments: [{ index: 4 + unit, role: "borrowed-output", type: "PyObject *" }],
  }));
}

function parseInto(
  site: Site,
  unit: FormatUnit,
  { role, index }: FormatArgument & { index: number },
  parse: Parse,
): void {
  const { context, state, node } = site;
  const type = site.targetType(index);
  if (role === "borrowed-output" || role === "tracked-output") parseObject(site, unit, index, parse);
  else if (role === "buffer-output" || role === "converter-data") {
    expose(context, state, site.argument(index));
    const { base, offset } = site.target(index);
    const cell = state.cell(base, offset);
    if (cell) forgetContents(context, state, base);
    const converter = role === "converter-data" ? site.written(index - 1) : undefined;
    const made = converter && !unit.optional ? PATH_CONVERTERS[functionNamedBy(converter)?.name ?? ""] : undefined;
    if (made) site.write(index, ranged(NOT_NULL, { type: made, reference: newReference("reference", "new", node) }));
    if (role === "buffer-output" && !unit.optional && unit.text !== "z*") openBuffer(site, index);
  } else if (role === "text-output" && !unit.optional && /^[sy]/.test(unit.text))
    site.write(
      index,
      ranged(NOT_NULL, { reference: newReference("data", "borrowed", node, { lender: parse.lender }) }),
    );
  else if (role.endsWith("-output") && type.kind !== "record")
    site.write(index, ranged(rangeOf(type), { foreign: parse.foreign && type.kind !== "pointer" }));
  else if (role.endsWith("-output")) expose(context, state, site.argument(index));
}

function parseObject(site: Site, { text, optional }: FormatUnit, position: number, parse: Parse): void {
  const { context, state, node } = site;
  const { base, offset } = site.target(position);
  const before = state.cell(base, offset)?.value;
  const fallback = optional && before !== undefined ? state.of(before) : undefined;
  // A default that the function owns makes the variable owned on some calls only.
  const isLoan = (facts: Facts): boolean =>
    isZero(facts) || (facts.reference !== undefined && facts.reference.count === 0 && isLent(facts.reference));
  const lent = !optional || (fallback !== undefined && (isLoan(fallback) || context.globals.has(before ?? 0)));
  if (before !== undefined && !lent) forget(context, state, before);
  const resource = resourceOf(site.targetType(position)) ?? "reference";
  const source = parse.foreign && resource === "reference" ? "argument" : "borrowed";
  const mayBeLeftOut = fallback !== undefined && isZero(fallback) && parse.foreign && !parse.isCounted;
  const checked = text === "O!" ? context.globals.get(site.argument(position - 1))?.name : undefined;
  site.write(position, {
    ...(!optional || (fallback && fallback.low > 0) ? NOT_NULL : MAYBE_NULL),
    reference: lent ? newReference(resource, source, node, { lender: parse.lender }) : undefined,
    failure: mayBeLeftOut ? { node, name: "optional", kind: "absent", success: NULL } : undefined,
    foreign: parse.foreign,
    untyped: parse.foreign && text === "O" && !(parse.isCounted && readsItems(context.ir.definition)),
    type: text in UNIT_TYPES ? UNIT_TYPES[text as keyof typeof UNIT_TYPES] : TYPE_OBJECTS[checked ?? ""],
  });
}
