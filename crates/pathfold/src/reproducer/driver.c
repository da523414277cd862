/* Runs each test in a process of its own, and compares what it does with what is expected. */

enum pathfold_ending { PATHFOLD_RETURNS, PATHFOLD_EXITS, PATHFOLD_ENDS, PATHFOLD_ABORTS, PATHFOLD_UNCHECKED };

struct pathfold_case {
    void (*pathfold_run)(void);
    enum pathfold_ending pathfold_ending;
    int pathfold_status;
    const char *pathfold_output;
    long pathfold_length;
    const char *pathfold_remark;
};

int pathfold_fork(void) PATHFOLD_AS(fork);
int pathfold_waitpid(int, int *, int) PATHFOLD_AS(waitpid);
unsigned pathfold_alarm(unsigned) PATHFOLD_AS(alarm);
int pathfold_dprintf(int, const char *, ...) PATHFOLD_AS(dprintf);
int pathfold_fgetc(void *) PATHFOLD_AS(fgetc);
int pathfold_fclose(void *) PATHFOLD_AS(fclose);
int pathfold_atoi(const char *) PATHFOLD_AS(atoi);
char *pathfold_mkdtemp(char *) PATHFOLD_AS(mkdtemp);
int pathfold_chdir(const char *) PATHFOLD_AS(chdir);
int pathfold_remove(const char *) PATHFOLD_AS(remove);
int pathfold_nftw(const char *, int (*)(const char *), int, int) PATHFOLD_AS(nftw);

int pathfold_test;
/* A test writes its complaints here, and then a 0 if the function has returned. */
static int pathfold_complaints;

__attribute__((unused)) static void pathfold_integer(const char *name, __int128 got, __int128 expected) {
    if (got != expected)
        pathfold_dprintf(pathfold_complaints, "    %s is %s%lu, not %s%lu\n", name, got < 0 ? "-" : "",
                         (unsigned long)(got < 0 ? -got : got), expected < 0 ? "-" : "",
                         (unsigned long)(expected < 0 ? -expected : expected));
}

/* The last digits of `sin` or `pow` depend on the C library. */
__attribute__((unused)) static void pathfold_real(const char *name, double got, double expected, double slack) {
    if (got != expected && (got == got || expected == expected) &&
        !(__builtin_isfinite(expected) && __builtin_fabs(got - expected) <= slack * __builtin_fabs(expected)))
        pathfold_dprintf(pathfold_complaints, "    %s is %.17g, not %.17g\n", name, got, expected);
}

__attribute__((unused)) static void pathfold_pointer(const char *name, int is_right, const char *expected) {
    if (!is_right) pathfold_dprintf(pathfold_complaints, "    %s should be %s\n", name, expected);
}

static void pathfold_quote(const char *label, const char *bytes, long length) {
    pathfold_dprintf(1, "    %s \"", label);
    for (long at = 0; at < length && at < 200; at++) {
        unsigned char byte = bytes[at];
        pathfold_dprintf(1, byte == '\n' ? "\\n" : byte >= ' ' && byte <= '~' ? "%c" : "\\%03o", byte);
    }
    pathfold_dprintf(1, "\"%s\n", length > 200 ? "..." : "");
}

/* Reads and closes a file. */
static long pathfold_contents(void *file, char *bytes, long most) {
    long length = 0;
    pathfold_rewind(file);
    for (int byte; length < most && (byte = pathfold_fgetc(file)) >= 0;) bytes[length++] = byte;
    pathfold_fclose(file);
    return length;
}

