// The `HPyType_SpecParam`s of a new type: its bases and its metaclass.
import type { Address, Task } from "../../machine";
import { type PyAny, PyTuple, PyType, reprText } from "../../objects";
import { structsAt } from "../c-struct";
import type { HpyRuntime } from "../runtime";

/** `HPyType_SpecParam_Kind`. */
const Kind = { BASE: 1, BASES_TUPLE: 2, METACLASS: 3 } as const;

export interface SpecParameters {
  readonly bases: readonly PyAny[];
  readonly metaclasses: readonly PyAny[];
}

export function readParameters(hpy: HpyRuntime, address: Address, typeName: string): SpecParameters {
  const { py, handles } = hpy;
  const all = structsAt(py, address, "HPyType_SpecParam", (parameter) => parameter.int("kind") === 0);
  const refuse = (message: string): unknown => hpy.refuse("invalid-spec", "TypeError", message);
  if (all.some((parameter) => parameter.int("kind") < Kind.BASE || parameter.int("kind") > Kind.METACLASS)) {
    throw refuse(`unknown HPyType_SpecParam specification for '${typeName}'`);
  }
  const given = (kind: number): PyAny[] =>
    all
      .filter((parameter) => parameter.int("kind") === kind)
      .map((parameter) => handles.object(parameter.word("object")));
  const bases = given(Kind.BASE);
  const [tuple, another] = given(Kind.BASES_TUPLE);
  if (another) throw refuse("multiple specifications of HPyType_SpecParam_BasesTuple");
  if (tuple && bases.length > 0)
    throw refuse("cannot specify both HPyType_SpecParam_Base and HPytype_SpecParam_BasesTuple");
  return { bases: tuple ? (tuple.downcast(PyTuple)?.items() ?? [tuple]) : bases, metaclasses: given(Kind.METACLASS) };
}

export function* metaclassIn(
  hpy: HpyRuntime,
  { metaclasses: [metaclass, another] }: SpecParameters,
): Task<PyType | undefined> {
  if (metaclass && !(metaclass instanceof PyType)) {
    throw hpy.refuse(
      "invalid-metaclass",
      "TypeError",
      `Metaclass '${yield* reprText(metaclass)}' is not a subclass of 'type'.`,
    );
  }
  if (another) throw hpy.refuse("invalid-metaclass", "ValueError", "metaclass was specified multiple times");
  return metaclass;
}
