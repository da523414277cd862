/* Short options as POSIX has them: they end at the first operand. Errors are returned, and not printed. */
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt;

/* How far into argv[optind] the next option is, or 0 before its first. */
static int position;

int getopt(int argc, char *const *argv, const char *options) {
    if (optind >= argc)
        return -1;
    char *word = argv[optind];
    if (position == 0) {
        if (word[0] != '-' || word[1] == '\0')
            return -1;
        if (word[1] == '-' && word[2] == '\0')
            return optind++, -1;
        position = 1;
    }
    optopt = word[position++];
    char *rest = word + position, *known = optopt == ':' ? NULL : strchr(options, optopt);
    int takes_argument = known && known[1] == ':';
    if (takes_argument || *rest == '\0')
        optind++, position = 0;
    if (!known)
        return '?';
    if (takes_argument && *rest == '\0' && optind == argc)
        return options[0] == ':' ? ':' : '?';
    if (takes_argument)
        optarg = *rest != '\0' ? rest : argv[optind++];
    return optopt;
}
