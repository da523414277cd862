#include <stdio.h>

int main(void) {
    int hour, minute;
    scanf("%d %d", &hour, &minute);
    int shown = hour;
    if (hour > 12)
        shown = hour - 12;
    if (hour == 0)
        shown = 12;
    printf("%d:%02d ", shown, minute);
    if (hour < 12)
        puts("am");
    else
        puts("pm");
    return 0;
}