/* Gives whether it has passed. */
static int pathfold_try(const struct pathfold_case *test) {
    enum pathfold_ending ending = test->pathfold_ending;
    void *output = pathfold_tmpfile(), *complaints = pathfold_tmpfile();
    /* A test may make up a file's name, so it runs in an empty directory. */
    char directory[] = "/tmp/pathfold-XXXXXX";
    int child = output && complaints && pathfold_mkdtemp(directory) ? pathfold_fork() : -1, how = 0;
    if (child < 0) {
        pathfold_dprintf(2, "cannot start test %d\n", pathfold_test);
        __builtin_exit(2);
    } else if (child == 0) {
        if (pathfold_chdir(directory)) __builtin_abort();
        pathfold_complaints = pathfold_fileno(complaints);
        pathfold_dup2(pathfold_fileno(output), 1);
        /* No file of more than 256 MiB, no core dump, and no endless run. */
        pathfold_setrlimit(1, (unsigned long[]){1 << 28, 1 << 28});
        pathfold_setrlimit(4, (unsigned long[]){0, 0});
        pathfold_alarm(ending == PATHFOLD_UNCHECKED ? 1 : 10);
        test->pathfold_run();
        pathfold_dprintf(pathfold_complaints, "%c", 0);
        __builtin_exit(0);
    }
    pathfold_waitpid(child, &how, 0);
    /* Depth first, and past no link. */
    pathfold_nftw(directory, pathfold_remove, 16, 8 | 1);

    int signal = how & 127, status = how >> 8 & 255;
    long most = test->pathfold_length + 201;
    char *printed = __builtin_malloc(most), said[4096], ended[64];
    long length = pathfold_contents(output, printed, most), said_length = pathfold_contents(complaints, said, 4095);
    int has_returned = said_length > 0 && !said[said_length - 1];
    said[said_length] = 0;
    if (signal) __builtin_sprintf(ended, signal == 14 ? "does not end in time" : "is ended by signal %d", signal);
    else __builtin_sprintf(ended, has_returned ? "returns" : "exits with status %d", status);

    int ends_right = ending == PATHFOLD_RETURNS ? has_returned
                     : ending == PATHFOLD_ABORTS ? signal == 6
                                                 : !signal && !has_returned &&
                                                       (ending == PATHFOLD_ENDS || status == test->pathfold_status);
    /* `abort` loses what is still in a buffer. */
    int prints_right = (length == test->pathfold_length || (ending == PATHFOLD_ABORTS && length < test->pathfold_length)) &&
                       !__builtin_memcmp(printed, test->pathfold_output, length);
    int has_passed = ends_right && prints_right && !*said;
    if (ending == PATHFOLD_UNCHECKED) {
        pathfold_dprintf(1, "test %d: not checked: %s (here it %s)\n", pathfold_test, test->pathfold_remark, ended);
    } else {
        pathfold_dprintf(1, "test %d: %s\n%s", pathfold_test, has_passed ? "ok" : "FAILED", said);
        if (!ends_right && ending == PATHFOLD_EXITS)
            pathfold_dprintf(1, "    it %s, but should exit with status %d\n", ended, test->pathfold_status);
        else if (!ends_right) pathfold_dprintf(1, "    it %s, but should %s\n", ended, ending == PATHFOLD_ABORTS ? "abort" : "return");
        if (!prints_right) {
            pathfold_quote("it prints       ", printed, length);
            pathfold_quote("but should print", test->pathfold_output, test->pathfold_length);
        }
    }
    __builtin_free(printed);
    return has_passed;
}

static int pathfold_try_all(const struct pathfold_case *tests, int count, int argc, char **argv) {
    int passed = 0, failed = 0, unchecked = 0;
    for (int index = 1; index <= (argc > 1 ? argc - 1 : count); index++) {
        pathfold_test = argc > 1 ? pathfold_atoi(argv[index]) : index;
        if (pathfold_test < 1 || pathfold_test > count) {
            pathfold_dprintf(2, "there is no test %s\n", argv[index]);
            return 2;
        }
        int has_passed = pathfold_try(&tests[pathfold_test - 1]);
        ++*(tests[pathfold_test - 1].pathfold_ending == PATHFOLD_UNCHECKED ? &unchecked : has_passed ? &passed : &failed);
    }
    pathfold_dprintf(1, unchecked ? "%d passed, %d not checked" : "%d passed", passed, unchecked);
    pathfold_dprintf(1, failed ? ", %d FAILED\n" : "\n", failed);
    return failed > 0;
}

