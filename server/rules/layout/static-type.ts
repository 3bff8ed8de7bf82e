import { tokenRange } from "../../../runtime/c";
import { staticTypeFix } from "../../rewrite";
import { defineRule } from "../rule";
import { code } from "../wording";

export const staticType = defineRule({
  id: "static-type",
  summary: "A `PyTypeObject` is allocated statically.",
  why: `
    A static type spells out the interpreter's own struct, which HPy and the limited API both hide. Under either, a
    type is made at import, from a spec.`,
  wrong: `
    typedef struct {
        PyObject_HEAD
        long count;
    } Counter;

    static PyTypeObject CounterType = {
        PyVarObject_HEAD_INIT(NULL, 0)
        .tp_name = "m.Counter",
        .tp_basicsize = sizeof(Counter),
        .tp_new = PyType_GenericNew,
    };`,
  right: `
    typedef struct {
        PyObject_HEAD
        long count;
    } Counter;

    static PyType_Slot Counter_slots[] = {{Py_tp_new, PyType_GenericNew}, {0, NULL}};
    static PyType_Spec Counter_spec = {
        .name = "m.Counter",
        .basicsize = sizeof(Counter),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
        .slots = Counter_slots,
    };`,
  fix: `
    Write a \`PyType_Spec\`, and make the variable a pointer that the module's set-up fills. A literal translation
    changes behaviour, so the quick-fix also keeps the type immutable, keeps a type without \`tp_new\` from being
    called, gives a base \`Py_TPFLAGS_BASETYPE\`, and makes dealloc release the type and traverse visit it. Static
    subtypes are converted with it, since a static type cannot derive from a heap type.`,

  check({ model, configuration, each }) {
    return each(
      model.types.filter(({ form }) => form === "static"),
      ({ label, list }) => ({ label, at: list }),
      function* (type) {
        const { variable, list, label } = type;
        const at = variable?.type.kind === "record" ? tokenRange(variable.token) : list && tokenRange(list.first);
        if (!at || variable?.defined === false) return;
        yield {
          at,
          message: `${code(variable?.type.kind === "record" ? variable.name : label)} is a static type, which neither HPy nor the limited API can define. Make it from a \`PyType_Spec\`.`,
          fixes: () => [staticTypeFix(model, configuration, type)],
        };
      },
    );
  },
});
