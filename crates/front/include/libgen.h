/* The parts of a path. */
char *basename(char *);
char *dirname(char *);
