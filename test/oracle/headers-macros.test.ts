// Our definitions of the macros that compute, run by gcc beside the real ones.
import { join } from "node:path";
import { expect, test } from "vitest";
import { including, parse } from "../api/support";
import { headerFlags, outputOf, realPythons, withScratch } from "./real";

const HEADERS = including([
  "Python.h",
  "sys/time.h",
  "sys/select.h",
  "sys/stat.h",
  "sys/wait.h",
  "sys/param.h",
  "endian.h",
  "byteswap.h",
]);

/** Each is evaluated for every `x` from -70000 to 70000. */
const EXPRESSIONS = [
  ..."Py_MIN Py_MAX MIN MAX isgreater islessequal islessgreater".split(" ").map((name) => `${name}(x + 0.0, 7.0)`),
  ..."Py_ABS Py_CHARMASK powerof2 htobe16 be32toh bswap_64 htole16".split(" ").map((name) => `${name}(x)`),
  ..."WIFEXITED WIFSIGNALED WIFSTOPPED WIFCONTINUED WEXITSTATUS WTERMSIG WCOREDUMP"
    .split(" ")
    .map((name) => `${name}(x)`),
  ..."S_ISDIR S_ISREG S_ISLNK S_ISCHR S_ISBLK S_ISFIFO S_ISSOCK".split(" ").map((name) => `${name}(x)`),
  ..."_Py_SIZE_ROUND_UP _Py_SIZE_ROUND_DOWN _Py_IS_ALIGNED howmany roundup"
    .split(" ")
    .map((name) => `${name}(x + 70000, 16)`),
  "Py_ARITHMETIC_RIGHT_SHIFT(int, x, 3)",
  "({ fd_set s; FD_ZERO(&s); FD_SET(x & 1023, &s); FD_SET(9, &s); FD_CLR(70, &s); s.fds_bits[1] + FD_ISSET(700, &s); })",
  "({ struct timeval a = {x, (x & 0xffff) * 15}, b = {5, 600000}, c; timersub(&a, &b, &c); c.tv_sec * 7 + c.tv_usec; })",
  "({ struct timeval a = {x, (x & 0xffff) * 15}, b = {5, 600000}, c; timeradd(&a, &b, &c); c.tv_sec * 7 + c.tv_usec; })",
  "({ struct timeval a = {x / 9, x & 7}, b = {5, 3}; timercmp(&a, &b, <); })",
  "({ static pthread_mutex_t m = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; ((unsigned char *)&m)[(unsigned)x % sizeof m]; })",
  "({ static struct { PyVarObject v; } s = { PyVarObject_HEAD_INIT(0, 3) }; ((unsigned char *)&s)[(unsigned)x % sizeof s]; })",
  "({ static PyModuleDef d = { PyModuleDef_HEAD_INIT, 0, 0, -1 }; ((unsigned char *)&d)[(unsigned)x % sizeof d]; })",
  "sizeof(struct { PyException_HEAD })",
  "__GNUC_PREREQ(4, x & 15) + __GLIBC_PREREQ(2, 17)",
];
const SINCE_3_14 = ["Py_PACK_FULL_VERSION(3, x & 255, 2, x & 15, 1)", "Py_PACK_VERSION(3, x & 255)"];

test.each(realPythons())("on Python $version", (python) => {
  const configuration = { python: python.version };
  const expressions = parse(HEADERS, configuration).macro("Py_PACK_VERSION")
    ? [...EXPRESSIONS, ...SINCE_3_14]
    : EXPRESSIONS;
  const checks = expressions.map((real) => {
    const ours = parse(HEADERS + real, configuration).tokens.map((token) => token.text);
    const differs = `(long)(${real}) != (long)(${ours.join(" ")})`;
    return `for (int x = -70000; x <= 70000; x++) if (${differs}) { puts(${JSON.stringify(real)}); break; }`;
  });
  const differing = withScratch((folder) => {
    const binary = join(folder, "compare");
    const program = `${HEADERS}int main(void) {\n${checks.join("\n")}\nputs("end"); }`;
    outputOf("gcc", ["-w", ...headerFlags("capi", python), "-xc", "-", "-o", binary], program);
    return outputOf(binary, []);
  });
  expect(differing).toBe("end\n");
});
