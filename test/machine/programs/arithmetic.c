#include <stdint.h>
#include <stdio.h>

static const uint64_t samples[] = {0, 1, 7, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x1fffffffffffff,
    0x20000000000001, 0x123456789abcdef0, 0x7fffffffffffffff, 0x8000000000000001, -3, -1};
enum { COUNT = sizeof samples / sizeof *samples };

static uint64_t hash;
static void mix(uint64_t value) { hash = (hash ^ value) * 1099511628211u + (hash >> 29); }

#define TABLE(T) do { \
    hash = 0; \
    for (int i = 0; i < COUNT; i++) for (int j = 0; j < COUNT; j++) { \
        T a = (T)samples[i], b = (T)samples[j]; \
        mix(a + b); mix(a - b); mix(a * b); mix(a & b); mix(a | b); mix(a ^ b); mix(~a); mix(-a); mix(!a); \
        mix(a < b); mix(a <= b); mix(a > b); mix(a >= b); mix(a == b); mix(a != b); \
        if (b != 0 && b != (T)-1) { mix(a / b); mix(a % b); } \
        int n = (i * 5 + j * 7) % (8 * sizeof(a + 0)); \
        mix(a << n); mix(a >> n); \
        a += b; mix(a); a *= 3; mix(a++); mix(--a); \
        mix((_Bool)a); mix((signed char)a); mix((unsigned short)a); mix((int)a); \
    } \
    printf("%-18s %016lx\n", #T, hash); \
} while (0)

int main(void) {
    TABLE(signed char); TABLE(unsigned char); TABLE(short); TABLE(unsigned short); TABLE(int); TABLE(unsigned);
    TABLE(long); TABLE(unsigned long); TABLE(__int128); TABLE(unsigned __int128);
    unsigned __int128 wide = (unsigned __int128)samples[9] * samples[12];
    printf("%lx %lx\n", (uint64_t)(wide >> 64), (uint64_t)wide);
    for (int i = 0; i < COUNT; i++)
        printf("%.17g %.9g %.17g\n", (double)samples[i], (float)samples[i], (double)(int64_t)samples[i]);

    double zero = 0, nan = zero / zero, third = 1 / (zero + 3), big = 1e19;
    float f = third;
    f *= 10;
    f++;
    printf("%.17g %.17g %g %g\n", third, f, -zero, 1 / -zero);
    printf("%d %d %d %d %d %d\n", nan < 1, nan >= 1, nan <= nan, nan != nan, !nan, zero ? 1 : 2);
    printf("%d %ld %lu %u %d\n", (int)(-8 * third), (long)(big / -2), (unsigned long)big, (unsigned)(third * 1e10), (_Bool)third);

    unsigned x = 0x00f0;
    long product;
    int overflowed = __builtin_mul_overflow(samples[9], 16, &product);
    printf("%d %d %d %d %x %d %lx\n", __builtin_clz(x), __builtin_ctzl(x), __builtin_popcount(x), __builtin_ffs(x),
        __builtin_bswap32(x), overflowed, product);
    return 0;
}
