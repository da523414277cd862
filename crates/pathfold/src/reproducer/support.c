#define PATHFOLD_TEXT(text) #text
#define PATHFOLD_LABEL(prefix, name) __asm__(PATHFOLD_TEXT(prefix) name)
#define PATHFOLD_AS(name) PATHFOLD_LABEL(__USER_LABEL_PREFIX__, #name)
#define PATHFOLD_NEW(pointer, count) (*(void **)&(pointer) = __builtin_calloc(count, sizeof *(pointer)))

const char *__asan_default_options(void) {
    return "handle_abort=1:allocator_may_return_null=1:detect_stack_use_after_return=1:detect_leaks=0:" PATHFOLD_OPTIONS;
}
const char *__lsan_default_options(void) { return "use_stacks=0:use_registers=0"; }

void *pathfold_tmpfile(void) PATHFOLD_AS(tmpfile);
int pathfold_fputc(int, void *) PATHFOLD_AS(fputc);
void pathfold_rewind(void *) PATHFOLD_AS(rewind);
int pathfold_fileno(void *) PATHFOLD_AS(fileno);
int pathfold_setrlimit(int, const void *) PATHFOLD_AS(setrlimit);
int pathfold_dup2(int, int) PATHFOLD_AS(dup2);

// A sanitizer gives a block of no bytes one all the same.
void __asan_poison_memory_region(const volatile void *, unsigned long) __attribute__((weak));
void *pathfold_no_elements(void) {
    void *pathfold_block = __builtin_calloc(1, 8);
    if (__asan_poison_memory_region) __asan_poison_memory_region(pathfold_block, 8);
    return pathfold_block;
}

static void pathfold_stdin(const char *pathfold_bytes, unsigned long pathfold_count) {
    void *pathfold_file = pathfold_tmpfile();
    while (pathfold_count--) pathfold_fputc(*pathfold_bytes++, pathfold_file);
    pathfold_rewind(pathfold_file);
    pathfold_dup2(pathfold_fileno(pathfold_file), 0);
}

