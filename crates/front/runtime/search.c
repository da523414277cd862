/* Sorting and searching. */
#include <string.h>

typedef int (*comparison)(const void *, const void *);

/* A stable merge sort. It compares elements only where they lie in the array, as C17 7.22.5p2 asks. */
static void merge_sort(char *first, size_t count, size_t size, comparison compare, char *spare) {
    if (count < 2)
        return;
    char *middle = first + count / 2 * size, *end = first + count * size;
    merge_sort(first, count / 2, size, compare, spare);
    merge_sort(middle, count - count / 2, size, compare, spare);
    char *left = first, *right = middle, *out = spare;
    for (; left != middle && right != end; out += size) {
        if (compare(left, right) <= 0) {
            memcpy(out, left, size);
            left += size;
        } else {
            memcpy(out, right, size);
            right += size;
        }
    }
    /* What is left of the right half is in its place already. */
    memcpy(out, left, middle - left);
    memcpy(first, spare, (out - spare) + (middle - left));
}

void qsort(void *base, size_t count, size_t size, comparison compare) {
    if (count < 2 || size == 0)
        return;
    char spare[count * size];
    merge_sort(base, count, size, compare, spare);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *element = (char *)base + middle * size;
        int order = compare(key, element);
        if (order < 0)
            high = middle;
        else if (order > 0)
            low = middle + 1;
        else
            return element;
    }
    return NULL;
}
