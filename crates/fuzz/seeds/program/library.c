int scanf(const char *, ...), sprintf(char *, const char *, ...), memcmp(const void *, const void *, unsigned long);
void *malloc(unsigned long), *realloc(void *, unsigned long), *memset(void *, int, unsigned long), free(void *);
int f(int n, double d, char *s) {
    char text[8], sized[n], *p = realloc(malloc(n), 9);
    scanf("%3d %5[a-c]", &n, text);
    sprintf(memset(p, n, 4), "%*.2f %s", 3, d, s);
    free(p);
    return memcmp(text, sized, n) << n;
}
