import { expect, test } from "vitest";
import { capi, run, together } from "./modules";

const STATE = `static long n; static atomic_long flag; static char big[256];
static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER; static pthread_rwlock_t rw = PTHREAD_RWLOCK_INITIALIZER;`;
const detached = (code) => `Py_BEGIN_ALLOW_THREADS ${code} Py_END_ALLOW_THREADS`;

test.for([
  ["a plain counter", detached("n++;"), true],
  ["a counter under the GIL", `n++; ${detached("")} n++;`, false],
  ["a counter under the GIL on one side only", `if (arg == Py_True) n++; else { ${detached("n++;")} }`, true],
  ["a mutex", detached("pthread_mutex_lock(&mu); n++; pthread_mutex_unlock(&mu);"), false],
  ["an atomic", detached("flag++;"), false],
  ["a write under a read lock", detached("pthread_rwlock_rdlock(&rw); n++; pthread_rwlock_unlock(&rw);"), true],
  ["a write under a write lock", detached("pthread_rwlock_wrlock(&rw); n++; pthread_rwlock_unlock(&rw);"), false],
  ["neighbouring bytes", detached("big[arg == Py_True]++;"), false],
  ["a long write and a short read", detached("if (arg == Py_True) memset(big, 1, 256); else n = big[99];"), true],
  ["the C library's own state", detached('fprintf(stderr, "%s", strerror(2));'), false],
])("one call on each of two Python threads: %s", ([, body, races]) => {
  const { rules } = run(capi(STATE, body), together("m.f(False)", "m.f(True)"));
  expect(rules).toEqual(races ? ["data-race"] : []);
});

const store = (order) => `atomic_store_explicit(&flag, 1, memory_order_${order});`;
const spin = (order) => `while (!atomic_load_explicit(&flag, memory_order_${order}));`;

test.for([
  ["release and acquire", store("release"), spin("acquire"), false],
  ["relaxed operations", store("relaxed"), spin("relaxed"), true],
  ["a release and a fence", store("release"), `${spin("relaxed")} atomic_thread_fence(memory_order_acquire);`, false],
  ["a fence and an acquire", `atomic_thread_fence(memory_order_release); ${store("relaxed")}`, spin("acquire"), false],
])("a native thread publishes with %s", ([, publish, wait, races]) => {
  const worker = `${STATE} static void *work(void *p) { n++; ${publish} return NULL; }`;
  const body = `pthread_t t; n = 1; pthread_create(&t, NULL, work, NULL); ${wait} n++; pthread_join(t, NULL); n++;`;
  expect(run(capi(worker, body), "m.f(0)").rules).toEqual(races ? ["data-race"] : []);
});

test("a race tells both accesses, and where the memory was made", () => {
  const source = capi(
    "static void *work(void *p) { *(int *)p = 1; return NULL; }",
    `int *cell = malloc(4); pthread_t t;
pthread_create(&t, NULL, work, cell);
*cell = 2;
pthread_join(t, NULL); free(cell);`,
  );
  const [race] = run(source, "m.f(0)").diagnostics;
  const lines = [race, ...race.related].map(({ line }) => source.split("\n")[line - 1]);
  expect(lines.pop()).toContain("malloc");
  expect(lines.sort()).toEqual(["*cell = 2;", expect.stringContaining("*(int *)p = 1")]);
});

test.for([
  ["invalid-memory-access", "int *p = malloc(8); free(p); n = *p;"],
  ["invalid-memory-access", "int *p = malloc(8); if (p[1]) n++; free(p);"],
  ["native-leak", 'char *p = strdup("a"); p = strdup("b"); free(p);'],
  ["deadlock", "pthread_mutex_lock(&mu); pthread_mutex_lock(&mu);"],
  ["undefined-behaviour", "n = 1 << (n + 32);"],
  ["undefined-behaviour", "abort();"],
])("%s: %s", ([rule, body]) => {
  expect(run(capi(STATE, body), "m.f(0)").rules).toEqual([rule]);
});
