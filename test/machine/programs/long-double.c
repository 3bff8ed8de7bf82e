#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const long double third = 1.0L / 3, table[] = {-0.1L, LDBL_MAX, LDBL_MIN / 8, 1e18L + 1, 7, 0.1, -0.0L, HUGE_VALL};
static double narrowed = 1e-5L * 3;
static long whole = 9007199254740993.5L;
struct sample { char tag; long double value; };

static long double sum(int count, ...)
{
    va_list list;
    long double total = 0;
    va_start(list, count);
    while (count--) total += va_arg(list, long double) * va_arg(list, int);
    va_end(list);
    return total;
}

static struct sample halve(struct sample given) { given.value /= 2; return given; }

static unsigned long long seed = 1;
static long double draw(void)
{
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return ldexpl((long long)seed, (int)(seed >> 20 & 63) - 90);
}

int main(void)
{
    printf("%.25Lf %a %ld %zu %zu\n", third, narrowed, whole, sizeof(struct sample), _Alignof(long double));
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        long double x = table[i];
        printf("%La %.3La %.21Lg %Le %#.0Lf %G %a|", x, x, x, x, fminl(x, 1e30L), (double)x, (float)x);
        printf("%d %d %d %d %d %d\n", !x, x > 0.1, x == 7, fpclassify(x), !!signbit(x), !!isinf(x));
    }
    for (int i = 0; i < 40; i++) {
        long double x = draw(), y = draw();
        printf("%La %La %La %La %La %La %La", x + y, x - y, x * y, x / y, sqrtl(fabsl(x)), fmodl(x, y), fmal(x, y, 1));
        printf(" %Lg %Lg %Lg %Lg %lld %d %La\n", floorl(x), ceill(x), roundl(x), rintl(x), (long long)x, x <= y, nextafterl(x, y));
    }
    uint64_t big = UINT64_MAX, modulus = 1000000000000000003ULL;
    printf("%llu %llu\n", (unsigned long long)(long double)big, (unsigned long long)((long double)big * 12345 / modulus));
    long double counter = 0.5;
    counter++, counter *= 3, counter -= 1;
    printf("%Lf %Lf %Lf\n", counter, sum(2, 0.25L, 4, third, 3), halve((struct sample){'a', 5}).value);
    printf("%.17Lg %.17Lg %.17Lg %.17Lg %.17Lg %.17Lg\n", expl(1), logl(10), powl(2, 0.5L), sinl(1), acosl(-1), atan2l(1, -3));
    printf("%La %La %.17Lg %.17Lg %.17Lg %Lg\n", powl(10, 20), hypotl(3, 4), log10l(2), tanhl(0.5), cbrtl(-27), expl(11000));

    char *end;
    const char *texts[] = {"0.1x", "1e4932", "1e4933", "-0x1.8p-16445", "1e-5000", "nan", "18446744073709551617"};
    for (int i = 0; i < 7; i++) {
        errno = 0;
        long double parsed = strtold(texts[i], &end);
        printf("%La %d %d\n", parsed, errno, (int)(end - texts[i]));
    }
    long double scanned, integral;
    int exponent;
    sscanf("2.7182818284590452354", "%Lf", &scanned);
    long double fraction = modfl(scanned, &integral), mantissa = frexpl(scanned, &exponent);
    printf("%La %La %La %d %lld\n", fraction, integral, mantissa, exponent, llroundl(scanned));
    unsigned char bytes[10];
    memcpy(bytes, &scanned, 10);
    long double copy;
    memcpy(&copy, bytes, 10);
    printf("%02x%02x%02x %d %a\n", bytes[9], bytes[8], bytes[7], copy == scanned, strtof("1.00000005960464477539062500001", NULL));
    printf("%.13g %.13g %.13g %.13g %.13g %.13g %.13g %g\n", erf(0.5), erfc(5), erf(-4.5), lgamma(0.5), lgamma(-2.5), tgamma(10), tgamma(-1.5), tgamma(200));
    return 0;
}
