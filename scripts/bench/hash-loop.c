#include <stdint.h>
#include <stdio.h>
#include <time.h>

static unsigned char data[4096];

static uint32_t hash(const unsigned char *bytes, size_t length, uint32_t state) {
    for (size_t i = 0; i < length; i++) state = (state ^ bytes[i]) * 16777619u;
    return state;
}

int main(void) {
    uint32_t state = 2166136261u;
    for (int i = 0; i < 4096; i++) data[i] = i * 7;
    for (int round = 0; round < 5000; round++) state = hash(data, sizeof data, state);
    printf("%x %ld\n", state, (long)clock());
    return 0;
}
