#include <stdio.h>

int main(void) {
    int c, words = 1;
    while ((c = getchar()) != EOF && c != '\n') {
        if (c == ' ')
            words++;
    }
    printf("%d\n", words);
    return 0;
}
