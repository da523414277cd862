#include <stdio.h>

int main(void) {
    int hour, minute;
    scanf("%d %d", &hour, &minute);
    if (hour > 12)
        printf("%d:%d pm\n", hour - 12, minute);
    else
        printf("%d:%d am\n", hour, minute);
    return 0;
}
