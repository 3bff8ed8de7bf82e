import { destroy, HYBRID } from "../modules";
import { box, made, method, NONE, twins } from "./twins";

const X = "// expect: destroy-not-thread-safe";
const PTHREAD = "#include <pthread.h>\nstatic pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;\n";
const COUNTS = "a = m.Box(); b = m.Box()\nassert a.live() == 2\ndel b\nassert a.live() == 1";
const CHURNS = "for _ in range(3): boxes = [m.Box() for _ in range(20)]\ndel boxes";

/** A counter that is locked everywhere but in the bad twin's reader. */
function skipped(name: string, top: string, take: string, release: string, includes?: string) {
  const locked = (code: string) => `${take}\n    ${code}\n    ${release}`;
  const code =
    made(locked("live++;")) +
    destroy(`    (void)self;\n    ${locked("live--;")}`) +
    method(
      "live",
      `<<<return HPyLong_FromLong(ctx, live); ${X}===${locked("long n = live;")}\n    return HPyLong_FromLong(ctx, n);>>>`,
    );
  return twins(name, box(`${top}\nstatic long live;`, "int unused;", code, includes), COUNTS);
}

const SHARE = (raise: string) =>
  method(
    "view",
    `Box *view;
    HPy type = HPy_Type(ctx, h), result = HPy_New(ctx, type, &view);
    HPy_Close(ctx, type);
    if (HPy_IsNull(result))
        return HPy_NULL;
    view->buffer = self->buffer;
    ${raise}
    return result;`,
  );
const BUFFER = made(`self->buffer = calloc(1, sizeof(Buffer));
    if (self->buffer)
        self->buffer->holders = 1;`);
const VIEWS = "a = m.Box(); b = a.view(); c = b.view()\ndel a, b, c";

