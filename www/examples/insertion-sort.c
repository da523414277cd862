// A proof that any three numbers get
// sorted: one path for each order.
#include <assert.h>
#define N 3

int nondet_int(void); // any value

int main(void) {
    int a[N];
    for (int i = 0; i < N; i++) {
        int next = nondet_int(), j = i;
        while (j > 0 && a[j - 1] > next) {
            a[j] = a[j - 1];
            j--;
        }
        a[j] = next;
    }
    for (int i = 1; i < N; i++)
        assert(a[i - 1] <= a[i]);
}
