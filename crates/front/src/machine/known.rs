//! Which of the functions and variables in the machine's headers the analyses may take for the C library's.
//!
//! They take whatever a library's file declares to be tame, unless its row in the table or a function among its
//! parameters says otherwise. That is false of `event_free`, and of `ioctl` too.

use pathfold_ir::{Span, plain_name};

use crate::files::Files;
use crate::library;
use crate::tree::{Function, Tree};

/// Besides those of the built-in headers. Each writes at most the objects that its arguments point to, keeps and
/// frees none of them, and runs none of the program's code.
const TAME: &str = "\
    __assert_perror_fail __ctype_b_loc __ctype_get_mb_cur_max __ctype_tolower_loc __ctype_toupper_loc __fpending \
    __fpurge __freading __fsetlocking __fwriting __h_errno_location __libc_current_sigrtmax __libc_current_sigrtmin \
    __sched_cpucount __xpg_basename __sigsetjmp _longjmp _setjmp siglongjmp \
    err errx verr verrx warn warnx vwarn vwarnx error error_at_line syslog vsyslog closelog setlogmask psignal \
    gettext dgettext dcgettext ngettext dngettext dcngettext textdomain bindtextdomain bind_textdomain_codeset \
    nl_langinfo wcwidth wcswidth mbsnrtowcs wcsnrtombs wmempcpy mbrtoc32 c32rtomb rpmatch \
    memmem rawmemchr strverscmp strerror_r strsignal hstrerror strptime fnmatch regcomp regexec regerror \
    flockfile funlockfile ftrylockfile \
    asctime_r ctime_r timegm tzset clock_getres clock_settime settimeofday getitimer setitimer \
    openat faccessat euidaccess eaccess fstatat statx mkdirat mknod mknodat mkfifoat unlinkat renameat renameat2 \
    linkat symlinkat readlinkat fchmodat fchownat lchmod lchown fchdir chroot truncate utimes futimes lutimes \
    futimens futimesat utimensat mkostemp mkstemps mkdtemp mktemp statfs fstatfs statvfs fstatvfs \
    pathconf fpathconf confstr \
    fdopendir dirfd rewinddir seekdir telldir flock lockf sync syncfs fdatasync fallocate posix_fallocate \
    posix_fadvise sendfile splice copy_file_range dup3 pipe2 getdtablesize writev pwritev poll ppoll pselect \
    epoll_create epoll_create1 eventfd inotify_init inotify_add_watch inotify_rm_watch \
    getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr msync \
    mlock munlock mlockall munlockall \
    accept4 socketpair sendmsg getnameinfo gethostbyaddr getservbyname getservbyport getprotobyname \
    if_nametoindex if_indextoname inet_network getservent setservent endservent \
    getegid setgid seteuid setegid setreuid setregid setresuid setresgid getgroups setgroups initgroups getgrouplist \
    getpwnam getpwuid getpwent setpwent endpwent getpwnam_r getpwuid_r getgrnam getgrgid getgrent setgrent endgrent \
    getgrnam_r getgrgid_r getlogin secure_getenv uname gethostid getloadavg getrandom getentropy \
    arc4random arc4random_buf arc4random_uniform \
    getpgrp getpgid setpgid getsid setsid gettid killpg nice getpriority setpriority getrlimit setrlimit getrusage \
    wait3 wait4 waitid daemon execle execvpe fexecve \
    sigdelset sigismember sigpending siginterrupt \
    tcgetattr tcsetattr tcdrain tcflow tcflush tcgetpgrp tcsetpgrp cfgetispeed cfgetospeed cfsetispeed cfsetospeed \
    cfmakeraw ttyname ttyname_r ctermid gnu_dev_major gnu_dev_minor gnu_dev_makedev";

/// Whether it has the name and the type of glibc's `error` or `error_at_line`. Programs often declare them themselves.
pub(crate) fn is_error(function: &Function) -> bool {
    let count = match function.name {
        "error" => 3,
        "error_at_line" => 5,
        _ => return false,
    };
    let signature = function.ty.signature().filter(|it| it.is_variadic && it.parameters.len() == count);
    !function.is_static
        && signature
            .is_some_and(|it| it.result.is_void() && it.parameters[..2].iter().all(|it| it.is_integer()))
}

/// Places the rest in the program's own first file, so that it counts as code and data that are not known. Gives the
/// C library's functions their standard names.
pub(crate) fn disown_unknown(tree: &mut Tree, files: &Files) {
    let prelude =
        files.sources.iter().find(|(_, it)| it.built_in).map(|(file, _)| Span { file, start: 0, end: 0 });
    let undefined = tree.functions.values_mut().filter(|it| it.is_referenced && it.definition.is_none());
    for function in undefined {
        if !files.is_system(function.span.file) {
            function.span = prelude.filter(|_| is_error(function)).unwrap_or(function.span);
            continue;
        }
        let name = standard_name(function.name);
        if TAME.split(' ').any(|it| it == name) || library::mentions(name) {
            function.name = name;
        } else {
            function.span = Span::default();
        }
    }
    for global in tree.globals.values_mut().filter(|it| it.initial.is_none() && files.is_system(it.span.file))
    {
        if global.name.and_then(library::home_of).is_none() {
            global.span = Span::default();
        }
    }
}

/// Only glibc's own variants count: another library's `read64` is no `read`.
fn standard_name(name: &str) -> &str {
    const LARGE_FILES: &str = "creat fcntl fgetpos fopen freopen fseeko fsetpos fstat fstatat ftello ftruncate \
        getrlimit lseek lstat mkstemp mmap open openat pread pwrite readdir setrlimit stat statfs statvfs tmpfile";
    let for_large_files = name.strip_suffix("64").filter(|&name| LARGE_FILES.split(' ').any(|it| it == name));
    let is_for_streams =
        |plain: &&str| *plain != name && matches!(library::home_of(plain), Some("stdio.h" | "wchar.h"));
    for_large_files.or(Some(plain_name(name)).filter(is_for_streams)).unwrap_or(name)
}
