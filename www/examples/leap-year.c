// Two rules for leap years. Where do
// they disagree?
#include <assert.h>

int simple(int year) {
    return year % 4 == 0;
}

int gregorian(int year) {
    if (year % 400 == 0)
        return 1;
    if (year % 100 == 0)
        return 0;
    return year % 4 == 0;
}

void compare(int year) {
    if (year > 1900 && year < 2200)
        assert(simple(year) ==
               gregorian(year));
}
