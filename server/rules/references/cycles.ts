// Whether an object field of a C API type can be part of a reference cycle, going by what is stored in it.
import {
  type Call,
  calleeOf,
  type FunctionDefinition,
  type Initializer,
  type Node,
  pointee,
  sameRecord,
  textOf,
  withoutCasts,
} from "../../../runtime/c";
import { apiCalled, Bindings, isMember, type Place, type Site, variableOf } from "../../flow";
import { append, isObjectPointer, leavesOf, type Model, recordOf, type TypeDefinition } from "../../model";

const ATOM = "(Unicode|Bytes|ByteArray|Long|Float|Complex|Bool|Code|Capsule)";
const ATOM_CHECK = new RegExp(`^Py${ATOM}_Check`);
const ATOM_TYPE = new RegExp(`\\bPy${ATOM}_Type\\b`);
const SAME_OBJECT = /^_?Py_X?NewRef$/;
/** These give objects that Python code chose. */
const ANY_OBJECT =
  /^(PyObject_(Call\w*|Vectorcall\w*|GetAttr\w*|GetItem|GetIter|GenericGetDict)|PyIter_Next|Py(Tuple|List|Dict|Sequence|Mapping)_(GetItem\w*|GET_ITEM|Fast\w*|List|Tuple|Copy|GetSlice|AsTuple)|PyMethod_New)$/;
const EMPTY_CONTAINER = /^Py(List|Dict|Set|Tuple)_New$/;
const INSERTS =
  /^Py(List_(Append|Insert|SetItem|SET_ITEM)|Dict_(SetItem\w*|SetDefault|Update|Merge)|Set_Add|Tuple_(SetItem|SET_ITEM)|Object_SetItem)$/;
/** A unit takes one argument for each of its characters, less a `*`. */
const FORMAT_UNIT = /e[st]#?|O[!&]|[a-zA-Z][#*]?/g;

/** It errs towards no: only a store of something that can refer back counts. */
export function canCycle(model: Model, field: Place): boolean {
  const target = recordOf(pointee(field.type.kind === "array" ? field.type.element : field.type));
  const own = target && model.types.find(({ struct }) => struct?.record && sameRecord(struct.record, target));
  if (own && !target.builtin)
    return leavesOf(target).some(({ member }) => !member.owner.builtin && isObjectPointer(member.type));
  const rows = model.shared(rowsByField).get(field) ?? [];
  if (rows.some(({ readonly, name, kind }) => (kind?.value !== undefined && !readonly) || name === "__dictoffset__"))
    return true;
  return new Contents(Bindings.of(model)).of(field, rows.length > 0);
}

/** The rows of the types' member tables that expose each field. */
function rowsByField({ types, program }: Model): ReadonlyMap<Place, TypeDefinition["members"]> {
  const rows = new Map<Place, TypeDefinition["members"]>();
  for (const { members } of types) {
    for (const row of members) {
      const member = row.field?.path.at(-1);
      if (member) append(rows, program.member(member), row);
    }
  }
  return rows;
}

/** A compatibility header may define these itself. */
function isSameObject(node: Node | undefined): boolean {
  return node?.kind === "call" && SAME_OBJECT.test(calleeOf(node)?.name ?? "");
}

/** What the code round one use does with it. */
interface Role {
  /** The two nearest ancestors that are no cast or subscript. */
  readonly user: Node | undefined;
  readonly outer: Node | undefined;
  readonly testsForAtom: boolean;
  /** For a variable that is an argument. */
  readonly passedTo: { readonly call: Call; readonly position: number } | undefined;
}

/** A use outlives the edits to other functions. */
const ROLES = new WeakMap<Site, Role>();

function roleOf(bindings: Bindings, use: Site): Role {
  let role = ROLES.get(use);
  if (!role) {
    const above = bindings.ancestorsOf(use).filter(({ kind }) => kind !== "cast" && kind !== "subscript");
    const nearest = bindings.userOf(use);
    const call = nearest?.kind === "call" ? nearest : undefined;
    role = {
      user: above[0],
      outer: above[1],
      testsForAtom: call !== undefined && testsForAtom(bindings, { node: call, fn: use.fn }),
      passedTo:
        call && variableOf(use.node)
          ? { call, position: call.arguments.findIndex((argument) => withoutCasts(argument) === use.node) }
          : undefined,
    };
    ROLES.set(use, role);
  }
  return role;
}

function testsForAtom(bindings: Bindings, site: Site<Call>): boolean {
  const name = apiCalled(site.node);
  const comparison = name === "Py_TYPE" ? bindings.userOf(site) : site.node;
  if (ATOM_CHECK.test(name) || (comparison && ATOM_TYPE.test(textOf(comparison)))) return true;
  // An argument tuple that is parsed holds only what the format allows.
  return /^(PyUnicode_AsUTF8|PyBytes_AsString|PyArg_ParseTuple)/.test(name);
}

class Contents {
  readonly #seen = new Set<Place>();
  readonly #entered = new Set<FunctionDefinition>();

