// A lock from three variables. Swap the
// first two lines of `enter` to break it.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int wants[2], turn;
int inside;

void enter(int me, int other) {
    wants[me] = 1;
    turn = other;
    while (wants[other] && turn == other)
        ;
    inside++;
    assert(inside == 1);
    inside--;
    wants[me] = 0;
}

void *rival(void *unused) {
    enter(1, 0);
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, rival, NULL);
    enter(0, 1);
    pthread_join(thread, NULL);
}
