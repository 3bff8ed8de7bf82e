// The types of HPy's references, and where a struct keeps values of some kind.
import {
  type CType,
  type Initializer,
  isNamed,
  isNullConstant,
  type Member,
  pointee,
  recordName,
  sameRecord,
} from "../../runtime/c";
import {
  ancestorsOf,
  hasObjectHeader,
  type InstanceStruct,
  type Model,
  ownSlot,
  recordOf,
  type TypeDefinition,
} from "../model";
import { variableOf } from "./bindings";

export type TypeTest = (type: CType) => boolean;

export const isHandle: TypeTest = (type) => isNamed(type, "HPy");
export const isField: TypeTest = (type) => isNamed(type, "HPyField");
export const isGlobalReference: TypeTest = (type) => isNamed(type, "HPyGlobal");

/** A member, every element of an array, or what a pointer leads to. */
export type RouteStep = Member | { readonly length: number | undefined } | "pointee";
export type Route = readonly RouteStep[];

const MOST_POINTERS = 2;

/** Whether a value of the type is, or has by value, one that passes the test. The API's structs are not opened. */
export function holds(type: CType, test: TypeTest): boolean {
  if (test(type)) return true;
  if (type.kind === "array") return holds(type.element, test);
  const record = recordOf(type);
  return record !== undefined && !record.builtin && (record.members ?? []).some((member) => holds(member.type, test));
}

/** False for a plain C API extension, which the analyses of HPy's references can skip. */
export function usesHpy({ program }: Model): boolean {
  return program.units.some((unit) => unit.snippet || unit.macro("HPy_NULL") !== undefined);
}

export function isInstanceStruct(model: Model, type: CType): boolean {
  const record = recordOf(type);
  if (!record || record.builtin) return false;
  return hasObjectHeader(type) || model.shared(instanceRecords).some((other) => other && sameRecord(other, record));
}

/** The struct of a type's instances: its own or its base's, or in a snippet the one that its traverse takes. */
export function instanceStructOf(model: Model, type: TypeDefinition): Omit<InstanceStruct, "node"> | undefined {
  if (type.form !== "implied") return [type, ...ancestorsOf(type)].find(({ struct }) => struct)?.struct;
  const traverse = ownSlot(type, "tp_traverse")?.definition;
  const [self] = traverse?.parameters ?? [];
  if (!traverse || !self) return undefined;
  const views = model.program.nodesOf(traverse).flatMap((node) => {
    if (node.kind === "cast") return variableOf(node) === self ? [node.type] : [];
    return node.kind === "declaration"
      ? node.declarators.filter((each) => variableOf(each.initializer) === self).map((each) => each.type)
      : [];
  });
  const target = [self.type, ...views].map(pointee).find((each) => recordOf(each)?.builtin === false);
  const record = recordOf(target);
  return target && record && { name: recordName(record), type: target, record };
}

function instanceRecords(model: Model): readonly ReturnType<typeof recordOf>[] {
  return [...model.types.map(({ struct }) => struct?.record), ...model.helpers.map(({ struct }) => recordOf(struct))];
}

/** Every way from a value of the type to one that passes the test, but not into other Python objects. */
export function routesTo(model: Model, type: CType, test: TypeTest, route: Route = []): readonly Route[] {
  if (test(type)) return [route];
  if (type.kind === "array") return routesTo(model, type.element, test, [...route, { length: type.length }]);
  if (type.kind === "pointer") {
    const record = recordOf(type.target);
    const seen = membersOf(route).some(({ owner }) => owner === record);
    const far = route.filter((step) => step === "pointee").length >= MOST_POINTERS;
    if (seen || far || isInstanceStruct(model, type.target)) return [];
    return routesTo(model, type.target, test, [...route, "pointee"]);
  }
  const record = recordOf(type);
  if (!record || record.builtin) return [];
  return (record.members ?? []).flatMap((member) => routesTo(model, member.type, test, [...route, member]));
}

export function membersOf(route: Route): readonly Member[] {
  return route.filter((step) => step !== "pointee" && "owner" in step);
}

/** `rows[].cell`, as it would follow `self->`. */
export function routeText(route: Route): string {
  const parts = route.map((step, index) => {
    if (step === "pointee") return membersOf(route.slice(index)).length > 0 ? "" : "[]";
    if (!("owner" in step)) return "[]";
    return step.name ? `${route[index - 1] === "pointee" ? "->" : "."}${step.name}` : "";
  });
  return parts.join("").replace(/^\./, "");
}

/** `NULL`, `HPy_NULL`, `HPyField_NULL`, `{0}`. */
export function isEmptyValue(node: Initializer): boolean {
  if (node.kind === "list") return node.entries.every(({ value }) => isEmptyValue(value));
  if (node.kind === "compound-literal") return isEmptyValue(node.initializer);
  if (node.kind === "assignment") return !node.operator && isEmptyValue(node.value);
  return node.kind === "cast" ? isEmptyValue(node.operand) : isNullConstant(node);
}
