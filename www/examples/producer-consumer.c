// A shelf for one loaf. Turn a `while`
// into an `if`, and see what breaks.
#include <assert.h>
#include <pthread.h>

pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t moved = PTHREAD_COND_INITIALIZER;
int shelf; // 0 if it is empty

void *bake(void *unused) {
    for (int loaf = 1; loaf <= 2; loaf++) {
        pthread_mutex_lock(&m);
        while (shelf != 0)
            pthread_cond_wait(&moved, &m);
        shelf = loaf;
        pthread_cond_signal(&moved);
        pthread_mutex_unlock(&m);
    }
    return NULL;
}

int main(void) {
    pthread_t baker;
    pthread_create(&baker, NULL, bake, NULL);
    for (int loaf = 1; loaf <= 2; loaf++) {
        pthread_mutex_lock(&m);
        while (shelf == 0)
            pthread_cond_wait(&moved, &m);
        assert(shelf == loaf);
        shelf = 0;
        pthread_cond_signal(&moved);
        pthread_mutex_unlock(&m);
    }
    pthread_join(baker, NULL);
}
