// 256 paths, 9 paths or one: compare
// the ways to merge.
#include <assert.h>
#include <klee/klee.h>

int main(void) {
    char word[8];
    klee_make_symbolic(word, 8, "word");
    int count = 0;
    for (int i = 0; i < 8; i++)
        if (word[i] == 'e')
            count++;
    assert(count != 5);
}
