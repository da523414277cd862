// Measure 4 litres with jugs of 3 and
// 5. The witness lists the moves.
#include <assert.h>

int nondet_int(void); // any value

int main(void) {
    int small = 0, big = 0;
    for (int i = 0; i < 6; i++) {
        int move = nondet_int();
        if (move == 1) { // fill
            big = 5;
        } else if (move == 2) { // empty
            small = 0;
        } else { // pour
            while (big > 0 && small < 3)
                big--, small++;
        }
        assert(big != 4);
    }
}
