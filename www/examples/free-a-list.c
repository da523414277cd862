// The loop steps on from a node that
// it has just freed.
#include <stdlib.h>

struct node {
    struct node *next;
};

void build_and_free(int length) {
    struct node *head = NULL, *n;
    for (int i = 0; i < 2; i++) {
        if (i == length)
            break;
        n = malloc(sizeof *n);
        n->next = head;
        head = n;
    }
    for (n = head; n; n = n->next)
        free(n);
}
