#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }
static int sign(int n) { return (n > 0) - (n < 0); }

int main(void) {
    char buffer[32], *end, *copy = strdup("a,b;;c");
    strncpy(buffer, "hello", 8);
    strncat(strcat(buffer, ", "), "world!!", 5);
    printf("%s %zu %s %s %s\n", buffer, strlen(buffer), strchr(buffer, 'l'), strrchr(buffer, 'l'), strstr(buffer, "wor"));
    printf("%zu %zu %s %d\n", strspn(buffer, "eh"), strcspn(buffer, " ,"), strpbrk(buffer, "wr"), memchr(buffer, 'z', 12) == NULL);
    printf("%d %d %d %d\n", sign(strcmp(buffer, "help")), strncmp(buffer, "help", 3), strcasecmp(copy, "A,B;;C"), sign(memcmp(copy, "a\xff", 2)));
    for (char *token = strtok(copy, ",;"); token; token = strtok(NULL, ",;")) printf("<%s>", token);
    copy = realloc(copy, 100);
    memmove(buffer + 1, buffer, 5);
    printf(" %s %s %s\n", copy, buffer, strerror(ENOENT));
    free(copy);

    int classes[4] = {0};
    for (int c = -1; c < 256; c++) {
        classes[0] += !!isalnum(c); classes[1] += !!ispunct(c); classes[2] += !!isspace(c) + !!iscntrl(c);
        classes[3] += toupper(c) != tolower(c);
    }
    printf("%d %d %d %d\n", classes[0], classes[1], classes[2], classes[3]);

    const char *texts[] = {" -0x1fz", "0x", "077", "9223372036854775808", "-1", "junk", "1e3x", "-.5e", "0x1.8p1", "1e999", "1e-999", "infinit", "+nan"};
    for (int i = 0; i < 13; i++) {
        errno = 0;
        long whole = strtol(texts[i], &end, 0);
        printf("%ld %td %d %lu", whole, end - texts[i], errno, strtoul(texts[i], NULL, 16));
        errno = 0;
        double real = strtod(texts[i], &end);
        printf(" | %g %td %d %d\n", real, end - texts[i], errno, atoi(texts[i]));
    }

    int a, used; unsigned char b; double d; char word[8], set[8], c;
    int stored = sscanf(" 12:ff 2.5 abcdefg x-y!", "%d:%hhx %lf %3s%*s %[a-z-]%c%n", &a, &b, &d, word, set, &c, &used);
    printf("%d: %d %d %g %s %s %c %d %d %d\n", stored, a, b, d, word, set, c, used, sscanf("", "%d", &a), sscanf("x", "%d", &a));

    int items[] = {52, 31, 9, 37, 50, 1, 35}, key = 55;
    qsort(items, 7, sizeof *items, by_tens);
    for (int i = 0; i < 7; i++) printf("%d ", items[i] / 10);
    printf("%d %d %ld\n", *(int *)bsearch(&key, items, 7, sizeof *items, by_tens) / 10, div(-7, 2).rem, labs(-5));
    printf("%d", rand());
    srand(4000000000u);
    rand();
    printf(" %d\n", rand());
    size_t huge = -1;
    printf("%d %d\n", malloc(huge) == NULL, calloc(huge / 2, 4) == NULL);
    return 0;
}
