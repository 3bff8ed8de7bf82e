#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    wchar_t text[32], other[8], *rest, one;
    char bytes[32];
    printf("%zd %zd\n", mbstowcs(NULL, "aé€😀", 0), mbstowcs(text, "aé€😀", 32));
    printf("%ls|%.4ls|%lc %zd %zd\n", text, text, text[2], wcstombs(bytes, text, 5), wcstombs(NULL, text, 0));
    printf("%d %d %d %zd %d\n", mblen("€", 3), mblen("€", 2), mbtowc(&one, "", 1), mbstowcs(other, "\xff", 8), wctomb(bytes, 0xd800));
    const char *source = "éab";
    mbstate_t state = {0};
    printf("%zd", mbsrtowcs(other, &source, 2, &state));
    char32_t point;
    printf(" %s %zd %zd %d %d\n", source, mbrtoc32(&point, "😀", 4, &state), c32rtomb(bytes, U'é', &state), btowc('a'), wctob(0xe9));

    wcsncat(wcscat(wcscpy(text, L"one, "), L"two"), L",three", 3);
    printf("%ls %zu %zu %zu %td %td %td %td\n", text, wcslen(text), wcsspn(text, L"eno"), wcscspn(text, L" "), wcschr(text, L',') - text,
        wcsrchr(text, L',') - text, wcsstr(text, L"two") - text, wcspbrk(text, L"wt") - text);
    for (wchar_t *token = wcstok(text, L", ", &rest); token; token = wcstok(NULL, L", ", &rest)) printf("[%ls]", token);
    wmemset(wcsncpy(other, L"abc", 8), L'z', 2);
    wmemmove(other + 1, other, 3);
    printf(" %ls %d %d %td\n", other, wcsncmp(other, L"zzq", 2), wmemcmp(other, L"zzq", 3) > 0, wmemchr(other, L'c', 8) - other);
    printf("%ld %g", wcstol(L" -0x1f!", &rest, 0), wcstod(L"2.5e1", NULL));
    printf(" %ls %d", rest, swprintf(text, 32, L"%d é %ls %s", 5, L"€", "x"));
    printf(" %ls %d\n", text, swprintf(other, 3, L"%d", 1234));

    time_t moment = 86400 * 365;
    printf("%s%s %jd %zu\n", asctime(gmtime(&moment)), localeconv()->decimal_point, imaxdiv(-7, 2).rem, strxfrm(bytes, "abc", 32));
    return 0;
}
