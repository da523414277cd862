// Two tills sell from one stock. Each
// reads it, and writes back one less.
#include <assert.h>
#include <pthread.h>

int stock = 10;

void *sell(void *unused) {
    int seen = stock;
    stock = seen - 1;
    return NULL;
}

int main(void) {
    pthread_t one, two;
    pthread_create(&one, NULL, sell, NULL);
    pthread_create(&two, NULL, sell, NULL);
    pthread_join(one, NULL);
    pthread_join(two, NULL);
    assert(stock == 8);
}
