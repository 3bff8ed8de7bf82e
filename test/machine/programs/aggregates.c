#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { long handle; } Handle;
typedef struct { char tag; double x, y; } Point;
typedef struct { Point corners[2]; union { int id; unsigned char bytes[4]; }; char name[6]; } Box;
struct Flags { unsigned a : 3; int b : 5; unsigned long wide : 40; _Bool on : 1; };
struct __attribute__((packed)) Packed { char c; int i; short s[2]; };
struct Flexible { int count; int items[]; };

static Box boxes[] = {{.corners[1] = {'p', 1.5, -2}, .id = 0x01020304, "box"}, [2] = {.name = "sixsix"}};
static struct Flags preset = {5, -7, 0xfedcba9876, 1};
static struct Flexible flexible = {3, {10, 20, 30}};
static const char *const words[] = {"zero", "one" + 1, boxes[0].name};
static int *literal = (int[]){4, 5, 6} + 1;
static struct Ring { struct Ring *next; double *y; } ring = {&ring, &boxes[0].corners[1].y};
static const Handle none = {0};

static Point moved(Point p, double by) { p.x += by; return p; }
static Handle next(Handle h) { return (Handle){h.handle + 1}; }

static int trace(int n, int m) {
    int grid[n][m], (*row)[m] = grid, total = 0;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) grid[i][j] = i * 10 + j;
    m = 0;
    for (int i = 0; i < n; i++) total += (*row++)[i];
    return total * 1000 + sizeof grid + (row - grid);
}

int main(void) {
    Point a;
    a.tag = 'a'; a.x = 1;
    Point b = moved(a, 2), c;
    c = a = moved(moved(b, 1), 1);
    printf("%c %g %g %g\n", c.tag, b.x, c.x, (a.x > 0 ? b : c).x);

    Handle h = next(none), *p = &h, other = {41};
    other.handle++;
    printf("%ld %ld %ld\n", next(*p).handle, other.handle, (h.handle ? other : none).handle);

    Box box = boxes[0];
    printf("%d %s %g %.6s %zu\n", box.bytes[0], box.name, box.corners[1].y, boxes[2].name, sizeof boxes);
    printf("%s %s %d %g %d\n", words[1], words[2], literal[1], *ring.next->next->y, flexible.items[2]);

    struct Flags flags;
    flags.a = 9; flags.b = 15; flags.b++;
    printf("%d %d %d\n", flags.a, flags.b, flags.a - 2 < 0);
    printf("%d\n", flags.a = 14);
    printf("%d %d %lx %d\n", preset.a, preset.b, (unsigned long)preset.wide, preset.on);

    struct Packed packed = {1, 2, {3, 4}}, *view = &packed;
    view->i += view->s[1];
    printf("%d %zu\n", packed.i, sizeof packed);

    union { float f; unsigned u; } pun = {1.5f};
    int index = 2;
    printf("%x %d %zu\n", pun.u, trace(3, 4), offsetof(Box, name[index]));

    /* Copies, and setting single bits, are no use of what is uninitialised. */
    unsigned char *bits = malloc(2), raw[sizeof a];
    bits[0] |= 4; bits[0] &= ~2;
    for (size_t i = 0; i < sizeof a; i++) raw[i] = ((unsigned char *)&a)[i];
    memcpy(&b, raw, sizeof b);
    printf("%d %d %g\n", (bits[0] >> 2) & 1, bits[0] & 2, b.x);
    free(bits);

    char text[8] = "ab";
    int sparse[5] = {[3] = 7};
    printf("%d %d %d %d\n", text[7], sparse[4], 3[sparse], (int)L"é!"[0]);
    return 0;
}
