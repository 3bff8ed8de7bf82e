// Messages, related locations, several files, and the text that fixes leave.
import { expect, test } from "vitest";
import { check, findingsIn } from "../harness";
import { destroy } from "../modules";
import { box, made, method, traverse } from "./twins";

test("a race is followed into another file, and its counter changes in the header too", () => {
  const { fixed } = check({
    "m.c": box('#include "stats.h"', "int unused;", made("live++;") + destroy("    forget();")),
    "stats.h": "extern long live;\nvoid forget(void);\n",
    "stats.c": `#include "stats.h"
long live;
void forget(void)
{
    live--;
//  ^^^^^^ destroy-not-thread-safe: \`Box_destroy_impl\` changes \`live\` (in \`forget\`)
}
`,
  });
  expect(fixed["stats.h"]).toContain("extern _Atomic long live;");
  expect(fixed["stats.c"]).toContain("\n_Atomic long live;");
});

test("a PyMutex guards state", () => {
  const snippet = (take: string) => `static PyMutex mu; static long live;
HPyDef_SLOT(Box_destroy, HPy_tp_destroy)
static void Box_destroy_impl(void *p) { PyMutex_Lock(&mu); live--; PyMutex_Unlock(&mu); }
static void count(void) { ${take} live++; PyMutex_Unlock(&mu); }`;
  const rules = (take: string) => findingsIn(snippet(take), { snippet: true, python: "3.13" }).map(({ rule }) => rule);
  expect(rules("PyMutex_Lock(&mu);")).toEqual([]);
  expect(rules("")).toEqual(["destroy-not-thread-safe"]);
});

test("a lock that is widened holds over the test", () => {
  const top = "#include <pthread.h>\nstatic pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;\nstatic int n;";
  const body = `    if (n < 8) { // expect: destroy-not-thread-safe
        pthread_mutex_lock(&mu);
        n++; /* one more */
        pthread_mutex_unlock(&mu);
    }`;
  expect(check(box(top, "int unused;", destroy(body))).text).toContain(`    pthread_mutex_lock(&mu);
    if (n < 8) {
        n++; /* one more */
    }
    pthread_mutex_unlock(&mu);`);
});

test("a global of another file is declared for the table", () => {
  const { fixed } = check({
    "m.c": box("", "int unused;", ""),
    "errors.c": `#include <hpy.h>
HPyGlobal error; // expect: global-not-registered
void keep(HPyContext *ctx, HPy type) { HPyGlobal_Store(ctx, &error, type); }
`,
  });
  expect(fixed["m.c"]).toMatch(/extern HPyGlobal error;\nstatic HPyGlobal \*m_globals\[\] = \{\n {4}&error,/);
});

test("a visit is added with the file's tabs and line ends", () => {
  const text = box("", "HPyField a, b;", traverse("HPy_VISIT(&self->a); /* first */"))
    .replace("void *arg)", "void *arg) // expect: field-not-traversed")
    .replaceAll("    ", "\t")
    .replaceAll("\n", "\r\n");
  expect(check(text).text).toContain("/* first */\r\n\tHPy_VISIT(&self->b);\r\n\treturn 0;");
});

test.each([
  [
    "a tree, a union and a run of members",
    box(
      `typedef struct N { struct N *l, *r; HPyField v; } N;
static int walk(N *n, HPyFunc_visitproc visit, void *arg) {
    if (!n) return 0;
    HPy_VISIT(&n->v);
    int r = walk(n->l, visit, arg);
    return r ? r : walk(n->r, visit, arg);
}`,
      "N *root; union { HPyField x, y; } u; HPyField p, q;",
      made("self->root = calloc(1, sizeof(N));") +
        traverse(`HPy_VISIT(&self->u.x);
    for (HPyField *f = &self->p; f <= &self->q; f++) HPy_VISIT(f);
    int r = walk(self->root, visit, arg);
    if (r) return r;`),
    ),
  ],
  [
    "a field that is tested with HPy_IsNull",
    box("", "HPyField a;", traverse("if (!HPy_IsNull(self->a)) HPy_VISIT(&self->a);")),
  ],
  [
    "a table that is filled on first use",
    box(
      "static char table[8]; static int ready;\nstatic void fill(void) { if (ready) return; table[1] = 1; ready = 1; }",
      "char last;",
      made("fill();") + destroy("    self->last = table[1];"),
    ),
  ],
  [
    "a block with a lock of its own, which its last owner wipes",
    box(
      "#include <pthread.h>\ntypedef struct { pthread_mutex_t mu; int refs, size; } Block;",
      "Block *block;",
      method(
        "share",
        `Box *other;
    HPy result = HPy_New(ctx, arg, &other);
    other->block = self->block;
    pthread_mutex_lock(&self->block->mu);
    self->block->refs++;
    pthread_mutex_unlock(&self->block->mu);
    self->block->size++;
    return result;`,
      ) +
        destroy(`    Block *b = self->block;
    pthread_mutex_lock(&b->mu);
    int last = --b->refs == 0;
    pthread_mutex_unlock(&b->mu);
    if (last) { b->size = 0; free(b); }`),
    ),
  ],
])("%s is correct", (_, text) => expect(findingsIn(text).map(({ message }) => message)).toEqual([]));
