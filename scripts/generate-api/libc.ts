import { preprocess } from "./compiler";
import { type Entry, provides, survey, TableWriter } from "./entries";

export const LIBC_HEADERS =
  `assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h
setjmp.h signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h
threads.h time.h uchar.h wchar.h wctype.h alloca.h arpa/inet.h byteswap.h dirent.h dlfcn.h endian.h fcntl.h features.h
getopt.h glob.h grp.h iconv.h langinfo.h libgen.h malloc.h memory.h netdb.h netinet/in.h netinet/tcp.h poll.h
pthread.h pwd.h sched.h semaphore.h strings.h sys/cdefs.h sys/file.h sys/ioctl.h sys/mman.h sys/param.h sys/random.h
sys/resource.h sys/select.h sys/socket.h sys/stat.h sys/statvfs.h sys/syscall.h sys/time.h sys/times.h sys/types.h
sys/uio.h sys/un.h sys/utsname.h sys/wait.h syslog.h termios.h unistd.h utime.h`.split(/\s+/);

/** The reserved names that projects test, or that built-in macros expand to. */
const RESERVED_KEPT =
  /^__(?:GLIBC|GNU_LIBRARY|WORDSIZE$|(?:BYTE_ORDER|FLOAT_WORD_ORDER|\w+_ENDIAN|THROW|(?:BEGIN|END)_DECLS|GNUC_PREREQ)$|bool_true|align(?:as|of)_is|USE_(?:GNU|MISC|POSIX|XOPEN|UNIX98)|assert_fail$|errno_location$|h_errno_location$|ctype_get_mb_cur_max$|libc_current_sigrt)/;
const EXTRA_FLOATS =
  /^_Float|[a-z\d]f(?:32|64|128)x?(?:_[lr])?$|^f(?:32|64)x?[a-z]|^M_\w+f(?:32|64|128)x?$|_F(?:32|64|128)X?$/;

export interface LibcTable {
  readonly rows: string;
  /** Sets of headers, as bit masks over `LIBC_HEADERS` in hexadecimal. */
  readonly providers: readonly string[];
  /** Every name met, kept or not, so that the other tables can leave them out. */
  readonly macros: ReadonlySet<string>;
  readonly declared: ReadonlySet<string>;
}

/** A member that a macro is named after, such as `sa_handler`, gets `__` before it, or the macro would expand there. */
function hideMembers(entries: readonly Entry[]): Entry[] {
  const macros = new Set(entries.filter(({ kind }) => kind === "o").map(({ name }) => name));
  const hide = (text: string): string => text.replace(/\w+/g, (word) => (macros.has(word) ? `__${word}` : word));
  return entries.map((entry) => ("st".includes(entry.kind) ? { ...entry, text: hide(entry.text) } : entry));
}

/** View 0 is gcc's default dialect, and view 1 has `_GNU_SOURCE`. */
export function surveyLibc(clang: string): LibcTable {
  const table = new TableWriter();
  const providers: string[] = [];
  const macros = new Set<string>();
  const declared = new Set<string>();
  const predefined = preprocess({ headers: [], flags: ["-fPIC"] }).macros;
  const keeps = (name: string, isMacro: boolean): boolean => {
    (isMacro ? macros : declared).add(name);
    if (isMacro && predefined.has(name)) return true;
    return !EXTRA_FLOATS.test(name) && (!isMacro || !name.startsWith("__") || RESERVED_KEPT.test(name));
  };
  for (const [view, flags] of [["-fPIC"], ["-fPIC", "-D_GNU_SOURCE"]].entries()) {
    const alone = LIBC_HEADERS.map((header) => preprocess({ headers: [header], flags }));
    for (const entry of hideMembers(survey({ headers: LIBC_HEADERS, flags }, { clang, keeps, detailed: false }))) {
      if (entry.kind === "f" && entry.name.startsWith("__") && !RESERVED_KEPT.test(entry.name)) continue;
      if (predefined.has(entry.name)) {
        table.add(entry, view, "");
        continue;
      }
      const mask = alone.reduce((sum, header, i) => (provides(header, entry) ? sum | (1n << BigInt(i)) : sum), 0n);
      const key = mask.toString(16);
      if (!providers.includes(key)) providers.push(key);
      table.add(entry, view, String(providers.indexOf(key)));
    }
  }
  return { rows: table.text(), providers, macros, declared };
}
