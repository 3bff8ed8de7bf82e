#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t start;
static pthread_key_t key;
static atomic_flag spin = ATOMIC_FLAG_INIT;
static atomic_long atomic_total;
static _Atomic int increments;
static _Thread_local int own = 5;
static int guarded, spun, synced, finished, initialised;
static sem_t ready;

static void initialise(void) { initialised++; pthread_key_create(&key, free); }

static void *work(void *argument) {
    pthread_barrier_wait(&start);
    pthread_once(&once, initialise);
    pthread_setspecific(key, malloc(4));
    for (int i = 0; i < 200; i++) {
        pthread_mutex_lock(&lock); guarded++; pthread_mutex_unlock(&lock);
        while (atomic_flag_test_and_set(&spin)) {}
        spun++;
        atomic_flag_clear(&spin);
        long seen = atomic_load(&atomic_total);
        while (!atomic_compare_exchange_weak(&atomic_total, &seen, seen + 2)) {}
        __sync_fetch_and_sub(&synced, 1);
        increments++;
        own++;
    }
    pthread_mutex_lock(&lock); finished++; pthread_cond_broadcast(&changed); pthread_mutex_unlock(&lock);
    if (argument) pthread_exit(argument);
    return (void *)(long)own;
}

static int standard(void *argument) { sem_post(&ready); return mtx_trylock(argument) == thrd_busy ? 7 : 0; }

int main(void) {
    pthread_t threads[3];
    pthread_barrier_init(&start, NULL, 3);
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    pthread_mutex_lock(&lock);
    while (finished < 3) pthread_cond_wait(&changed, &lock);
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        printf("%ld ", (long)result);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%d\n", pthread_cond_timedwait(&changed, &lock, &now) == ETIMEDOUT);
    printf("%d %d %ld %d %d %d %d\n", guarded, spun, atomic_total, synced, increments, own, initialised);

    mtx_t recursive;
    thrd_t thread;
    int result;
    sem_init(&ready, 0, 0);
    mtx_init(&recursive, mtx_plain | mtx_recursive);
    mtx_lock(&recursive); mtx_lock(&recursive); mtx_unlock(&recursive);
    thrd_create(&thread, standard, &recursive);
    sem_wait(&ready);
    thrd_join(thread, &result);
    printf("%d\n", result);
    return 0;
}
