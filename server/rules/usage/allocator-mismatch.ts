import { type AllocatorFamily, apiFacts } from "../../../runtime/api";
import type { Call } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiCalled } from "../../flow";
import { type Allocation, type Release, releasesIn } from "../../flow/usage";
import type { Model } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { writtenName } from "../../rewrite/usage";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { wrongAllocations, wrongFrees } from "./object-memory";

const CALLS: Readonly<Record<AllocatorFamily, { readonly free: string; readonly reallocate?: string }>> = {
  malloc: { free: "free", reallocate: "realloc" },
  PyMem_Raw: { free: "PyMem_RawFree", reallocate: "PyMem_RawRealloc" },
  PyMem: { free: "PyMem_Free", reallocate: "PyMem_Realloc" },
  PyObject: { free: "PyObject_Free", reallocate: "PyObject_Realloc" },
  PyObject_GC: { free: "PyObject_GC_Del" },
};

export const allocatorMismatch = defineRule({
  id: "allocator-mismatch",
  summary: "Memory is freed by another allocator than made it.",
  why: `
    \`malloc\`, \`PyMem_RawMalloc\`, \`PyMem_Malloc\` and \`PyObject_Malloc\` each have their own \`free\`. Giving one of
    Python's blocks to the C library aborts at once. The other mix-ups work in a default build, and crash under
    \`python -X dev\` or without the GIL. Instances of a GC type, and of any subclass written in Python, have a header in
    front, so \`PyObject_New\` and \`PyObject_Del\` are wrong for them.`,
  wrong: `
    static PyObject *blank(PyObject *module, PyObject *unused)
    {
        char *text = PyMem_Calloc(8, 1);
        if (text == NULL)
            return PyErr_NoMemory();
        PyObject *result = PyBytes_FromStringAndSize(text, 8);
        free(text);
        return result;
    }`,
  right: `
    static PyObject *blank(PyObject *module, PyObject *unused)
    {
        char *text = PyMem_Calloc(8, 1);
        if (text == NULL)
            return PyErr_NoMemory();
        PyObject *result = PyBytes_FromStringAndSize(text, 8);
        PyMem_Free(text);
        return result;
    }`,
  fix: `
    The quick-fix calls the function that goes with the allocation. For an instance, it goes through the type's
    \`tp_alloc\` or \`tp_free\`, which are right for subclasses too.`,

  *check({ model, configuration, each }) {
    const releases = releasesIn(model, configuration.python);
    const matched = new Set(
      releases.flatMap(({ allocations, family }) =>
        allocations.filter((made) => made.family === family).map(({ call }) => call),
      ),
    );
    const ofInstances = [
      ...each(
        model.types,
        ({ label, list }) => ({ label, at: list }),
        (type) => wrongFrees(model, type),
      ),
    ];
    yield* ofInstances;
    yield* wrongAllocations(model);
    for (const release of releases) {
      const wrong = culpritOf(release, matched);
      if (wrong && !ofInstances.some(({ at }) => at === release.site.node)) yield reportOf(model, release, wrong);
    }
  },
});

/** Where a pointer may come from several allocators, a flag may choose its free, so only a block with no other is blamed. */
function culpritOf({ allocations, family, certain }: Release, matched: ReadonlySet<Call>): Allocation | undefined {
  const made = allocations.filter(({ call }) => apiFacts(apiCalled(call))?.allocator?.role !== "reallocate");
  const others = allocations.filter((each) => each.family !== family);
  const [first] = made.filter((each) => each.family !== family);
  if (certain && made.every((each) => each.family !== family) && first) return first;
  return others.find(
    (each) => each.family !== "object" && !matched.has(each.call) && (made.includes(each) || made.length === 0),
  );
}

function reportOf(model: Model, release: Release, made: Allocation): Report {
  const { node } = release.site;
  const [wrong, maker] = [node, made.call].map(({ callee }) => code(writtenName(callee).text));
  const notes = [{ at: made.call, message: "the memory comes from here" }];
  if (made.family === "object")
    return {
      at: node,
      notes,
      message: `${wrong} is given a buffer from ${maker}, which belongs to a Python object and must not be freed.`,
    };
  const role = apiFacts(apiCalled(node))?.allocator?.role === "free" ? "free" : "reallocate";
  const right = CALLS[made.family][role];
  const families = [made.family, release.family];
  const crashes = families.includes("PyObject_GC") || (!isRaw(made.family) && isRaw(release.family));
  const effect = crashes ? "which corrupts the heap" : "which crashes under `python -X dev` or without the GIL";
  return {
    at: node,
    severity: crashes ? "error" : "warning",
    message: `Memory from ${maker} is given to ${wrong}, ${effect}.${right ? ` Use ${code(right)}.` : ""}`,
    notes,
    fixes: () => (right ? [renameFix(model, release, made, right)] : []),
  };
}

function isRaw(family: AllocatorFamily): boolean {
  return family === "malloc" || family === "PyMem_Raw";
}

function renameFix(model: Model, { site, allocations }: Release, made: Allocation, right: string): Fix {
  // Python's allocators need an attached thread, which the C library's did not.
  const safe = made.family !== "object" && isRaw(made.family);
  return buildFix(model.program, { title: `Use ${code(right)}`, safe }, (editor) => {
    const name = writtenName(site.node.callee);
    const other = allocations.find(
      ({ family, call }) => family !== made.family && apiFacts(apiCalled(call))?.allocator?.role !== "reallocate",
    );
    if (other) refuse(`the memory may also come from ${code(writtenName(other.call.callee).text)}`);
    if (/Resize|reallocarray/i.test(name.text)) refuse(`${code(name.text)} takes other arguments`);
    editor.rename(name, right);
    return undefined;
  });
}
