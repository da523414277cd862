// The test lets one length too many in.
#include <string.h>

int remember(const char *name) {
    char copy[4];
    if (strlen(name) > sizeof copy)
        return -1;
    strcpy(copy, name);
    return copy[0];
}
