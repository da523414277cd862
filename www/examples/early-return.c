// One way out forgets the buffer, and
// none asks whether there is one.
#include <stdlib.h>

int nondet_int(void); // any value

int main(void) {
    int first = nondet_int();
    int second = nondet_int();
    char *buffer = malloc(2);
    buffer[0] = first & 15;
    if (second < 0)
        return -1;
    buffer[1] = second & 15;
    int sum = buffer[0] + buffer[1];
    free(buffer);
    return sum;
}
