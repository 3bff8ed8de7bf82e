// The chain of bases that gives a type its layout, also where part of it cannot be seen.
import { builtinLayout, type PythonVersion } from "../../runtime/api";
import { descendants } from "../../runtime/c";
import type { TypeDefinition, TypeReference, TypeTarget } from "./definitions";
import { ancestorsOf, shapeOf } from "./hierarchy";
import { layoutOf } from "./layout";

const OBJECT: TypeTarget = { kind: "builtin", name: "object" };

export function isPureType(type: TypeDefinition): boolean {
  const shape = shapeOf(type);
  return shape !== undefined && shape !== "Legacy";
}

/** Whether it derives from itself, as half-edited code may. */
function isCyclic(type: TypeDefinition): boolean {
  return [type, ...ancestorsOf(type)].some(({ bases }) =>
    bases.some((base) => base.kind === "defined" && base.type === type),
  );
}

function sizeOfBase(python: PythonVersion, base: TypeTarget): number | undefined {
  if (base.kind === "builtin") return builtinLayout(python, base.name)?.basicsize;
  return base.kind === "defined" ? layoutOf(base.type, python)?.layout.basicsize : undefined;
}

/** Whether a base parameter is written, though its value was still null as far as set-up could be followed. */
function asksForBase({ tables }: TypeDefinition): boolean {
  const written = tables.flatMap(({ role, list }) => (role === "parameters" && list ? descendants(list) : []));
  return written.some((node) => node.kind === "name" && node.symbol.name.startsWith("HPyType_SpecParam_Base"));
}

/**
 * The base that becomes `tp_base`: of several, the first with the most storage. It is `unknown` for a spec that no
 * visible call creates, as that call may give it one.
 */
export function mainBase(python: PythonVersion, type: TypeDefinition): TypeTarget | TypeReference {
  const [first, second] = type.bases;
  if (!first) return type.form === "static" || (type.creation && !asksForBase(type)) ? OBJECT : { kind: "unknown" };
  if (isCyclic(type)) return { kind: "unknown" };
  if (!second) return first;
  const sizes = type.bases.map((base) => sizeOfBase(python, base) ?? 0);
  const [largest, bare] = [Math.max(...sizes), builtinLayout(python, "object")?.basicsize ?? 0];
  // A base that cannot be seen decides only if no other has storage, as two with storage would be refused.
  const unseen = largest <= bare ? type.bases[sizes.indexOf(0)] : undefined;
  return unseen ?? type.bases[sizes.indexOf(largest)] ?? first;
}

/** The type's main base, that one's, and so on, as far as the extension defines them; then the one that it does not. */
export function lineageOf(
  python: PythonVersion,
  type: TypeDefinition,
): { readonly ancestors: readonly TypeDefinition[]; readonly root: Exclude<TypeTarget, { kind: "defined" }> } {
  const ancestors: TypeDefinition[] = [];
  let base = mainBase(python, type);
  for (; base.kind === "defined"; base = mainBase(python, base.type)) ancestors.push(base.type);
  return { ancestors, root: base };
}

const TYPE_FLAGS = { BASETYPE: 1 << 10, HAVE_GC: 1 << 14 } as const;

/** Whether the type's own definition sets the flag; undefined if its flags are not known. */
export function ownFlag({ flags }: TypeDefinition, name: keyof typeof TYPE_FLAGS): boolean | undefined {
  const value = flags ? flags.value : 0;
  return value === undefined ? undefined : (value & TYPE_FLAGS[name]) !== 0;
}
