#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

int main(void) {
    double values[] = {0.5, -2.5, 3.5, 0.1, 1e10, -0.3, 1e-310};
    for (int i = 0; i < 7; i++) {
        double x = values[i], whole, part = modf(x, &whole);
        int power;
        double mantissa = frexp(x, &power);
        printf("%g %g %g %g %ld %g %g %a %d\n", floor(x), ceil(x), round(x), rint(x), lround(x), whole, part, mantissa, power);
        printf("%.17g %.17g %.17g %a %a %a\n", hypot(x, 0.7), pow(fabs(x), 0.3), fmod(x, 0.3), remainder(x, 0.2), ldexp(x, -30), nextafter(x, 0));
        printf("%.14g %.14g %.14g %.9g %a %d %d\n", sin(x), atan2(x, 2), log(fabs(x)), sqrtf(fabs(x)), fma(x, x, -0.01), fpclassify(x), !!signbit(x));
    }
    errno = 0;
    int invalid = isnan(sqrt(values[1]));
    printf("%d %d\n", !!invalid, errno);
    int infinite = isinf(exp(values[4]));
    printf("%d %d %g\n", infinite, errno, fmax(NAN, values[0]));

    time_t moment = 951827696;
    struct tm parts;
    char text[64];
    strftime(text, sizeof text, "%a %F %T %j %I%p", gmtime_r(&moment, &parts));
    parts.tm_mday += 400;
    moment = timegm(&parts);
    printf("%s %ld %d\n", text, moment, parts.tm_mon);

    struct timespec before, after, nap = {0, 20000000};
    clock_gettime(CLOCK_MONOTONIC, &before);
    nanosleep(&nap, NULL);
    clock_gettime(CLOCK_MONOTONIC, &after);
    printf("%d\n", (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= nap.tv_nsec);
    return 0;
}
