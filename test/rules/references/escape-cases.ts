import { destroy, hpyModule, UNIVERSAL } from "../modules";
import { box, holdsAndReleases, made, method, NONE, traverse, twins } from "./twins";

const C = "// expect: context-escape";
const H = "// expect: handle-escape";
const G = "// expect: global-not-registered";

/** A module of functions, with the good twin's `globals` in a table. */
function functions(code: string, exec: string, globals = "") {
  const defines = [...code.matchAll(/HPyDef_METH\((\w+)/g)].map(([, name]) => `&${name}, `).join("");
  const text = UNIVERSAL + code + hpyModule(exec).replace("&m_exec, ", `&m_exec, ${defines}`);
  return globals
    ? text
        .replace(
          "static HPyModuleDef",
          `<<<===static HPyGlobal *m_globals[] = { ${globals}, NULL };\n>>>static HPyModuleDef`,
        )
        .replace("m_defines };", "m_defines<<<===, .globals = m_globals>>> };")
    : text;
}

function fn(name: string, body: string) {
  return `
HPyDef_METH(m_${name}, "${name}", HPyFunc_O)
static HPy m_${name}_impl(HPyContext *ctx, HPy module, HPy arg)
{
    ${body}
}`;
}

export const ESCAPE_CASES = [
  twins(
    "a context in an instance",
    box(
      "",
      "<<<HPyContext *ctx; ===>>>long n;",
      `static HPy boxed(<<<===HPyContext *ctx, >>>Box *b) { return HPyLong_FromLong(<<<b->===>>>ctx, b->n); }
static HPy outer(<<<===HPyContext *ctx, >>>Box *b) { return boxed(<<<===ctx, >>>b); }` +
        made(`<<<self->ctx = ctx; ${C}\n    ===>>>self->n = 3;`) +
        method("get", "return outer(<<<===ctx, >>>self);"),
    ),
    "assert m.Box().get() == 3",
  ),
  twins(
    "a context behind a macro, saved on first use",
    functions(
      `<<<static HPyContext *first;\n#define CTX first===#define CTX ctx>>>
static HPy answer(<<<void===HPyContext *ctx>>>);
${fn("get", `<<<if (!first)\n        first = ctx; ${C}\n    ===>>>return answer(<<<===ctx>>>);`)}
static HPy answer(<<<void===HPyContext *ctx>>>) { return HPyLong_FromLong(CTX, 42); }`,
      "return 0;",
    ),
    "assert m.get(0) == m.get(0) == 42",
  ),
  twins(
    "a helper that fills a struct on the heap, or on the stack",
    box(
      `typedef struct { HPyContext *ctx; long n; } Writer;
static void writer_init(Writer *w, HPyContext *ctx) {
    w->ctx = ctx; ${C}
    w->n = 5;
}
static HPy writer_finish(Writer *w) { return HPyLong_FromLong(w->ctx, w->n); }`,
      "Writer *writer;",
      made(
        "<<<self->writer = malloc(sizeof(Writer));\n    if (self->writer)\n        writer_init(self->writer, ctx);===>>>",
      ) +
        destroy("    free(self->writer);") +
        method(
          "get",
          "<<<return writer_finish(self->writer);===Writer w;\n    writer_init(&w, ctx);\n    return writer_finish(&w);>>>",
        ),
    ),
    "assert m.Box().get() == 5",
  ),
  twins(
    "a context for a comparator, kept or cleared",
    functions(
      `static HPyContext *sorting;
static int compare(const void *a, const void *b) { return HPy_RichCompareBool(sorting, *(HPy *)a, *(HPy *)b, HPy_GT); }
${fn("sort", `HPy pair[] = { arg, arg };\n    sorting = ctx; ${C}\n    qsort(pair, 2, sizeof(HPy), compare);\n    <<<// refused: called through a pointer===sorting = NULL;>>>\n    ${NONE}`)}`,
      "return 0;",
    ),
    "m.sort(1)",
  ),
  twins(
    "an exception type in a global",
    functions(
      `static <<<HPy===HPyGlobal>>> Error;
${fn("fail", '<<<return HPyErr_SetString(ctx, Error, "no");===HPy type = HPyGlobal_Load(ctx, Error);\n    HPyErr_SetString(ctx, type, "no");\n    HPy_Close(ctx, type);\n    return HPy_NULL;>>>')}`,
      `<<<Error = HPyErr_NewException(ctx, "m.Error", HPy_NULL, HPy_NULL); ${H}
    if (HPy_IsNull(Error))
        return -1;
    return HPy_SetAttr_s(ctx, mod, "Error", Error);===HPy type = HPyErr_NewException(ctx, "m.Error", HPy_NULL, HPy_NULL);
    if (HPy_IsNull(type))
        return -1;
    HPyGlobal_Store(ctx, &Error, type);
    int status = HPy_SetAttr_s(ctx, mod, "Error", type);
    HPy_Close(ctx, type);
    return status;>>>`,
      "&Error",
    ),
    "raises(m.Error, m.fail, 0)",
  ),
  twins(
    "a cache in a static local",
    functions(
      `<<<===static HPyGlobal last;>>>${fn(
        "swap",
        `<<<static HPy last;
    HPy old = last;
    last = HPy_Dup(ctx, arg); ${H}===HPy old = HPy_IsNull(last) ? HPy_NULL : HPyGlobal_Load(ctx, last);
    HPyGlobal_Store(ctx, &last, arg);>>>
    if (HPy_IsNull(old))
        ${NONE}
    return old;`,
      )}`,
      "return 0;",
      "&last",
    ),
    "assert m.swap(1) is None\nassert m.swap(2) == 1\no = Obj()\nsteady(o, lambda: m.swap(o))",
  ),
  twins(
    "a setter and helpers that lack the owner",
    box(
      "",
      "<<<HPy===HPyField>>> callback;",
      `<<<static void set(HPyContext *ctx, Box *b, HPy value)
{
    if (!HPy_IsNull(b->callback))
        HPy_Close(ctx, b->callback);
    b->callback = HPy_Dup(ctx, value); ${H}
}
===>>>` +
        made("") +
        method("set", `<<<set(ctx, self, arg)===HPyField_Store(ctx, h, &self->callback, arg)>>>;\n    ${NONE}`) +
        method(
          "get",
          `if (<<<HPy===HPyField>>>_IsNull(self->callback))\n        ${NONE}\n    return <<<HPy_Dup(ctx, ===HPyField_Load(ctx, h, >>>self->callback);`,
        ) +
        `<<<===${traverse("HPy_VISIT(&self->callback);")}>>>`,
    ),
    holdsAndReleases("b = m.Box()\nassert b.get() is None\nb.set(1); b.set(o)\nassert b.get() is o"),
  ),
  twins(
    "a growing array of handles, or one that dies with the call",
    box(
      "",
      "HPy *items; size_t count;",
      made("") +
        method(
          "add",
          `<<<HPy *grown = (HPy *)realloc(self->items, (self->count + 1) * sizeof(HPy));
    if (!grown)
        return HPyErr_NoMemory(ctx);
    self->items = grown;
    self->items[self->count++] = HPy_Dup(ctx, arg); ${H}
    ${NONE}===HPy *items = malloc(sizeof(HPy));
    if (!items)
        return HPyErr_NoMemory(ctx);
    items[0] = arg;
    HPy tuple = HPyTuple_FromArray(ctx, items, 1);
    free(items);
    return tuple;>>>`,
        ) +
        method(
          "has",
          `for (size_t i = 0; i < self->count; i++)
        if (HPy_Is(ctx, self->items[i], arg))
            return HPy_Dup(ctx, ctx->h_True);
    return HPy_Dup(ctx, ctx->h_False);`,
        ) +
        destroy("    free(self->items);"),
    ),
    "b = m.Box(); o = Obj(); r = weakref.ref(o)\nb.add(1); b.add(o)\nassert not b.has(2)\no.back = b\ndel o, b\ngc.collect()\nassert r() is None",
  ),
  twins(
    "a list of nodes",
    box(
      "typedef struct Node { struct Node *next; <<<HPy===HPyField>>> value; } Node;",
      "Node *top;",
      made("") +
        method(
          "push",
          `Node *node = <<<malloc(===calloc(1, >>>sizeof *node);
    if (!node)
        return HPyErr_NoMemory(ctx);
    <<<node->value = HPy_Dup(ctx, arg); ${H}===HPyField_Store(ctx, h, &node->value, arg);>>>
    node->next = self->top;
    self->top = node;
    ${NONE}`,
        ) +
        destroy(
          "    for (Node *next; self->top; self->top = next) {\n        next = self->top->next;\n        free(self->top);\n    }",
        ) +
        `<<<===${traverse("for (Node *n = self->top; n; n = n->next)\n        HPy_VISIT(&n->value);")}>>>`,
    ),
    holdsAndReleases("b = m.Box(); b.push(o); b.push(2)"),
  ),
  twins(
    "a stack that is popped",
    box(
      "",
      "HPy items[4]; int depth;",
      made("") +
        method("push", `<<<self->items[self->depth++] = HPy_Dup(ctx, arg); ${H}\n    ===>>>${NONE}`) +
        method("pop", `if (self->depth == 0)\n        ${NONE}\n    return self->items[--self->depth];`),
    ),
    "b = m.Box(); o = Obj()\nsteady(o, lambda: (b.push(o), b.pop()))\nassert b.pop() is None",
  ),
  twins(
    "parsed straight into the instance",
    box(
      "",
      "<<<HPy===HPyField>>> value;",
      `${made(`<<<===HPy value;
    >>>if (!HPyArg_Parse(ctx, NULL, args, nargs, "O", &<<<self->===>>>value)) { ${H}
        HPy_Close(ctx, h);
        return HPy_NULL;
    }<<<===
    HPyField_Store(ctx, h, &self->value, value);>>>`)}<<<===${traverse("HPy_VISIT(&self->value);")}>>>`,
    ),
    holdsAndReleases("b = m.Box(o)"),
  ),
  twins(
    "a module with no table of globals",
    functions(
      `static HPyGlobal kept; ${G}${fn("keep", `HPyGlobal_Store(ctx, &kept, arg);\n    return HPyGlobal_Load(ctx, kept);`)}`,
      "return 0;",
      "&kept",
    ),
    "assert m.keep(3) == 3",
  ),
  twins(
    "an element of an array in a struct of globals",
    functions(
      `enum { A, B, COUNT };
static struct { HPyGlobal names[COUNT]; int ready; } state; ${G}
static HPyGlobal *table[] = {
    &state.names[A],
<<<===    &state.names[B],
>>>    NULL
};`,
      "for (int i = 0; i < COUNT; i++)\n        HPyGlobal_Store(ctx, &state.names[i], ctx->h_None);\n    return 0;",
    ).replace("m_defines };", "m_defines, .globals = table };"),
    "",
  ),
  twins(
    "a table that the module does not name",
    functions(
      `static HPyGlobal kept; ${G}\nstatic HPyGlobal *table[] = { &kept, NULL };`,
      "HPyGlobal_Store(ctx, &kept, mod);\n    return 0;",
    ).replace("m_defines };", "m_defines<<<===, .globals = table>>> };"),
    "",
  ),
];
