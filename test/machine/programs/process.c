/* Control that leaves the usual path: long jumps, signals, and what runs before and after `main`. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf outer, inner;
static sigjmp_buf from_handler;

__attribute__((constructor)) static void plain(void) { puts("constructor"); }
__attribute__((constructor(200))) static void early(void) { puts("constructor 200"); }
__attribute__((destructor(200))) static void late(void) { puts("destructor 200"); }
__attribute__((destructor)) static void closing(void) { puts("destructor"); }
static void second(void) { puts("registered while exiting"); }
static void first(void) { puts("atexit"); atexit(second); }
static void handler(int number) { printf("signal %d\n", number); }

static int descend(int depth)
{
    char scratch[16] = {depth};
    if (depth == 0) longjmp(inner, 0);
    return descend(depth - 1) + scratch[0];
}

static void guarded(int code)
{
    if (setjmp(inner) == 1) longjmp(outer, code);
    descend(50);
}

int main(void)
{
    atexit(first);
    __asm__ volatile("" ::: "memory");
    volatile int rounds = 0;
    switch (setjmp(outer)) {
    case 0: puts("start"); break;
    case 3: printf("done after %d\n", rounds); goto signals;
    default: printf("caught %d\n", rounds);
    }
    guarded(++rounds);
signals:
    if (!sigsetjmp(from_handler, 1)) siglongjmp(from_handler, 1);
    printf("%d\n", signal(SIGUSR1, handler) == SIG_DFL);
    raise(SIGUSR1);
    struct sigaction ignore = {.sa_handler = SIG_IGN}, old;
    sigemptyset(&ignore.sa_mask);
    sigaction(SIGUSR1, &ignore, &old);
    printf("%d %d %d %d\n", old.sa_handler == handler, raise(SIGUSR1), raise(SIGCHLD), signal(SIGKILL, handler) == SIG_ERR);
    return 0;
}
