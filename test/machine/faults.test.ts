import { describe, expect, it } from "vitest";
import { callPointer } from "../../runtime/machine";
import { load, run } from "./harness";

/** The statements after `|` are on line 2, where the run must stop. */
function runMain(body, before = "", options = {}) {
  return run(`${before} int main(void) { ${body.replace(" | ", "\n")}\n return 0; }`, options);
}

const MEMORY = "invalid-memory-access";
const UNDEFINED = "undefined-behaviour";

describe("a fault stops the run on its line", () => {
  it.each([
    [MEMORY, "offset 16 is outside `a`", "int a[4], i = 4; | a[i] = 1;"],
    [MEMORY, "offset -1 is outside the block from `malloc`", "char *p = malloc(4); | p[-1] = 1;"],
    [MEMORY, "after it was freed", "int *p = calloc(1, 4); free(p); | return *p;"],
    [MEMORY, "after it was freed", "int *p = calloc(1, 4), *q = realloc(p, 8); | return *p;"],
    [MEMORY, "already freed", "int *p = malloc(4); free(p); | free(p);"],
    [MEMORY, "not its start", "char *p = malloc(4); | free(p + 1);"],
    [MEMORY, "which it did not allocate", "int x; | free(&x);"],
    [MEMORY, "`x` after it went out of scope", "int *p; { int x = 1; p = &x; } | return *p;"],
    [MEMORY, "`x` after it went out of scope", "int *p = f(); | return *p;", "int *f(void) { int x = 1; return &x; }"],
    [MEMORY, "null pointer, at offset 8", "struct { long a, b; } *p = 0; | p->b = 1;"],
    [MEMORY, "null function pointer", "void (*f)(void) = 0; | f();"],
    [MEMORY, "points to no allocation", "int *p = (int *)0xdeadbeefdeadbee0; | return *p;"],
    [MEMORY, "read-only", 'char *s = "text"; | s[0] = 0;'],
    [MEMORY, "read-only", "static const int k = 1; | *(int *)&k = 0;"],
    [MEMORY, "never initialised", "static char t[256]; unsigned char *p = malloc(1); | return t[*p];"],
    [MEMORY, "no terminator", 'char s[2] = "ab"; | return strlen(s);'],
    [MEMORY, "never initialised", "int x, y = x + 1; | if (y > 0) return 1;"],
    [MEMORY, "never initialised", "int x; | if (x == 3) return 1;"],
    [MEMORY, "never initialised", "long x; | if (x != 3) return 1;"],
    [MEMORY, "never initialised", "unsigned long x; | if (x <= 3) return 1;"],
    [MEMORY, "never initialised", "struct { int a, b; } s, t; s.a = 1; t = s; | if (t.b) return 1;"],
    [MEMORY, "never initialised", "struct { int a : 2, b : 2; } s; s.a = 1; | if (s.b) return 1;"],
    [MEMORY, "never initialised", "int **p = malloc(8); | **p = 1;"],
    [MEMORY, "never initialised", 'for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; | if (x) puts(""); }'],
    [MEMORY, "Argument 2 of `printf`", 'double d; | printf("%f", d * 2);'],
    [MEMORY, "never initialised", "int x = f(); | switch (x) {}", "int f(void) {}"],
    [UNDEFINED, "`1 / z` divides by zero", "int z = 0; | return 1 / z;"],
    [UNDEFINED, "divides by zero", "long z = 0; | return 1 % z;"],
    [UNDEFINED, "overflows", "long n = INT64_MIN, m = -1; | return n / m;"],
    [UNDEFINED, "shifts a 32-bit value by 32", "int n = 32; | return 1 << n;"],
    [UNDEFINED, "shifts a 64-bit value by -1", "int n = -1; | return 1L >> n;"],
    [UNDEFINED, "The assertion `x == 2` fails", "int x = 1; | assert(x == 2);"],
    [UNDEFINED, "`abort`", "; | abort();"],
    [UNDEFINED, "`b`, which its caller did not pass", "((int (*)(int))f)(1);", "int f(int a, int b) {\nreturn b; }"],
    [UNDEFINED, "not passed", "f(1);", "int f(int n, ...) { va_list l; va_start(l, n);\nreturn va_arg(l, int); }"],
    [MEMORY, "overflows the stack", "long n = 1L << 24; | char big[n];"],
    [MEMORY, "outside its table", "int code = 0x4e2d; | return isalpha(code);"],
    [UNDEFINED, "that has returned", "f(); | longjmp(b, 1);", "jmp_buf b; void f(void) { setjmp(b); }"],
    [UNDEFINED, "no `setjmp` filled", "static jmp_buf b; | longjmp(b, 1);"],
    [UNDEFINED, "`SIGTERM` has no handler", "; | raise(SIGTERM);"],
    [MEMORY, "never initialised", "long double x, y = x * 2; | if (y > 1) return 1;"],
    ["format-mismatch", "`%f` is given `long double`", '; | printf("%f", 1.0L);'],
    ["format-mismatch", "`%f` is given `int`", '; | printf("%f", 1);'],
    [
      "deadlock",
      "thread 0 waits for the mutex in `m`, held by thread 0",
      "pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_mutex_lock(&m); | pthread_mutex_lock(&m);",
    ],
  ])("%s: %s", (rule, message, body, before) => {
    const { outcome, findings } = runMain(body, before);
    expect(findings).toMatchObject([{ rule, line: 2, message: expect.stringContaining(message) }]);
    expect(outcome).toBe("fault");
  });

  it("and tells the block's story and the callers", () => {
    const { findings } = run("void use(int *p) { *p = 1; }\nint main(void) { int *p = malloc(4);\nfree(p);\nuse(p); }");
    expect(findings[0].function).toBe("use");
    expect(findings[0].related.map(({ line, message }) => `${line} ${message}`)).toEqual([
      "2 the block from `malloc` is allocated here",
      "3 it is freed here",
      "4 called from `main`",
    ]);
  });
});

