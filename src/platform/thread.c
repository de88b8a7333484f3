#include "platform/thread.h"

#include <signal.h>
#include <time.h>

#define STACK_BYTES ((size_t)8 << 20)
#define NANOSECONDS 1000000000L

/* On the calendar's clock, setting the time lengthens or shortens one wait. */
#if ANIM_HAVE_CONDATTR_SETCLOCK
#define WAIT_CLOCK CLOCK_MONOTONIC
#else
#define WAIT_CLOCK CLOCK_REALTIME
#endif

void mutex_init(Mutex *mutex) {
    *mutex = (Mutex)MUTEX_INITIALIZER;
}

void mutex_destroy(Mutex *mutex) {
    pthread_mutex_destroy(&mutex->handle);
}

void mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(&mutex->handle);
}

void mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(&mutex->handle);
}

bool condition_init(Condition *condition) {
#if ANIM_HAVE_CONDATTR_SETCLOCK
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0) {
        return false;
    }
    bool ok = pthread_condattr_setclock(&attributes, WAIT_CLOCK) == 0 &&
              pthread_cond_init(&condition->handle, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return ok;
#else
    return pthread_cond_init(&condition->handle, NULL) == 0;
#endif
}

void condition_destroy(Condition *condition) {
    pthread_cond_destroy(&condition->handle);
}

void condition_broadcast(Condition *condition) {
    pthread_cond_broadcast(&condition->handle);
}

void condition_wait(Condition *condition, Mutex *mutex) {
    pthread_cond_wait(&condition->handle, &mutex->handle);
}

void condition_wait_at_most(Condition *condition, Mutex *mutex, int milliseconds) {
    struct timespec until;
    clock_gettime(WAIT_CLOCK, &until);
    until.tv_nsec += milliseconds % 1000 * (NANOSECONDS / 1000);
    until.tv_sec += milliseconds / 1000 + until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&condition->handle, &mutex->handle, &until);
}

bool thread_start(Thread *thread, void *(*work)(void *argument), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* A thread starts with its parent's mask. Blocking a fault would hide it from debuggers and sanitizers.
     */
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(&thread->handle, &attributes, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void thread_join(Thread thread) {
    pthread_join(thread.handle, NULL);
}

Thread thread_current(void) {
    return (Thread){pthread_self()};
}

bool thread_is_current(Thread thread) {
    return pthread_equal(pthread_self(), thread.handle);
}
