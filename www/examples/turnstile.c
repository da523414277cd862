// Many histories, few states: joins
// fold the tree into the automaton.
#include <assert.h>

int nondet_int(void); // any value

int main(void) {
    int is_open = 0, credit = 0;
    for (int i = 0; i < 5; i++) {
        int is_coin = nondet_int();
        if (is_coin) {
            is_open = 1;
            credit = 1;
        } else if (is_open) {
            is_open = 0;
            credit--;
        }
        assert(credit >= 0);
    }
}
