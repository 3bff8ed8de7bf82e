export const DECLARATIONS = `
struct padded { char a; double b; short c; };
struct bits { char a; int b : 3; int c : 30; unsigned : 0; char d; long e : 40; };
struct __attribute__((packed)) tight { char a; int b; short c : 9; char d; };
#pragma pack(push, 2)
struct paired { char a; long b; };
#pragma pack(pop)
struct raised { char a; _Alignas(32) int b; };
struct nested { int a; union { char b; struct { short c; long d; }; }; struct padded e[2]; char rest[]; };
typedef int (*table[3])(void);
enum small { SMALL_A, SMALL_B = SMALL_A + 5, SMALL_C };
enum wide { WIDE = 1L << 40 };
enum __attribute__((packed)) tiny { TINY = 200 };
int sparse[] = { [5] = 1, 2, [1 ... 2] = 3 };
struct padded elided[] = { 1, 2, 3, 4 };
char text[] = "h\\xe9" "llo";
struct bits flags;
`;

/** Constant expressions over `DECLARATIONS`, with gcc's values. The oracle suite asks gcc again. */
export const CONSTANT_CASES = [
  ["sizeof(struct padded)", 24],
  ["sizeof(struct bits)", 16],
  ["__builtin_offsetof(struct bits, d)", 8],
  ["sizeof(struct tight)", 8],
  ["__builtin_offsetof(struct tight, d)", 7],
  ["sizeof(struct paired)", 10],
  ["sizeof(struct raised) + _Alignof(struct raised)", 96],
  ["__builtin_offsetof(struct nested, d)", 16],
  ["__builtin_offsetof(struct nested, e[1].c)", 64],
  ["(long)&((struct nested *)0)->rest", 72],
  ["sizeof(table)", 24],
  ["SMALL_C + sizeof(enum wide) + sizeof(enum tiny)", 15],
  ["sizeof sparse + sizeof elided + sizeof text", 82],
  ["sizeof(long double) + sizeof(__int128) + sizeof(double _Complex)", 48],
  ['sizeof(L"ab") + sizeof(u"\\U0001F40D") + sizeof("é")', 21],
  ["'\\xff' + 'ab'", 24929],
  ["-1 < 1u", 0],
  ["-1L < 1u", 1],
  ["sizeof(0x80000000) + sizeof(2147483648)", 12],
  ["(unsigned char)300 + (_Bool)0.5 + (int)-2.9", 43],
  ["-7 / 2 + -7 % 2 + (-8 >> 1)", -8],
  ["(int)(0x1.8p1 * 2)", 6],
  ["sizeof(1 ? 'a' : 2.0f) + sizeof((char)1 + (char)1)", 8],
  ["_Generic(text, const char *: 1, char *: 2, default: 3)", 2],
  ["__builtin_types_compatible_p(long, long long)", 0],
  ["sizeof(__typeof__(sparse[0] + 1L))", 8],
];
