struct item { int key : 4; char name[4]; };
struct item first = {-1, "a"}, *head = &first;

struct item copy(struct item item) { return item; }

void access(void *raw, int i, int grid[][3]) {
    struct item *p = raw;
    p->name[i] += grid[i][i];
    i = i + (i = p->key);
    *p = copy(*p);
    {
        volatile int flag;
        if (flag)
            goto out;
    }
out:;
}