describe("what is not modelled stops only a run that reaches it", () => {
  it.each([
    ["`f`, which this run did not write, is not modelled", 'fopen("f", "r");'],
    ["`foreign` is defined in none of the files", "foreign(1);"],
    ["`MISSING` is not declared", "return MISSING + 1;"],
    ["`elsewhere` is defined in none", "extern int elsewhere; return elsewhere;"],
    ["`Foreign`", "Foreign *f = malloc(8); f->x = 1;"],
    ["_Float16", "_Float16 x = go;"],
    ["assembly", '__asm__("nop");'],
    ["not understood", "int x = ) 3;"],
  ])("%s", (message, statement) => {
    expect(runMain(`int go = 0; if (go) { | ${statement} }`).outcome).toBe("ok");
    expect(runMain(`int go = 1; if (go) { | ${statement} }`)).toMatchObject({
      outcome: "unsupported",
      stop: { message: expect.stringContaining(message), at: { line: 2 } },
    });
  });
});

it("a global whose initial value cannot be read is not taken for zero", () => {
  expect(run("static long limit = (5;\nint main(void) { return limit; }")).toMatchObject({
    outcome: "unsupported",
    stop: { message: "This initial value could not be read.", at: { line: 1 } },
  });
});

describe("limits", () => {
  it.each([
    ["steps", "for (unsigned long i = 9; i >= 0; i--) {}", "", { limits: { steps: 1e6 } }],
    ["recursion", "f(0);", "int f(int n) { return f(n + 1) + 1; }"],
    ["allocation", "malloc(1L << 32);"],
    ["memory", "for (;;) malloc(1 << 20);", "", { limits: { memoryBytes: 1 << 24 } }],
    ["printed", 'for (;;) puts("y");', "", { limits: { outputBytes: 1000 } }],
  ])("end a run that takes too much: %s", (message, body, before, options) => {
    expect(runMain(body, before, options)).toMatchObject({
      outcome: "limit",
      stop: { message: expect.stringContaining(message) },
    });
  });
});

/** A loop is examined when a turn ends in it. */
function inShortTurns(body) {
  const machine = load(`int main(void) { ${body} }`);
  const execution = machine.start(callPointer(machine.addressOf("main")));
  for (;;) {
    const completion = execution.advance(100_003);
    if (completion) return completion;
  }
}

it.each([
  ["a counter in memory", "static long n; while (++n != 400000) {} return 7;"],
  [
    "a value that reaches the condition a round late",
    "int a = 0, b = 0, n = 0; while (!a) { a = b; b = ++n >> 19; } return 7;",
  ],
])("does not take a long loop for an endless one: %s", (_, body) => {
  expect(inShortTurns(body)).toMatchObject({ outcome: "ok", value: 7 });
});

