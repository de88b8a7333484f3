/* Threads, and what they wait with. */
#ifndef ANIM_PLATFORM_THREAD_H
#define ANIM_PLATFORM_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t handle;
} Mutex;

/* For a static mutex; others take mutex_init. */
#define MUTEX_INITIALIZER                                                                                    \
    { PTHREAD_MUTEX_INITIALIZER }

void mutex_init(Mutex *mutex);
void mutex_destroy(Mutex *mutex);
void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

typedef struct {
    pthread_cond_t handle;
} Condition;

/* False without memory. */
bool condition_init(Condition *condition);
void condition_destroy(Condition *condition);
void condition_broadcast(Condition *condition);
/* Both may return early, so callers loop on what they wait for. */
void condition_wait(Condition *condition, Mutex *mutex);
void condition_wait_at_most(Condition *condition, Mutex *mutex, int milliseconds);

typedef struct {
    pthread_t handle;
} Thread;

/* The thread gets 8 MiB of stack, whatever `ulimit -s` says, and leaves signals to the host's own threads. */
bool thread_start(Thread *thread, void *(*work)(void *argument), void *argument);
void thread_join(Thread thread);
Thread thread_current(void);
bool thread_is_current(Thread thread);

#endif
