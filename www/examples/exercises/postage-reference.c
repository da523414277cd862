#include <stdio.h>

int main(void) {
    int grams, express;
    scanf("%d %d", &grams, &express);
    printf("Weight: %d g\n", grams);
    if (grams > 20000) {
        puts("Too heavy");
        return 0;
    }
    int cents = 90;
    if (grams > 50)
        cents = 250 + 120 * ((grams - 1) / 1000);
    if (express)
        cents += 400;
    printf("Price: %d cents\n", cents);
    return 0;
}
