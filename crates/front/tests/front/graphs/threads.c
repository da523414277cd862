#include <pthread.h>
#include <stdatomic.h>

atomic_int count;
_Thread_local int own;
struct pair { int *p; float f; };
_Atomic struct pair both;

int __VERIFIER_atomic_sign(int x) {
    if (x < 0)
        return -1;
    return 1;
}

void *work(void *argument) {
    int seen = count++;
    own = atomic_fetch_sub_explicit(&count, seen, memory_order_relaxed);
    atomic_compare_exchange_weak(&count, &seen, 7);
    return argument;
}

int swap(struct pair *old, struct pair new, int *_Atomic *cursor) {
    atomic_fetch_add(cursor, 2);
    return atomic_compare_exchange_strong(&both, old, new);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    return count - own;
}
