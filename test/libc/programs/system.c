#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    char text[80];
    setenv("PORTWRIGHT_TEST", "first", 0), setenv("PORTWRIGHT_TEST", "second", 0);
    printf("%s", getenv("PORTWRIGHT_TEST"));
    printf(" %d %d", unsetenv("PORTWRIGHT_TEST"), setenv("A=B", "", 1));
    printf(" %d %ld %s\n", !getenv("PORTWRIGHT_TEST"), sysconf(_SC_PAGESIZE), rindex("a.b.c", '.'));
    char *pages = mmap(NULL, 5000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("%d", pages[8191]);
    printf(" %d\n", munmap(pages, 5000));
    unsigned seed = 7;
    srand48(5);
    for (int round = 0; round < 2; round++) {
        printf("%a", drand48()), printf(" %ld", lrand48()), printf(" %ld", mrand48()), printf(" %d\n", rand_r(&seed));
    }
    for (time_t moment = 1609372800; moment < 1609900000; moment += 2 * 86400 + 50000) {
        strftime(text, sizeof text, "%F %C %U %W %G-%V %h %r", gmtime(&moment));
        puts(text);
    }
    return 0;
}
