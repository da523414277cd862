#define JOIN(a, ...) a ## __VA_OPT__(__VA_ARGS__) #a
#if defined(A) || __has_include(<x.h>) ? 1 / 2 : 'a' << 3
#elifdef B
#pragma once
#endif
#line 7 "b.c"
typedef struct __attribute__((packed)) s { _Alignas(8) int a : 3, : 0; union { char b[2]; long double c; }; int d[]; } T;
enum e : char { X = 1'0, Y };
_Static_assert(sizeof(T) > _Alignof(int), "");
[[noreturn]] void stop(void);
int old(a, b) char *b; { return a ?: *b; }
int f(int n, int m[static n][n], ...) {
    __auto_type p = &(T){ .b = { [0 ... 1] = L'\u00e9' } };
    typeof(*p) q = {};
    for (T *r = p; ; ) switch (n) { case 1 ... 3: goto out; default: __attribute__((fallthrough)); }
out: return _Generic(n, int: ({ 0x1p3f; }), default: u8"a" "\e") + __builtin_offsetof(T, b[1]);
}
