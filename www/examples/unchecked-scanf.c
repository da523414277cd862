// Not every input is a number.
#include <stdio.h>

int main(void) {
    int age;
    scanf("%d", &age);
    if (age >= 18)
        puts("Come in.");
    else
        puts("Come back later.");
}
