/** Each source, and the tokens that `gcc -E` makes of it. The oracle suite asks gcc again. */
export const PREPROCESSOR_CASES = {
  "a macro does not expand inside itself": ["#define x x + y\n#define y x * 2\nx y", "x + x * 2 x + y * 2"],
  "a name becomes a call after the rescan": ["#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"],
  "a function-like name without arguments": ["#define f(a) [a]\nf + f\n(1)", "f + [ 1 ]"],
  "arguments expand first, but not for # and ##": [
    "#define N 4\n#define s(a) #a\n#define xs(a) s(a)\n#define j(a, b) a##b\ns(N) xs(N) j(N, 1) j(,N)",
    '"N" "4" N1 4',
  ],
  "stringifying escapes literals and folds spaces": [
    '#define s(a) #a\ns( a  +\n"b\\n" \'"\' )',
    '"a + \\"b\\\\n\\" \'\\"\'"',
  ],
  "empty operands of ##": [
    "#define t(a, b, c) a##b##c\nt(1,2,3) t(,4,5) t(6,,7) t(,,) t(8,,) t(<,<,=)",
    "123 45 67 8 <<=",
  ],
  "variable arguments": [
    "#define a(f, ...) p(f, ##__VA_ARGS__)\n#define b(r...) q(r)\n#define c(...) 0 __VA_OPT__(, __VA_ARGS__)\na(1) a(1,2,3) b(4,5) c() c(6)",
    "p ( 1 ) p ( 1 , 2 , 3 ) q ( 4 , 5 ) 0 0 , 6",
  ],
  "conditionals inside arguments": ["#define f(a) <a>\nf(\n#if 0\n1\n#else\n2\n#endif\n)", "< 2 >"],
  "unsigned and skipped arithmetic": [
    "#if -1 > 0u && (1 || 1 / 0) && 'a' == 97 && (2 ? 3 : 4) == 3 && ~0 < 0\nyes\n#elif 1\nno\n#endif",
    "yes",
  ],
  "defined, also from a macro": ["#define A\n#define HAS defined(A)\n#if HAS && !defined B\nyes\n#endif", "yes"],
  "nested inactive branches": ["#if 0\n#if 1\ndon't\n#else\nb\n#endif\n#elif 1\nc\n#else\nd\n#endif", "c"],
  "line splices and comments": ["#define A 1 \\\n + /* x\n y */ 2 // z \\\n 3\nA lo\\\r\nng", "1 + 2 long"],
  "lines and counters": ["#define L __LINE__\n\nL __COUNTER__ __COUNTER__", "3 0 1"],
  "saved macros": [
    '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA _Pragma("GCC diagnostic push")',
    "A 1",
  ],
  "numbers swallow their signs": ["#define E 2\n1e+E 1+E 0x1p-3", "1e+E 1 + 2 0x1p-3"],
};
