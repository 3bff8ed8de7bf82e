#include <stdarg.h>
#include <stdio.h>

static void farewell(int *value) { printf("drop %d\n", *value); }
#define GUARDED __attribute__((cleanup(farewell)))

static int cleanups(int stop) {
    GUARDED int outer = 1;
    for (int i = 0; i < 3; i++) {
        GUARDED int inner = 10 + i;
        if (i == 0) continue;
        if (stop == 0) break;
        if (stop == 1) goto done;
        return inner;
    }
    outer = 2;
done:
    return outer;
}

static int interpret(const char *program) {
    static void *const table[] = {&&add, &&twice, &&end};
    int value = 0;
    goto *table[*program++ - '0'];
add: value++; goto *table[*program++ - '0'];
twice: value *= 2; goto *table[*program++ - '0'];
end: return value;
}

static int classify(long n) {
    int score = 0;
    switch (n) {
        int skipped[2];
    case -1: score += 1;
    case 1L << 40: score += 2; break;
    default: skipped[0] = 4; score += skipped[0];
    case 10 ... 20: score += 8;
    }
    return score;
}

struct Pair { int a; double b; };

static double total(const char *kinds, va_list list) {
    double sum = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'p') sum += va_arg(list, struct Pair).b;
        else sum += *kinds == 'i' ? va_arg(list, int) : *kinds == 'l' ? va_arg(list, long) : va_arg(list, double);
    }
    return sum;
}

static double twice(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double sum = total(kinds, list) + total(kinds, again);
    va_end(again);
    va_end(list);
    return sum;
}

static int counter(void) { static int calls; return ++calls; }
static long depth(long n) { return n ? 1 + depth(n - 1) : 0; }
static int first(void *self, void *unused) { (void)unused; return self != 0; }
static int old_style(a, b) char a; double b; { return a + b; }

int main(void) {
    for (int stop = 0; stop < 3; stop++) printf("= %d\n", cleanups(stop));
    printf("%d\n", interpret("001012"));
    printf("%d %d %d %d\n", classify(-1), classify(1L << 40), classify(5), classify(15));
    printf("%g\n", twice("ildp", 'a', 1L << 33, 0.5f, (struct Pair){1, 2.25}));
    printf("%d %d %d\n", counter(), counter(), counter());
    printf("%ld %d\n", depth(20000), old_style(1, 2.5));
    printf("%d %d\n", ((int (*)(void *))first)("x"), ((int (*)(void *, void *, double, int))first)(0, 0, 1, 2));

    int n = 0, sum = ({ int square[2] = {3, 4}; square[0] * square[1]; });
    do sum += n++ ?: 100; while (n < 3 && (sum > 0 || counter()));
    int (*call)(void) = counter;
    printf("%d %d %s\n", sum, (**call)(), __func__);

    int *kept = 0, rounds = 0;
again:
    if (kept) printf("kept %d\n", *kept);
    int local = rounds + 7;
    kept = &local;
    if (++rounds < 2) goto again;
    return 0;
}
