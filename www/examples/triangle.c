// Each leaf of the tree is a test case.
// Share exports them as a table.
typedef unsigned char side;

enum shape { NONE, EQUAL, TWO, UNEVEN };

int classify(side a, side b, side c) {
    if (a + b <= c || a + c <= b ||
        b + c <= a)
        return NONE;
    if (a == b && b == c)
        return EQUAL;
    if (a == b || b == c || a == c)
        return TWO;
    return UNEVEN;
}
