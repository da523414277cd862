// Each takes the left stick, and then the
// right. What if all begin at once?
#include <pthread.h>

#define SEATS 3

pthread_mutex_t stick[SEATS];

void *dine(void *seat) {
    long left = (long)seat;
    long right = (left + 1) % SEATS;
    pthread_mutex_lock(&stick[left]);
    pthread_mutex_lock(&stick[right]);
    pthread_mutex_unlock(&stick[right]);
    pthread_mutex_unlock(&stick[left]);
    return NULL;
}

int main(void) {
    pthread_t guest[SEATS];
    for (long i = 0; i < SEATS; i++)
        pthread_mutex_init(&stick[i], NULL);
    for (long i = 0; i < SEATS; i++)
        pthread_create(&guest[i], NULL,
                       dine, (void *)i);
    for (long i = 0; i < SEATS; i++)
        pthread_join(guest[i], NULL);
}
