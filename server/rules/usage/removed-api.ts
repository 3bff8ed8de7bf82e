import {
  availability,
  isFreeThreaded,
  MEMBER_SUCCESSORS,
  minorVersion,
  PYTHON_2_NAMES,
  PYTHON_VERSIONS,
  type PythonVersion,
  SUCCESSORS,
  type Successor,
  structLayout,
} from "../../../runtime/api";
import {
  type Assignment,
  type FunctionDefinition,
  type MemberAccess,
  pointee,
  type TranslationUnit,
  tokenRange,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled, Bindings } from "../../flow";
import { apiNamesUsed, type NameUse, oncePerSpelling } from "../../flow/api-names";
import type { Model } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { respellName, rewriteCall, sourceOf, writtenCall, writtenName } from "../../rewrite/usage";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";

export const removedApi = defineRule({
  id: "removed-api",
  summary: "A name is gone from the chosen version of Python.",
  why: `
    Older compilers take an unknown function for one that returns \`int\`, so the build succeeds and the import fails
    with an undefined symbol. Struct members that were hidden, and assignment to \`Py_TYPE\` or \`Py_SIZE\`, stop the
    build. Code in an \`#if\` branch for other versions is not judged, nor is a name that the project defines itself.`,
  wrong: `
    static PyObject *answer(PyObject *module, PyObject *unused)
    {
        return PyInt_FromLong(42);
    }`,
  right: `
    static PyObject *answer(PyObject *module, PyObject *unused)
    {
        return PyLong_FromLong(42);
    }`,
  fix: `
    Use the successor that the message names. The quick-fix does so where the arguments carry over. It is safe only if
    the successor behaves the same and exists in every version from 3.9.`,

  *check({ model, configuration: { python }, eachFunction }) {
    for (const [name, uses] of apiNamesUsed(model)) {
      const removal = removalOf(name, python);
      if (!removal) continue;
      const successor = SUCCESSORS.get(name) ?? PYTHON_2_NAMES.get(name);
      for (const use of oncePerSpelling(uses).filter(({ unit }) => !mayBeSupplied(unit, name))) {
        yield {
          at: use.at,
          message: `${code(name)} was removed in Python ${removal}.${adviceOf(successor)}`,
          fixes: () => (successor?.edit ? [replaceName(model, use, successor)] : []),
        };
      }
    }
    const { program } = model;
    yield* eachFunction((fn) => [
      ...program.nodesOfKind(fn, "member").flatMap((node) => hiddenMember(model, fn, node, python) ?? []),
      ...program.nodesOfKind(fn, "assignment").flatMap((node) => headerStore(model, fn, node, python) ?? []),
    ]);
  },
});

const WITH_GIL = PYTHON_VERSIONS.filter((python) => !isFreeThreaded(python));

/** The first version that lacks what an earlier one had, if the chosen version lacks it too. */
function goneSince(python: PythonVersion, has: (version: PythonVersion) => boolean): PythonVersion | undefined {
  const upTo = WITH_GIL.filter((version) => minorVersion(version) <= minorVersion(python));
  const last = upTo.findLastIndex(has);
  return last < 0 || has(python) ? undefined : upTo[last + 1];
}

const REMOVALS = new Map<string, string | undefined>();

function removalOf(name: string, python: PythonVersion): string | undefined {
  const key = `${python} ${name}`;
  if (!REMOVALS.has(key)) {
    const versions = availability(name)?.versions;
    const since = versions && goneSince(python, (version) => versions.includes(version));
    REMOVALS.set(key, !versions && PYTHON_2_NAMES.has(name) ? "3.0" : since);
  }
  return REMOVALS.get(key);
}

/** A header that was not found may define it: the interpreter's internal ones, or a compatibility layer. */
function mayBeSupplied({ inclusions }: TranslationUnit, name: string): boolean {
  return inclusions.some(
    ({ resolved, name: header }) =>
      resolved === "missing" &&
      (/compat|py3c|port|six/i.test(header) || (/pycore_/.test(header) && !name.startsWith("Py"))),
  );
}

