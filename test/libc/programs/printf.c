#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
}

int main(void) {
    const char *integers[] = {"%d", "%5i", "%-5d", "%+05d", "% d", "%.0d", "%08.3d", "%u", "%#o", "%#06x", "%#X", "%hhd", "%hu"};
    const int values[] = {0, 7, -42, 300, INT_MIN};
    for (int v = 0; v < 5; v++, puts("")) for (int f = 0; f < 13; f++, putchar('|')) printf(integers[f], values[v]);

    const char *reals[] = {"%f", "%.0f", "%#.0f", "%+012.3f", "%e", "%.0E", "%g", "%#g", "%.17g", "%-10.2G", "%a", "%.1a", "%012A"};
    const double numbers[] = {0, -0.0, 0.5, 2.5, 0.1, 1e-5, 999999.5, 123456789.125, 1e23, 1.96875, 5e-324, -INFINITY, NAN};
    for (int v = 0; v < 13; v++, puts("")) for (int f = 0; f < 13; f++, putchar('|')) printf(reals[f], numbers[v]);

    char unterminated[2] = {'o', 'k'}, small[5], *null = 0;
    int count;
    say("%ld %llu %zu %zd %lx %%\n", LONG_MIN, ULLONG_MAX, sizeof small, (long)-1, -1L);
    say("[%5s] [%-5s] [%.2s] [%*.*s] [%c] [%s] [%p] [%p] [%ls]\n", "a", "b", unterminated, -4, 1, "xyz", 'c', null, null, (void *)16, L"wide");
    printf("%2$s %1$d\n", 1, "two");
    int wanted = snprintf(small, sizeof small, "%d%n", 1234567, &count);
    printf("%d %d %s %d %.0f\n", wanted, count, small, snprintf(NULL, 0, "%s", "abc"), DBL_MAX);
    fwrite("é\n", 1, 3, stdout);
    return 0;
}