  constructor(readonly bindings: Bindings) {}

  /** `exposed`: Python can get at the object, and so can put anything into a container. */
  of(place: Place, exposed: boolean): boolean {
    const { bindings } = this;
    if (this.#seen.has(place) || this.#isChecked(place)) return false;
    this.#seen.add(place);
    const stored: Site<Initializer>[] = [...bindings.valuesOf(place)];
    let open = exposed;
    for (const use of bindings.usesOf(place)) {
      const { fn } = use;
      const { user, outer } = roleOf(bindings, use);
      if (user?.kind === "assignment" && withoutCasts(user.target).kind === "subscript")
        stored.push({ node: user.value, fn });
      open ||= isMember(place) && (user?.kind === "return" || (isSameObject(user) && outer?.kind === "return"));
      if (
        user?.kind === "call" &&
        INSERTS.test(apiCalled(user)) &&
        user.arguments[0] &&
        bindings.placeOf(user.arguments[0]) === place
      )
        stored.push(
          ...user.arguments
            .slice(1)
            .filter(({ type }) => isObjectPointer(type))
            .map((node) => ({ node, fn })),
        );
      if (user?.kind !== "address" || outer?.kind !== "call") continue;
      if (/SETREF$/.test(apiCalled(outer)) && outer.arguments[1]) stored.push({ node: outer.arguments[1], fn });
      else if (/^PyArg_/.test(apiCalled(outer)) && parsesAnything(outer, user)) return true;
      else if (bindings.definitionCalled({ node: outer, fn }))
        stored.push(
          ...outer.arguments
            .filter(({ type }) => isObjectPointer(type))
            .slice(-1)
            .map((node) => ({ node, fn })),
        );
    }
    if (!isMember(place) && place.storage === "parameter") {
      const passed = bindings.argumentsOf(place);
      if (passed.length === 0) return true;
      stored.push(...passed);
    }
    return stored.some((value) => this.#value(value, open));
  }

  #value({ node, fn }: Site<Initializer>, exposed: boolean): boolean {
    if (node.kind === "list") return false;
    const inner = withoutCasts(node);
    const of = (value: Initializer | undefined): boolean =>
      value !== undefined && this.#value({ node: value, fn }, exposed);
    if (inner.kind === "conditional") return of(inner.whenTrue ?? inner.condition) || of(inner.whenFalse);
    if (inner.kind === "assignment") return of(inner.value);
    if (inner.kind === "dereference") return of(inner.operand);
    if (inner.kind !== "call") {
      const place = inner.kind === "address" ? undefined : this.bindings.placeOf(inner);
      return place !== undefined && !(isMember(place) && place.owner.builtin) && this.of(place, exposed);
    }
    const name = apiCalled(inner);
    if (isSameObject(inner)) return of(inner.arguments[0]);
    if (name === "PyTuple_Pack" || name === "Py_BuildValue")
      return inner.arguments.filter(({ type }) => isObjectPointer(type)).some(of);
    if (EMPTY_CONTAINER.test(name)) return exposed && name !== "PyTuple_New";
    const callee = this.bindings.definitionCalled({ node: inner, fn });
    if (!callee) return ANY_OBJECT.test(name);
    if (this.#entered.has(callee)) return false;
    this.#entered.add(callee);
    return this.bindings.resultsOf(callee).some((result) => {
      // What a helper hands back is this call's argument, not another's.
      const returned = variableOf(result.node);
      const argument = returned && inner.arguments[callee.parameters.indexOf(returned)];
      return argument ? of(argument) : this.#value(result, exposed);
    });
  }

  /** Whether the code tests that it is a string, a number or the like, itself or in a helper. */
  #isChecked(place: Place, depth: number = 0): boolean {
    const { bindings } = this;
    return bindings.usesOf(place).some((use) => {
      const { testsForAtom, passedTo } = roleOf(bindings, use);
      if (testsForAtom || !passedTo || depth >= 2) return testsForAtom;
      const parameter = bindings.definitionCalled({ node: passedTo.call, fn: use.fn })?.parameters[passedTo.position];
      return parameter !== undefined && this.#isChecked(parameter, depth + 1);
    });
  }
}

/** Whether the call may write any object through this pointer. */
function parsesAnything(call: Call, pointer: Initializer): boolean {
  const name = apiCalled(call);
  if (name === "PyArg_UnpackTuple") return true;
  const at = call.arguments.findIndex(({ kind }) => kind === "string");
  const format = call.arguments[at];
  if (format?.kind !== "string") return false;
  let position = at + (name.endsWith("Keywords") ? 2 : 1);
  for (const [unit] of format.text.replace(/[:;].*/s, "").matchAll(FORMAT_UNIT)) {
    const taken = call.arguments.slice(position, position + unit.replace("*", "").length);
    position += taken.length;
    if (!taken.some((argument) => withoutCasts(argument) === pointer)) continue;
    return unit === "O" || (unit === "O!" && taken[0] !== undefined && !ATOM_TYPE.test(textOf(taken[0])));
  }
  return false;
}
