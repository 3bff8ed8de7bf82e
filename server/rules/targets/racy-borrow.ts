import { textOf, withoutCasts } from "../../../runtime/c";
import { apiCalled } from "../../flow";
import { racyBorrows } from "../../flow/targets";
import { buildFix } from "../../rewrite";
import { STRONG_TWINS, useStrongReference } from "../../rewrite/targets";
import { defineRule } from "../rule";
import { code } from "../wording";

export const racyBorrow = defineRule({
  id: "racy-borrow",
  summary: "A reference is borrowed from a container that another thread can change.",
  why: `
    Without the GIL, another thread can drop the item between the call that lends it and the \`Py_INCREF\` on the next
    line. Tuples and a call's keyword dict are safe. So is a container that the function has made and not yet shared,
    one that the extension keeps to itself and never changes, and one that a critical section holds.`,
  wrong: `
    static PyObject *first(PyObject *module, PyObject *list)
    {
        return Py_XNewRef(PyList_GetItem(list, 0));
    }`,
  right: `
    static PyObject *first(PyObject *module, PyObject *list)
    {
        return PyList_GetItemRef(list, 0);
    }`,
  fix: `
    The quick-fix calls the twin that gives a strong reference. It drops the \`Py_INCREF\` that followed, or else
    releases the reference after its last use and on each way out. The twins are new in Python 3.13, and
    \`pythoncapi_compat.h\` has them for older versions. \`PyDict_Next\` has none: put its loop in a critical section.`,

  check({ model, each }) {
    return each(
      racyBorrows(model),
      ({ fn }) => fn,
      function* (site) {
        const name = apiCalled(site.node);
        const [container] = site.node.arguments.map((argument) => code(textOf(withoutCasts(argument))));
        const twin = STRONG_TWINS[name];
        const danger = name.startsWith("PyWeakref_")
          ? "a referent that another thread can free at any moment"
          : `from ${name.startsWith("PyImport_") ? "`sys.modules`" : container}, which another thread can change before the reference is counted`;
        const advice = twin
          ? `Use ${code(twin.name)}.`
          : `Hold \`Py_BEGIN_CRITICAL_SECTION\` on it, or work on a copy.`;
        yield {
          at: site.node,
          message: `${code(name)} borrows ${danger}. ${advice}`,
          fixes: () =>
            (twin ? [twin] : []).map((strong) =>
              buildFix(model.program, { title: `Use ${code(strong.name)}`, safe: false }, (editor) => {
                useStrongReference(editor, model, site, strong);
                return "Before Python 3.13, this needs `pythoncapi_compat.h`.";
              }),
            ),
        };
      },
    );
  },
});