export const THREAD_CASES = [
  skipped("a reader skips a mutex", PTHREAD, "pthread_mutex_lock(&mu);", "pthread_mutex_unlock(&mu);"),
  skipped(
    "lock macros",
    `${PTHREAD}#define LOCK() pthread_mutex_lock(&mu)\n#define UNLOCK() do { pthread_mutex_unlock(&mu); } while (0)`,
    "LOCK();",
    "UNLOCK();",
  ),
  skipped(
    "an atomic_flag spin lock behind wrappers",
    `#include <stdatomic.h>
static atomic_flag busy = ATOMIC_FLAG_INIT;
static void enter(atomic_flag *f) { while (atomic_flag_test_and_set_explicit(f, memory_order_acquire)) { } }
static void leave(atomic_flag *f) { atomic_flag_clear_explicit(f, memory_order_release); }`,
    "enter(&busy);",
    "leave(&busy);",
  ),
  skipped(
    "a __sync spin lock",
    "static volatile int busy;",
    "while (__sync_lock_test_and_set(&busy, 1));",
    "__sync_lock_release(&busy);",
  ),
  skipped(
    "a C11 mutex made once",
    `#include <threads.h>
static mtx_t mu;
static once_flag once = ONCE_FLAG_INIT;
static void setup(void) { mtx_init(&mu, mtx_plain); }
static void take(void) { call_once(&once, setup); mtx_lock(&mu); }`,
    "take();",
    "mtx_unlock(&mu);",
  ),
  skipped(
    "a ticket lock",
    `static unsigned next, serving;
static void ticket_lock(void) {
    unsigned mine = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&serving, __ATOMIC_ACQUIRE) != mine) { }
}
static void ticket_unlock(void) { __atomic_fetch_add(&serving, 1, __ATOMIC_RELEASE); }`,
    "ticket_lock();",
    "ticket_unlock();",
  ),
  twins(
    "a PyThread lock made on first use",
    box(
      "static PyThread_type_lock lock;\nstatic long live;",
      "int unused;",
      made(`if (lock == NULL)
        lock = PyThread_allocate_lock();
    PyThread_acquire_lock(lock, WAIT_LOCK);
    live++;
    PyThread_release_lock(lock);`) +
        destroy(
          `    <<<live--; ${X}===if (lock) PyThread_acquire_lock(lock, 1);\n    live--;\n    if (lock) PyThread_release_lock(lock);>>>`,
        ),
      HYBRID,
    ),
    CHURNS,
  ),
  twins(
    "a write under a read lock",
    box(
      "#include <pthread.h>\nstatic pthread_rwlock_t rw = PTHREAD_RWLOCK_INITIALIZER;\nstatic long live;",
      "int unused;",
      made("pthread_rwlock_wrlock(&rw); live++; pthread_rwlock_unlock(&rw);") +
        destroy(`    pthread_rwlock_<<<rd===wr>>>lock(&rw);\n    live--; ${X}\n    pthread_rwlock_unlock(&rw);`) +
        method(
          "live",
          "pthread_rwlock_rdlock(&rw);\n    long n = live;\n    pthread_rwlock_unlock(&rw);\n    return HPyLong_FromLong(ctx, n);",
        ),
    ),
    COUNTS,
  ),
  twins(
    "two different locks",
    box(
      `${PTHREAD}static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;\nstatic long live;`,
      "int unused;",
      made("pthread_mutex_lock(&mu);\n    live++;\n    pthread_mutex_unlock(&mu);") +
        destroy(
          `    pthread_mutex_lock(&<<<other===mu>>>);\n    live--; ${X}\n    pthread_mutex_unlock(&<<<other===mu>>>);`,
        ),
    ),
    CHURNS,
  ),
  twins(
    "the object's own lock round a global",
    box(
      `${PTHREAD}static long closed;`,
      "pthread_mutex_t own;",
      made("pthread_mutex_init(&self->own, NULL);") +
        destroy(
          `    pthread_mutex_lock(&<<<self->own===mu>>>);\n    closed++; ${X}\n    pthread_mutex_unlock(&<<<self->own===mu>>>);`,
        ),
    ),
    CHURNS,
  ),
  twins(
    "a failed trylock",
    box(
      `${PTHREAD}static long freed;`,
      "int unused;",
      destroy(`    if (pthread_mutex_trylock(&mu) != 0) {
        <<<freed++; ${X}
        ===>>>return;
    }
    freed++;
    pthread_mutex_unlock(&mu);`) + made("pthread_mutex_lock(&mu);\n    freed = 0;\n    pthread_mutex_unlock(&mu);"),
    ),
    CHURNS,
  ),
  twins(
    "a linked free list, or one for each thread",
    box(
      `typedef struct Node { struct Node *next; int value; } Node;
static <<<===_Thread_local >>>Node *spare;

static Node *take(void)
{
    if (spare == NULL)
        return malloc(sizeof(Node));
    Node *node = spare;
    spare = node->next;
    return node;
}
#define GIVE(n) do { (n)->next = spare; spare = (n); } while (0)`,
      "Node *node;",
      made("self->node = take();\n    if (self->node)\n        self->node->value = 1;") +
        destroy(`    if (self->node)\n        GIVE(self->node); ${X}`),
    ),
    CHURNS,
  ),
  twins(
    "a pool that the instance points to",
    box(
      `#include <pthread.h>
typedef struct { pthread_mutex_t mu; void *items[4]; int count; } Pool;
static Pool shared = { PTHREAD_MUTEX_INITIALIZER };
static void *pool_get(Pool *pool)
{
    pthread_mutex_lock(&pool->mu);
    void *item = pool->count ? pool->items[--pool->count] : NULL;
    pthread_mutex_unlock(&pool->mu);
    return item ? item : malloc(8);
}
static void pool_put(Pool *p, void *item)
{
<<<===    pthread_mutex_lock(&p->mu);
>>>    if (p->count < 4)
        p->items[p->count++] = item; ${X}
    else
        free(item);
<<<===    pthread_mutex_unlock(&p->mu);
>>>}`,
      "Pool *pool; void *item;",
      made("self->pool = &shared;\n    self->item = pool_get(self->pool);") +
        destroy("    pool_put(self->pool, self->item);"),
    ),
    CHURNS,
  ),
  twins(
    "a native reference count",
    box(
      "typedef struct { <<<===_Atomic >>>int holders; char *data; } Buffer;",
      "Buffer *buffer;",
      BUFFER +
        SHARE("view->buffer->holders++;") +
        destroy(
          `    Buffer *b = self->buffer;\n    if (b && --b->holders == 0) { ${X}\n        free(b->data);\n        b->data = NULL;\n        free(b);\n    }`,
        ),
    ),
    VIEWS,
  ),
  twins(
    "a reference count that is tested apart from its decrement",
    box(
      `${PTHREAD}typedef struct { int holders; } Buffer;`,
      "Buffer *buffer;",
      BUFFER +
        SHARE("pthread_mutex_lock(&mu);\n    view->buffer->holders += 1;\n    pthread_mutex_unlock(&mu);") +
        destroy(`    if (!self->buffer)
        return;
    <<<self->buffer->holders -= 1; ${X}
    if (self->buffer->holders == 0)===pthread_mutex_lock(&mu);
    int left = --self->buffer->holders;
    pthread_mutex_unlock(&mu);
    if (left == 0)>>>
        free(self->buffer);`),
    ),
    VIEWS,
  ),
  twins(
    "a plain increment beside an atomic decrement",
    box(
      "static long live;",
      "int unused;",
      made(`<<<live++; ${X}===__sync_fetch_and_add(&live, 1);>>>`) +
        destroy("    __atomic_sub_fetch(&live, 1, __ATOMIC_RELAXED);") +
        method("live", "return HPyLong_FromLong(ctx, __atomic_load_n(&live, __ATOMIC_RELAXED));"),
    ),
    COUNTS,
  ),
  twins(
    "a setting that a method changes, or only import",
    box(
      "static int wipe = 1;",
      "char secret[8];",
      destroy(`    if (wipe) ${X}\n        memset(self->secret, 0, 8);`) +
        method("relax", `<<<wipe = 0;\n    ===>>>${NONE}`) +
        made(""),
    ),
    "m.Box().relax()",
  ),
  twins(
    "a helper that is called with and without the lock",
    box(
      `${PTHREAD}static struct { long live, peak; } stats;
static void count(int by, int locked)
{
    if (!locked) pthread_mutex_lock(&mu);
    stats.live += by; ${X}
    if (stats.live > stats.peak) stats.peak = stats.live;
    if (!locked) pthread_mutex_unlock(&mu);
}
static void bump(int by) { count(by, 1); }`,
      "int unused;",
      made("pthread_mutex_lock(&mu);\n    bump(1);\n    pthread_mutex_unlock(&mu);") +
        destroy("    <<<bump(-1)===count(-1, 0)>>>;"),
    ),
    CHURNS,
  ),
  twins(
    "a registry of live objects",
    box(
      `<<<===${PTHREAD}>>>typedef struct Link { struct Link *prev, *next; } Link;\nstatic Link *head;`,
      "Link link;",
      made(`<<<===pthread_mutex_lock(&mu);
    >>>self->link.next = head;
    if (head)
        head->prev = &self->link;
    head = &self->link;<<<===
    pthread_mutex_unlock(&mu);>>>`) +
        destroy(`    <<<===pthread_mutex_lock(&mu);
    >>>if (self->link.prev)
        self->link.prev->next = self->link.next;
    else
        head = self->link.next; ${X}
    if (self->link.next)
        self->link.next->prev = self->link.prev;<<<===
    pthread_mutex_unlock(&mu);>>>`) +
        method(
          "live",
          `long n = 0;
    <<<===pthread_mutex_lock(&mu);
    >>>for (Link *l = head; l; l = l->next)
        n++;<<<===
    pthread_mutex_unlock(&mu);>>>
    return HPyLong_FromLong(ctx, n);`,
        ),
    ),
    COUNTS,
  ),
  twins(
    "a test ahead of the lock",
    box(
      `${PTHREAD}static void *pool[8];\nstatic int pooled;`,
      "void *block;",
      made(
        "pthread_mutex_lock(&mu);\n    self->block = pooled ? pool[--pooled] : malloc(1);\n    pthread_mutex_unlock(&mu);",
      ) +
        destroy(`    <<<if (pooled < 8) { ${X}
        pthread_mutex_lock(&mu);
        pool[pooled++] = self->block;
        pthread_mutex_unlock(&mu);
        return;
    }===>>>
    free(self->block);`),
    ),
    CHURNS,
  ),
  twins(
    "a cache whose user has an error path",
    box(
      "static <<<===_Thread_local >>>char *cached;",
      "char *text;",
      made(`if (cached) {
        self->text = cached;
        cached = NULL;
    } else if (!(self->text = malloc(4))) {
        HPy_Close(ctx, h);
        return HPyErr_NoMemory(ctx);
    }`) +
        method("cached", "return HPyBool_FromLong(ctx, cached != NULL);") +
        destroy(`    free(cached);\n    cached = self->text; ${X}`),
    ),
    "a = m.Box()\nassert not a.cached()\nm.Box()\nassert a.cached()",
  ),
  twins(
    "a table of slots, each used by its owner alone",
    box(
      `${PTHREAD}static struct { int used; long value; } slots[64];`,
      "int slot;",
      made(`int i = 0;
    pthread_mutex_lock(&mu);
    while (i < 63 && slots[i].used)
        i++;
    slots[i].used = 1;
    pthread_mutex_unlock(&mu);
    slots[i].value = 7;
    self->slot = i;`) +
        method("get", "return HPyLong_FromLong(ctx, slots[self->slot].value);") +
        destroy(`    slots[self->slot].value = 0;
    <<<===pthread_mutex_lock(&mu);
    >>>slots[self->slot].used = 0; ${X}<<<===
    pthread_mutex_unlock(&mu);>>>`).replace(`${X}<<<===`, `<<<${X}===`),
    ),
    "assert m.Box().get() == 7",
  ),
  twins(
    "a stack that is the object's own, or everyone's",
    box(
      `typedef struct { void *items[8]; int depth; } Stack;
static Stack everyone;
static void push(Stack *s) { if (s->depth < 8) s->items[s->depth++] = malloc(1); }
static void drain(Stack *s) { while (s->depth > 0) free(s->items[--s->depth]); } ${X}`,
      "Stack *stack;",
      made(
        "self->stack = <<<&everyone===calloc(1, sizeof(Stack))>>>;\n    if (self->stack)\n        push(self->stack);",
      ) + destroy("    if (self->stack)\n        drain(self->stack);<<<===\n    free(self->stack);>>>"),
    ),
    CHURNS,
  ),
];
