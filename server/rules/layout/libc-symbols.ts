// What glibc's libc and libm export on x86-64, as `nm -D` lists it, less the prefixed and suffixed families (`pthread_*`,
// `*_r`, `*f128`) that nobody would choose as a name. Symbols kept for old programs, such as `step`, count too.
const SYMBOLS = new Set(
  `
  a64l abort abs accept accept4 access acct acos acosf acosh acoshf acoshl acosl addmntent addseverity adjtime
  adjtimex advance alarm aligned_alloc alphasort arc4random arc4random_buf arc4random_uniform arch_prctl asctime
  asin asinf asinh asinhf asinhl asinl asprintf atan atan2 atan2f atan2l atanf atanh atanhf atanhl atanl atof atoi
  atol atoll backtrace backtrace_symbols backtrace_symbols_fd basename bcmp bcopy bdflush bind
  bind_textdomain_codeset bindresvport bindtextdomain brk bsd_signal bsearch btowc bzero c16rtomb c32rtomb c8rtomb
  cabs cabsf cabsl cacos cacosf cacosh cacoshf cacoshl cacosl call_once calloc callrpc canonicalize
  canonicalize_file_name canonicalizef canonicalizel capget capset carg cargf cargl casin casinf casinh casinhf
  casinhl casinl catan catanf catanh catanhf catanhl catanl catclose catgets catopen cbc_crypt cbrt cbrtf cbrtl ccos
  ccosf ccosh ccoshf ccoshl ccosl ceil ceilf ceill cexp cexpf cexpl cfgetispeed cfgetospeed cfmakeraw cfree
  cfsetispeed cfsetospeed cfsetspeed chdir chflags chmod chown chroot cimag cimagf cimagl clearenv clearerr
  clntraw_create clnttcp_create clntudp_bufcreate clntudp_create clntunix_create clock clock_adjtime
  clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime clog clog10 clog10f clog10l clogf
  clogl clone close close_range closedir closefrom closelog confstr conj conjf conjl connect copy_file_range
  copysign copysignf copysignl cos cosf cosh coshf coshl cosl cpow cpowf cpowl cproj cprojf cprojl creal crealf
  creall creat create_module csin csinf csinh csinhf csinhl csinl csqrt csqrtf csqrtl ctan ctanf ctanh ctanhf ctanhl
  ctanl ctermid ctime cuserid daddl daemon daylight dcgettext dcngettext ddivl delete_module des_setparity dfmal
  dgettext difftime dirfd dirname div dl_iterate_phdr dladdr dladdr1 dlclose dlerror dlinfo dlmopen dlopen dlsym
  dlvsym dmull dngettext dprintf drand48 drem dremf dreml dsqrtl dsubl dup dup2 dup3 duplocale dysize eaccess
  ecb_crypt ecvt endaliasent endfsent endgrent endhostent endmntent endnetent endnetgrent endprotoent endpwent
  endrpcent endservent endsgent endspent endttyent endusershell endutent endutxent environ epoll_create
  epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait erand48 erf erfc erfcf erfcl erff erfl err errno error
  error_at_line error_message_count error_one_per_line error_print_progname errx euidaccess eventfd eventfd_read
  eventfd_write execl execle execlp execv execve execveat execvp execvpe exit exp exp10 exp10f exp10l exp2 exp2f
  exp2l expf expl explicit_bzero expm1 expm1f expm1l fabs fabsf fabsl faccessat fadd faddl fallocate fanotify_init
  fanotify_mark fattach fchdir fchflags fchmod fchmodat fchown fchownat fclose fcloseall fcntl fcvt fdatasync
  fdetach fdim fdimf fdiml fdiv fdivl fdopen fdopendir feclearexcept fedisableexcept feenableexcept fegetenv
  fegetexcept fegetexceptflag fegetmode fegetround feholdexcept feof feraiseexcept ferror fesetenv fesetexcept
  fesetexceptflag fesetmode fesetround fetestexcept fetestexceptflag feupdateenv fexecve fflush ffma ffmal ffs ffsl
  ffsll fgetc fgetgrent fgetpos fgetpwent fgets fgetsgent fgetspent fgetwc fgetws fgetxattr fileno finite finitef
  finitel flistxattr flock flockfile floor floorf floorl fma fmaf fmal fmax fmaxf fmaxl fmaxmag fmaxmagf fmaxmagl
  fmemopen fmin fminf fminl fminmag fminmagf fminmagl fmod fmodf fmodl fmtmsg fmul fmull fnmatch fopen fopencookie
  fork forkpty fpathconf fprintf fputc fputs fputwc fputws fread free freeaddrinfo freeifaddrs freelocale
  fremovexattr freopen frexp frexpf frexpl fromfp fromfpf fromfpl fromfpx fromfpxf fromfpxl fscanf fsconfig fseek
  fseeko fsetpos fsetxattr fsmount fsopen fspick fsqrt fsqrtl fstat fstatat fstatfs fstatvfs fsub fsubl fsync ftell
  ftello ftime ftok ftruncate ftrylockfile fts64_children fts64_close fts64_open fts64_read fts64_set fts_children
  fts_close fts_open fts_read fts_set ftw funlockfile futimens futimes futimesat fwide fwprintf fwrite fwscanf
  gai_cancel gai_error gai_strerror gai_suspend gamma gammaf gammal gcvt get_avphys_pages get_current_dir_name
  get_kernel_syms get_myaddress get_nprocs get_nprocs_conf get_phys_pages getaddrinfo getaddrinfo_a getaliasbyname
  getaliasent getauxval getc getchar getcontext getcpu getcwd getdate getdate_err getdelim getdirentries
  getdomainname getdtablesize getegid getentropy getenv geteuid getfsent getfsfile getfsspec getgid getgrent
  getgrgid getgrnam getgrouplist getgroups gethostbyaddr gethostbyname gethostbyname2 gethostent gethostid
  gethostname getifaddrs getipv4sourcefilter getitimer getline getloadavg getlogin getmntent getmsg getnameinfo
  getnetbyaddr getnetbyname getnetent getnetgrent getnetname getopt getopt_long getopt_long_only getpagesize getpass
  getpayload getpayloadf getpayloadl getpeername getpgid getpgrp getpid getpmsg getppid getpriority getprotobyname
  getprotobynumber getprotoent getpt getpublickey getpw getpwent getpwnam getpwuid getrandom getresgid getresuid
  getrlimit getrpcbyname getrpcbynumber getrpcent getrpcport getrusage gets getsecretkey getservbyname getservbyport
  getservent getsgent getsgnam getsid getsockname getsockopt getsourcefilter getspent getspnam getsubopt gettext
  gettid gettimeofday getttyent getttynam getuid getusershell getutent getutid getutline getutmp getutmpx getutxent
  getutxid getutxline getw getwc getwchar getwd getxattr glob glob_pattern_p globfree gmtime gnu_dev_major
  gnu_dev_makedev gnu_dev_minor gnu_get_libc_release gnu_get_libc_version grantpt group_member gsignal gtty
  h_errlist h_nerr hasmntopt hcreate hdestroy herror host2netname hsearch hstrerror htonl htons hypot hypotf hypotl
  iconv iconv_close iconv_open if_freenameindex if_indextoname if_nameindex if_nametoindex ilogb ilogbf ilogbl
  imaxabs imaxdiv in6addr_any in6addr_loopback index init_module initgroups initstate innetgr inotify_add_watch
  inotify_init inotify_init1 inotify_rm_watch insque ioctl ioperm iopl iruserok iruserok_af isalnum isalpha isascii
  isastream isatty isblank iscntrl isctype isdigit isfdtype isgraph isinf isinff isinfl islower isnan isnanf isnanl
  isprint ispunct isspace isupper iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph iswlower iswprint
  iswpunct iswspace iswupper iswxdigit isxdigit j0 j0f j0l j1 j1f j1l jn jnf jnl jrand48 kill killpg klogctl l64a
  labs lchmod lchown lckpwdf lcong48 ldexp ldexpf ldexpl ldiv lfind lgamma lgammaf lgammal lgetxattr link linkat
  lio_listio listen listxattr llabs lldiv llistxattr llogb llogbf llogbl llrint llrintf llrintl llround llroundf
  llroundl llseek loc1 loc2 localeconv localtime lockf locs log log10 log10f log10l log1p log1pf log1pl log2 log2f
  log2l logb logbf logbl logf login login_tty logl logout logwtmp longjmp lrand48 lremovexattr lrint lrintf lrintl
  lround lroundf lroundl lsearch lseek lsetxattr lstat lutimes madvise makecontext mallinfo mallinfo2 malloc
  malloc_info malloc_stats malloc_trim malloc_usable_size mallopt mallwatch matherr mblen mbrlen mbrtoc16 mbrtoc32
  mbrtoc8 mbrtowc mbsinit mbsnrtowcs mbsrtowcs mbstowcs mbtowc mcheck mcheck_check_all mcheck_pedantic mcount
  memalign memccpy memchr memcmp memcpy memfd_create memfrob memmem memmove mempcpy memrchr memset mincore mkdir
  mkdirat mkdtemp mkfifo mkfifoat mknod mknodat mkostemp mkostemps mkstemp mkstemps mktemp mktime mlock mlock2
  mlockall mmap modf modff modfl modify_ldt moncontrol monstartup mount mount_setattr move_mount mprobe mprotect
  mrand48 mremap msgctl msgget msgrcv msgsnd msync mtrace munlock munlockall munmap muntrace name_to_handle_at nan
  nanf nanl nanosleep nearbyint nearbyintf nearbyintl netname2host netname2user newlocale nextafter nextafterf
  nextafterl nextdown nextdownf nextdownl nexttoward nexttowardf nexttowardl nextup nextupf nextupl nfsservctl nftw
  ngettext nice nl_langinfo nrand48 ntohl ntohs ntp_adjtime ntp_gettime ntp_gettimex on_exit open open_by_handle_at
  open_memstream open_tree open_wmemstream openat opendir openlog openpty optarg opterr optind optopt
  parse_printf_format passwd2des pathconf pause pclose perror personality pidfd_getfd pidfd_open pidfd_send_signal
  pipe pipe2 pivot_root pkey_alloc pkey_free pkey_get pkey_mprotect pkey_set poll popen pow pow10 pow10f pow10l powf
  powl ppoll prctl pread preadv preadv2 preadv64v2 printf printf_size printf_size_info prlimit process_madvise
  process_mrelease process_vm_readv process_vm_writev profil program_invocation_name program_invocation_short_name
  pselect psiginfo psignal ptrace ptsname putc putchar putenv putgrent putmsg putpmsg putpwent puts putsgent
  putspent pututline pututxline putw putwc putwchar pvalloc pwrite pwritev pwritev2 pwritev64v2 qecvt qfcvt qgcvt
  qsort query_module quick_exit quotactl raise rand random rawmemchr rcmd rcmd_af re_comp re_compile_fastmap
  re_compile_pattern re_exec re_match re_match_2 re_max_failures re_search re_search_2 re_set_registers
  re_set_syntax re_syntax_options read readahead readdir readlink readlinkat readv realloc reallocarray realpath
  reboot recv recvfrom recvmmsg recvmsg regcomp regerror regexec regfree register_printf_function
  register_printf_modifier register_printf_specifier register_printf_type registerrpc remainder remainderf
  remainderl remap_file_pages remove removexattr remque remquo remquof remquol rename renameat renameat2 revoke
  rewind rewinddir rexec rexec_af rexecoptions rindex rint rintf rintl rmdir round roundeven roundevenf roundevenl
  roundf roundl rpc_createerr rpmatch rresvport rresvport_af rtime ruserok ruserok_af ruserpass sbrk scalb scalbf
  scalbl scalbln scalblnf scalblnl scalbn scalbnf scalbnl scandir scandirat scanf secure_getenv seed48 seekdir
  select semctl semget semop semtimedop send sendfile sendmmsg sendmsg sendto setaliasent setbuf setbuffer
  setcontext setdomainname setegid setenv seteuid setfsent setfsgid setfsuid setgid setgrent setgroups sethostent
  sethostid sethostname setipv4sourcefilter setitimer setjmp setlinebuf setlocale setlogin setlogmask setmntent
  setnetent setnetgrent setns setpayload setpayloadf setpayloadl setpayloadsig setpayloadsigf setpayloadsigl setpgid
  setpgrp setpriority setprotoent setpwent setregid setresgid setresuid setreuid setrlimit setrpcent setservent
  setsgent setsid setsockopt setsourcefilter setspent setstate settimeofday setttyent setuid setusershell setutent
  setutxent setvbuf setxattr sgetsgent sgetspent shm_open shm_unlink shmat shmctl shmdt shmget shutdown sigabbrev_np
  sigaction sigaddset sigaltstack sigandset sigblock sigdelset sigdescr_np sigemptyset sigfillset siggetmask sighold
  sigignore siginterrupt sigisemptyset sigismember siglongjmp signal signalfd signgam significand significandf
  significandl sigorset sigpause sigpending sigprocmask sigqueue sigrelse sigreturn sigset sigsetmask sigstack
  sigsuspend sigtimedwait sigvec sigwait sigwaitinfo sin sincos sincosf sincosl sinf sinh sinhf sinhl sinl sleep
  snprintf sockatmark socket socketpair splice sprintf sprofil sqrt sqrtf sqrtl srand srand48 srandom sscanf ssignal
  sstk stat statfs statvfs statx stderr stdin stdout step stime stpcpy stpncpy strcasecmp strcasestr strcat strchr
  strchrnul strcmp strcoll strcpy strcspn strdup strerror strerrordesc_np strerrorname_np strfmon strfromd strfromf
  strfroml strfry strftime strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strptime strrchr
  strsep strsignal strspn strstr strtod strtof strtoimax strtok strtol strtold strtoll strtoq strtoul strtoull
  strtoumax strtouq strverscmp strxfrm stty svcauthdes_stats svcerr_auth svcerr_decode svcerr_noproc svcerr_noprog
  svcerr_progvers svcerr_systemerr svcerr_weakauth svcfd_create svcraw_create svctcp_create svcudp_bufcreate
  svcudp_create svcudp_enablecache svcunix_create svcunixfd_create swab swapcontext swapoff swapon swprintf swscanf
  symlink symlinkat sync sync_file_range syncfs sys_errlist sys_nerr sys_sigabbrev sys_siglist syscall sysconf
  sysctl sysinfo syslog system sysv_signal tan tanf tanh tanhf tanhl tanl tcdrain tcflow tcflush tcgetattr tcgetpgrp
  tcgetsid tcsendbreak tcsetattr tcsetpgrp tdelete tdestroy tee telldir tempnam textdomain tfind tgamma tgammaf
  tgammal tgkill time timegm timelocal timer_create timer_delete timer_getoverrun timer_gettime timer_settime
  timerfd_create timerfd_gettime timerfd_settime times timespec_get timespec_getres timezone tmpfile tmpnam toascii
  tolower totalorder totalorderf totalorderl totalordermag totalordermagf totalordermagl toupper towctrans towlower
  towupper tr_break trunc truncate truncf truncl tsearch ttyname ttyslot twalk tzname tzset ualarm ufromfp ufromfpf
  ufromfpl ufromfpx ufromfpxf ufromfpxl ulckpwdf ulimit umask umount umount2 uname ungetc ungetwc unlink unlinkat
  unlockpt unsetenv unshare updwtmp updwtmpx uselib uselocale user2netname usleep ustat utime utimensat utimes
  utmpname utmpxname valloc vasprintf vdprintf verr verrx versionsort vfork vfprintf vfscanf vfwprintf vfwscanf
  vhangup vlimit vmsplice vprintf vscanf vsnprintf vsprintf vsscanf vswprintf vswscanf vsyslog vtimes vwarn vwarnx
  vwprintf vwscanf wait wait3 wait4 waitid waitpid warn warnx wcpcpy wcpncpy wcrtomb wcscasecmp wcscat wcschr
  wcschrnul wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime wcslen wcsncasecmp wcsncat wcsncmp wcsncpy wcsnlen
  wcsnrtombs wcspbrk wcsrchr wcsrtombs wcsspn wcsstr wcstod wcstof wcstoimax wcstok wcstol wcstold wcstoll wcstombs
  wcstoq wcstoul wcstoull wcstoumax wcstouq wcswcs wcswidth wcsxfrm wctob wctomb wctrans wctype wcwidth wmemchr
  wmemcmp wmemcpy wmemmove wmempcpy wmemset wordexp wordfree wprintf write writev wscanf xdecrypt xdrmem_create
  xdrrec_create xdrrec_endofrecord xdrrec_eof xdrrec_skiprecord xdrstdio_create xencrypt y0 y0f y0l y1 y1f y1l yn
  ynf ynl`
    .trim()
    .split(/\s+/),
);

export function isLibcSymbol(name: string): boolean {
  return SYMBOLS.has(name);
}