it("proves that a loop whose conditions read nothing that changes is endless", () => {
  const body = "struct { long value; } node = {1}, *p = &node; long sum = 0; while (p) sum += p->value;";
  expect(inShortTurns(body)).toMatchObject({
    outcome: "limit",
    stop: { message: expect.stringContaining("never ends") },
  });
});

it("reports a misaligned access, and goes on as the processor does", () => {
  const { outcome, value, findings } = runMain(
    "char *p = calloc(1, 16); p[1] = 7; | int n = *(int *)(p + 1); free(p); return n;",
  );
  expect({ outcome, value }).toEqual({ outcome: "ok", value: 7 });
  expect(findings).toMatchObject([{ rule: MEMORY, line: 2, message: expect.stringContaining("misaligned") }]);
});

it("reports a `memcpy` between ranges that overlap, and not one between neighbours", () => {
  const { findings } = runMain('char b[9] = "abcdefgh"; memcpy(b + 4, b, 4); | memcpy(b + 1, b, 4);');
  expect(findings).toMatchObject([{ rule: UNDEFINED, line: 2, message: expect.stringContaining("overlap") }]);
});

it("swaps the bytes of a word that is only partly initialised", () => {
  const swap = "union { uint64_t word; char bytes[8]; } u; u.bytes[0] = 7; u.word = __builtin_bswap64(u.word);";
  expect(runMain(`${swap} return u.bytes[7];`)).toMatchObject({ outcome: "ok", value: 7 });
  expect(runMain(`${swap} return u.bytes[0] ? 1 : 2;`).outcome).toBe("fault");
});

it("lets a byte with spare bits index a table", () => {
  const body = "static char t[256]; unsigned char bits[1]; bits[0] |= 1; return t[bits[0]];";
  expect(runMain(body)).toMatchObject({ outcome: "ok", findings: [] });
});

it("reports a native block that nothing points to, once", () => {
  const { outcome, findings } = runMain("kept = malloc(1); | for (int i = 0; i < 3; i++) malloc(8);", "void *kept;");
  expect(outcome).toBe("ok");
  expect(findings).toMatchObject([{ rule: "native-leak", line: 2, function: "main" }]);
});

it("links external names across units, and keeps static ones apart", () => {
  const library = "static int n = 1; int shared = 10; int get(void) { return n + shared; }";
  const main = "static int n = 100; extern int shared; int get(void); int main(void) { shared++; return get() + n; }";
  expect(run([main, library]).value).toBe(112);
});

it("passes handles, floats and structs between host code and C", () => {
  const machine = load(`typedef struct { long i; } H; typedef struct { int a, b; } P;
    H sum(H h, double d, P p) { return (H){ h.i + d + p.b }; }`);
  const pair = new Uint8Array(Int32Array.of(1, 2).buffer);
  expect(machine.runSync(callPointer(machine.addressOf("sum"), 30, 10.5, pair))).toBe(42n);
});

it("pauses before each statement", () => {
  const machine = load("int main(void) {\nint x = 1;\nx++;\nreturn x; }", { onLine: () => true });
  const execution = machine.start(callPointer(machine.addressOf("main")));
  const lines = [];
  while (!execution.advance()) lines.push(machine.here().at.line);
  expect(lines).toEqual([2, 3, 4]);
});

it("lets unsynchronised threads lose updates, as the seed decides", () => {
  const source = `int n; void *add(void *a) { for (int i = 0; i < 2000; i++) n++; return 0; }
    int main(void) { pthread_t t; pthread_create(&t, 0, add, 0); add(0); pthread_join(t, 0); return n; }`;
  const totals = () => [0, 1, 2, 3].map((seed) => run(source, { seed }).value);
  expect(totals()).toEqual(totals());
  expect(Math.min(...totals())).toBeLessThan(4000);
});

it("shows an observer every access and every ordering", () => {
  const machine = load("int n; int main(void) { n = 1; __sync_fetch_and_add(&n, 1); return 0; }");
  const seen = [];
  machine.observer = {
    fence: () => undefined,
    access: (allocation, _offset, length, write) =>
      seen.push(`${write ? "write" : "read"} ${length} ${allocation.label}`),
    atomic: (inside) => seen.push(inside ? "(" : ")"),
    acquire: () => seen.push("acquire"),
    release: () => seen.push("release"),
  };
  machine.run(callPointer(machine.addressOf("main")));
  expect(seen.join(", ")).toMatch(/^write 4 `n`, acquire, \(, (read 4 `n`, )+write 4 `n`, \), release$/);
});
