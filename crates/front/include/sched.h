/* Scheduling. */
#include <pathfold/types.h>
#define SCHED_OTHER 0
#define SCHED_FIFO 1
#define SCHED_RR 2
#define CPU_ZERO(set) ((void)__builtin_memset(set, 0, 128))
#define CPU_SET(cpu, set) ((void)((set)->__words[(cpu) / 64] |= 1UL << (cpu) % 64))
#define CPU_ISSET(cpu, set) ((int)((set)->__words[(cpu) / 64] >> (cpu) % 64 & 1))
typedef struct { unsigned long __words[16]; } cpu_set_t;
struct sched_param { int sched_priority; };
int sched_yield(void);
int sched_get_priority_max(int);
int sched_get_priority_min(int);
int sched_getparam(pid_t, struct sched_param *);
int sched_setparam(pid_t, const struct sched_param *);
int sched_getscheduler(pid_t);
int sched_setscheduler(pid_t, int, const struct sched_param *);
int sched_rr_get_interval(pid_t, struct timespec *);
int sched_getaffinity(pid_t, size_t, cpu_set_t *);
int sched_setaffinity(pid_t, size_t, const cpu_set_t *);
