import { type Definition, each, type MacroDefinitions } from "./build";

const SEQUENTIAL = "__ATOMIC_SEQ_CST";

/** An operation of `stdatomic.h` and its `_explicit` form. */
function atomic(name: string, parameters: string, builtin: string, extra = ""): Record<string, string> {
  const orders = extra ? ["success", "failure"] : ["order"];
  const call = (used: readonly string[]): string => `__atomic_${builtin}(${parameters}${extra}, ${used.join(", ")})`;
  return {
    [`atomic_${name}`]: `(${parameters}) ${call(orders.map(() => SEQUENTIAL))}`,
    [`atomic_${name}_explicit`]: `(${parameters}, ${orders.join(", ")}) ${call(orders)}`,
  };
}

const ATOMICS: Readonly<Record<string, Definition>> = {
  ...atomic("load", "object", "load_n"),
  ...atomic("store", "object, value", "store_n"),
  ...atomic("exchange", "object, value", "exchange_n"),
  ...atomic("compare_exchange_strong", "object, expected, value", "compare_exchange_n", ", 0"),
  ...atomic("compare_exchange_weak", "object, expected, value", "compare_exchange_n", ", 1"),
  ...atomic("fetch_add", "object, value", "fetch_add"),
  ...atomic("fetch_sub", "object, value", "fetch_sub"),
  ...atomic("fetch_and", "object, value", "fetch_and"),
  ...atomic("fetch_or", "object, value", "fetch_or"),
  ...atomic("fetch_xor", "object, value", "fetch_xor"),
  ...atomic("flag_test_and_set", "object", "test_and_set"),
  ...atomic("flag_clear", "object", "clear"),
  atomic_init: "(object, value) __atomic_store_n(object, value, __ATOMIC_RELAXED)",
  ...each("atomic_thread_fence atomic_signal_fence", (name) => `(order) __${name}(order)`),
  atomic_is_lock_free: "(object) (sizeof *(object) <= 8)",
  ...each("ATOMIC_VAR_INIT kill_dependency", () => "(value) (value)"),
};

const FILE_KINDS = { FIFO: 1, CHR: 2, DIR: 4, BLK: 6, REG: 8, LNK: 10, SOCK: 12 };
const ORDERINGS = { isgreater: ">", isgreaterequal: ">=", isless: "<", islessequal: "<=" };
const word = (set: string): string => `((unsigned long *)(${set}))[(fd) / 64]`;
const bits = (name: string): string => /\d+/.exec(name)?.[0] ?? "";

const SYSTEM: Readonly<Record<string, Definition>> = {
  ...Object.fromEntries(
    Object.entries(FILE_KINDS).map(([kind, n]) => [`S_IS${kind}`, `(mode) (((mode) >> 12 & 15) == ${n})`]),
  ),
  ...each("WEXITSTATUS WSTOPSIG", () => "(status) ((status) >> 8 & 255)"),
  WTERMSIG: "(status) ((status) & 127)",
  WCOREDUMP: "(status) ((status) & 128)",
  WIFEXITED: "(status) (((status) & 127) == 0)",
  WIFSIGNALED: "(status) ((((status) + 1) & 126) != 0)",
  WIFSTOPPED: "(status) (((status) & 255) == 127)",
  WIFCONTINUED: "(status) ((status) == 65535)",
  FD_ZERO: "(set) ((void)(*(set) = (fd_set){ { 0 } }))",
  FD_SET: `(fd, set) ((void)(${word("set")} |= 1UL << (fd) % 64))`,
  FD_CLR: `(fd, set) ((void)(${word("set")} &= ~(1UL << (fd) % 64)))`,
  FD_ISSET: `(fd, set) ((int)(${word("set")} >> (fd) % 64 & 1))`,
  timerisset: "(t) ((t)->tv_sec != 0 || (t)->tv_usec != 0)",
  timerclear: "(t) ((void)(*(t) = (struct timeval){ 0, 0 }))",
  timercmp: "(a, b, OP) ((a)->tv_sec != (b)->tv_sec ? (a)->tv_sec OP (b)->tv_sec : (a)->tv_usec OP (b)->tv_usec)",
  ...each("timeradd timersub", (name) => {
    const sign = name === "timeradd" ? "+" : "-";
    const total = `((a)->tv_sec ${sign} (b)->tv_sec) * 1000000 + (a)->tv_usec ${sign} (b)->tv_usec`;
    const parts = "_rest = (_total % 1000000 + 1000000) % 1000000";
    return `(a, b, result) do { long _total = ${total}, ${parts}; *(result) = (struct timeval){ (_total - _rest) / 1000000, _rest }; } while (0)`;
  }),
  TEMP_FAILURE_RETRY: "(call) ({ long _result; while ((_result = (long)(call)) == -1 && errno == EINTR) {} _result; })",
  pthread_cleanup_push:
    "(routine, argument) do { void (*_cleanup)(void *) = (routine); void *_argument = (argument); {",
  pthread_cleanup_pop: "(execute) ; } if (execute) _cleanup(_argument); } while (0)",
  ...each(
    "htobe16 htobe32 htobe64 be16toh be32toh be64toh bswap_16 bswap_32 bswap_64",
    (name) => `(x) __builtin_bswap${bits(name)}(x)`,
  ),
  ...each("htole16 htole32 htole64 le16toh le32toh le64toh", (name) => `(x) ((__uint${bits(name)}_t)(x))`),
  MIN: "(a, b) ((b) > (a) ? (a) : (b))",
  MAX: "(a, b) ((b) < (a) ? (a) : (b))",
  howmany: "(n, unit) (((n) + (unit) - 1) / (unit))",
  roundup: "(n, unit) (howmany(n, unit) * (unit))",
  powerof2: "(n) (!((n) & ((n) - 1)))",
};

