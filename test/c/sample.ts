import fc from "fast-check";

export const MODULE = `#define STEP 1
#define TWICE(x) ((x) + (x))
typedef struct node { int value; struct node *next; } Node;
static int total;

static int sum(Node *node)
{
    static int calls;
    int result = 0;
    for (; node; node = node->next) {
        result += TWICE(node->value) * STEP;
    }
#ifdef TRACE
    trace("sum", result);
#endif
    calls++;
#define NEXT(n) (n)->next
#undef TWICE
    node = NEXT(node);
    return later(result);
}

#undef STEP
#define STEP 2L
typedef long Wide;
static Node nodes[] = { { 1, &nodes[1] }, { .value = 2 } };

int later(int n)
{
    struct pair { int a, b; } pair = { n, STEP };
    switch (n) {
    case 0: goto done;
    default: total += (Wide)pair.b;
    }
done:
    return sum(NEXT(nodes));
}
#if 0
old code
#endif
`;

const PIECES = [
  ..."(){}[];,*=\"'\\\n#",
  ...[
    "/*",
    "*/",
    "//",
    "...",
    " STEP ",
    " TWICE(",
    " Wide ",
    " Node ",
    " unknown ",
    " total++; ",
    " int fresh = STEP; ",
  ],
  ...[
    "\n#if 0\n",
    "\n#endif\n",
    "\n#define total 3\n",
    "\n    if (total) { total--; }\n",
    " extern int total; ",
    "\n\n",
  ],
];

/** A function that makes one small edit to a text. */
export const mutation = fc
  .tuple(fc.nat(9999), fc.constantFrom(0, 0, 1, 4), fc.constantFrom("", ...PIECES))
  .map(([place, removed, inserted]) => (text) => {
    const at = (place * 7919) % (text.length + 1);
    return text.slice(0, at) + inserted + text.slice(at + removed);
  });
