#include <stdio.h>
#include <wctype.h>

int main(void)
{
    int (*const tests[])(wint_t) = {iswupper, iswlower, iswalpha, iswdigit, iswxdigit, iswspace,
                                    iswprint, iswgraph, iswblank, iswcntrl, iswpunct, iswalnum};
    for (int test = 0; test < 12; test++) {
        for (wint_t code = 0; code < 128; code++)
            putchar(tests[test](code) ? '1' : '.');
        printf(" %d %d %d\n", tests[test]('a'), tests[test](' '), tests[test]('7'));
    }
    printf("%u %u %u %d %d\n", towlower('Q'), towupper('q'), towupper('1'), iswspace(0x20ac), iswspace(WEOF));
    return 0;
}
