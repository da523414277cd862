/* Semaphores. */
#include <sys/types.h>
#define SEM_FAILED ((sem_t *)0)
typedef struct { long __words[4]; } sem_t;
int sem_init(sem_t *, int, unsigned);
int sem_destroy(sem_t *);
int sem_wait(sem_t *);
int sem_trywait(sem_t *);
int sem_timedwait(sem_t *, const struct timespec *);
int sem_clockwait(sem_t *, int, const struct timespec *);
int sem_post(sem_t *);
int sem_close(sem_t *);
int sem_getvalue(sem_t *, int *);
sem_t *sem_open(const char *, int, ...);
int sem_unlink(const char *);