const SUFFIXES = { INT8: "", INT16: "", INT32: "", UINT8: "", UINT16: "", UINT32: "U", INT64: "L", UINT64: "UL" };
const LITERALS = Object.entries({ ...SUFFIXES, INTMAX: "L", UINTMAX: "UL" }).flatMap(([type, suffix]) =>
  [`${type}_C`, `__${type}_C`].map((name) => [name, suffix ? `(digits) digits##${suffix}` : "(digits) digits"]),
);

const mutex = (kind: number): string => `{ { 0, 0, 0, 0, ${kind} } }`;

export const LIBC_MACROS: MacroDefinitions = {
  functionLike: {
    assert: ({ assertions }) =>
      assertions ? "(e) ((e) ? (void)0 : __assert_fail(#e, __FILE__, __LINE__, __func__))" : "(e) ((void)0)",
    offsetof: "(T, member) __builtin_offsetof(T, member)",
    ...each("va_start va_arg va_copy", (name) => `(list, other) __builtin_${name}(list, other)`),
    va_end: "(list) __builtin_va_end(list)",
    alloca: "(size) __builtin_alloca(size)",
    sigsetjmp: "(buffer, save) setjmp(buffer)",
    ...Object.fromEntries(LITERALS),
    ...Object.fromEntries(Object.entries(ORDERINGS).map(([name, operator]) => [name, `(a, b) ((a) ${operator} (b))`])),
    islessgreater: "(a, b) ((a) < (b) || (a) > (b))",
    isunordered: "(a, b) (isnan(a) || isnan(b))",
    ...each("CMPLX CMPLXF CMPLXL", () => "(x, y) ((x) + _Complex_I * (y))"),
    __GNUC_PREREQ: "(major, minor) (__GNUC__ * 1000 + __GNUC_MINOR__ >= (major) * 1000 + (minor))",
    __GLIBC_PREREQ: "(major, minor) (__GLIBC__ * 1000 + __GLIBC_MINOR__ >= (major) * 1000 + (minor))",
    __GLIBC_USE: "(feature) __GLIBC_USE_##feature",
    ...ATOMICS,
    ...SYSTEM,
  },
  objectLike: {
    NULL: "((void *)0)",
    errno: "(*__errno_location())",
    h_errno: "(*__h_errno_location())",
    MB_CUR_MAX: "(__ctype_get_mb_cur_max())",
    SIGRTMIN: "(__libc_current_sigrtmin())",
    SIGRTMAX: "(__libc_current_sigrtmax())",
    SIGSTKSZ: "sysconf(_SC_SIGSTKSZ)",
    PTHREAD_STACK_MIN: "((long)16384)",
    NAN: '__builtin_nanf("")',
    INFINITY: "__builtin_inff()",
    HUGE_VAL: "__builtin_huge_val()",
    HUGE_VALF: "__builtin_inff()",
    HUGE_VALL: "((long double)__builtin_huge_val())",
    _Complex_I: "1.0iF",
    basename: "basename",
    __THROW: "",
    ...each("ATOMIC_FLAG_INIT ONCE_FLAG_INIT", () => "{ 0 }"),
    ...each("PTHREAD_COND_INITIALIZER PTHREAD_RWLOCK_INITIALIZER", () => "{ .__size = { 0 } }"),
    PTHREAD_MUTEX_INITIALIZER: mutex(0),
    PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP: mutex(1),
    PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP: mutex(2),
    PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP: mutex(3),
    ...each("MAP_FAILED PTHREAD_CANCELED RTLD_NEXT", () => "((void *)-1)"),
    RTLD_DEFAULT: "((void *)0)",
    SEM_FAILED: "((sem_t *)0)",
    LC_GLOBAL_LOCALE: "((locale_t)-1)",
    FE_DFL_ENV: "((const fenv_t *)-1)",
    SIG_ERR: "((__sighandler_t)-1)",
    SIG_DFL: "((__sighandler_t)0)",
    SIG_IGN: "((__sighandler_t)1)",
    SIG_HOLD: "((__sighandler_t)2)",
    ...each("st_atime st_mtime st_ctime", (name) => `${name.slice(0, -1)}.tv_sec`),
    ...each("sa_handler sa_sigaction", (name) => `__sigaction_handler.__${name}`),
    ...each("si_pid si_uid", (name) => `_sifields._kill.__${name}`),
    si_status: "_sifields._sigchld.__si_status",
    si_addr: "_sifields._sigfault.__si_addr",
    si_value: "_sifields._rt.si_sigval",
    h_addr: "h_addr_list[0]",
    s6_addr: "__in6_u.__u6_addr8",
    s6_addr16: "__in6_u.__u6_addr16",
    s6_addr32: "__in6_u.__u6_addr32",
    IN6ADDR_ANY_INIT: "{ { { 0 } } }",
    ...{ and: "&&", and_eq: "&=", bitand: "&", bitor: "|", compl: "~", not: "!", not_eq: "!=" },
    ...{ or: "||", or_eq: "|=", xor: "^", xor_eq: "^=" },
  },
};