function adviceOf(successor: Successor | undefined): string {
  if (!successor) return "";
  const use = successor.use.includes(" ") ? successor.use : code(successor.use);
  return ` Use ${use}.${successor.caveat ? ` ${successor.caveat}` : ""}`;
}

function replaceName(model: Model, { name, token, item }: NameUse, { use, edit = "", caveat }: Successor): Fix {
  const isEverywhere = availability(use)?.versions.includes("3.9") ?? true;
  const plan = { title: `Use ${use.includes(" ") ? use : code(use)}`, safe: !caveat && isEverywhere };
  return buildFix(model.program, plan, (editor) => {
    const owner = item.kind === "function" ? item.symbol.name : "NULL";
    if (edit === "rename") respellName(editor, token, use);
    else if (!name.startsWith("Py_TRASHCAN_")) rewriteCall(editor, token, edit);
    else {
      // One half of a pair would not compile alone.
      for (const half of ["Py_TRASHCAN_SAFE_BEGIN", "Py_TRASHCAN_SAFE_END"]) {
        const template = SUCCESSORS.get(half)?.edit?.replace("$function", owner) ?? "";
        const halves = apiNamesUsed(model).get(half) ?? [];
        for (const other of halves.filter((each) => each.item === item)) rewriteCall(editor, other.token, template);
      }
    }
    return caveat;
  });
}

function hiddenMember(
  model: Model,
  fn: FunctionDefinition,
  node: MemberAccess,
  python: PythonVersion,
): Report | undefined {
  const type = node.arrow ? pointee(node.object.type) : node.object.type;
  if (node.path.length > 0 || type?.kind !== "record" || !type.record.builtin) return undefined;
  const struct = type.aliases?.find((alias) => alias.startsWith("Py")) ?? type.record.typedefName ?? "";
  const since = goneSince(python, (version) => structLayout(version, struct)?.fields.has(node.name) ?? false);
  const unit = model.program.unitOf(fn);
  if (!since || mayBeSupplied(unit, "_")) return undefined;
  const successor = MEMBER_SUCCESSORS.get(node.name);
  const fix = ({ use, edit = "", caveat }: Successor): Fix =>
    buildFix(model.program, { title: `Use ${code(use)}`, safe: false }, (editor) => {
      const user = Bindings.of(model).parentOf({ node, fn });
      if ((user?.kind === "assignment" && user.target === node) || user?.kind === "address" || !node.arrow)
        refuse(`${code(use)} only reads it`);
      editor.replace(
        unit,
        node,
        edit.replace("$0", () => sourceOf(editor, unit, node.object)),
      );
      return caveat;
    });
  return {
    at: tokenRange(node.last),
    message: `${code(struct)} has had no public member ${code(node.name)} since Python ${since}.${adviceOf(successor)}`,
    fixes: () => (successor?.edit ? [fix(successor)] : []),
  };
}

/** The version from which each is no longer an lvalue. */
const HEADER_FIELDS: ReadonlyMap<string, number> = new Map([
  ["Py_REFCNT", 10],
  ["Py_TYPE", 11],
  ["Py_SIZE", 11],
]);

function headerStore(
  model: Model,
  fn: FunctionDefinition,
  node: Assignment,
  python: PythonVersion,
): Report | undefined {
  const { target, value, operator } = node;
  const name = apiCalled(target);
  const since = HEADER_FIELDS.get(name);
  if (target.kind !== "call" || since === undefined || minorVersion(python) < since) return undefined;
  const setter = name.replace("Py_", "Py_SET_");
  const fix = (): Fix =>
    buildFix(model.program, { title: `Use ${code(setter)}`, safe: true }, (editor) => {
      const unit = model.program.unitOf(fn);
      if (Bindings.of(model).parentOf({ node, fn })?.kind !== "expression") refuse("the assignment's value is used");
      const [object] = writtenCall(writtenName(target.callee)).arguments;
      const stored = sourceOf(editor, unit, value);
      editor.replace(
        unit,
        node,
        `${setter}(${object}, ${operator ? `${name}(${object}) ${operator} (${stored})` : stored})`,
      );
      return undefined;
    });
  const message = `${code(name)} cannot be assigned to since Python 3.${since}. Use ${code(setter)}.`;
  return { at: node, message, fixes: () => [fix()] };
}
