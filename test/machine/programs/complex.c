#include <complex.h>
#include <math.h>
#include <stdio.h>

static const double complex root = 0.5 - 2.0 * I, table[] = {1, I, CMPLX(-3, 0.25)};
struct signal { float complex sample; long double complex precise; };

static void show(double complex z) { printf("(%.13g %.13g)", creal(z), cimag(z)); }
static double complex rotate(double complex z, double angle) { return z * cexp(I * angle); }

int main(void)
{
    double complex z = root, w = 3 + 4 * I;
    printf("%a %a %a %a\n", creal(z * w), cimag(z * w), creal(z / (w + 0.1)), cimag((w + 0.1) / z));
    z += 1, z *= 2, z /= I;
    show(z), show(-z), show(conj(w)), show(table[1] * table[2]), show(rotate(w, 1)), show(cproj(w));
    printf(" %g %.13g %d %d %d %d %zu\n", cabs(w), carg(w), z == w, w != 3, !z, w ? (int)w : 0, sizeof(struct signal));
    struct signal signal = {1.5f + 0.1f * I, 1.0L / 3 + I};
    signal.sample *= signal.sample, signal.precise *= signal.precise;
    printf("%a %a %La %La %a\n", crealf(signal.sample), cimagf(signal.sample), creall(signal.precise), cimagl(signal.precise), ((double *)&w)[1]);
    double complex points[] = {root, w, -4, 0.25, CMPLX(-0.5, 0.5)};
    double complex (*functions[])(double complex) = {csqrt, cexp, clog, csin, ccos, ctan, csinh, ccosh, ctanh, casin, cacos, catan, casinh, cacosh, catanh};
    for (int f = 0; f < 15; f++) {
        for (int p = 0; p < 5; p++) show(functions[f](points[p]));
        puts("");
    }
    show(cpow(w, root));
    return 0;
}
