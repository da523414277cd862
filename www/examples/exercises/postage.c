#include <stdio.h>

/* Prices are in cents. */
enum {
    LETTER = 90,
    PACKET = 250,
    PER_KILO = 120,
    EXPRESS = 400
};

/* Each kilogram that is begun counts. */
int kilos(int grams) {
    return grams / 1000 + 1;
}

int price(int grams, int express) {
    int cents;
    if (grams <= 50)
        cents = LETTER;
    else if (grams <= 1000)
        cents = PACKET;
    else
        cents = PACKET + PER_KILO * kilos(grams - 1000);
    if (express)
        cents += EXPRESS;
    return cents;
}

int main(void) {
    int grams, express;
    scanf("%d %d", &grams, &express);
    printf("Weight: %d g\n", grams);
    if (grams >= 20000) {
        printf("Too heavy\n");
        return 0;
    }
    printf("Price: %d cents\n", price(grams, express));
    return 0;
}
