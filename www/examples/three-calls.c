// Three tosses make eight paths.
// Each coin is forgotten on return,
// so all eight fold into one.
#include <stdio.h>

int nondet_int(void); // any value

void toss(void) {
    int coin = nondet_int();
    if (coin > 0)
        puts("heads");
    else
        puts("tails");
}

int main(void) {
    toss();
    toss();
    toss();
}
