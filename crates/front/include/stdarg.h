/* Variable arguments. */
#define va_start(...) __builtin_va_start(__VA_ARGS__)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)
typedef __builtin_va_list va_list;
typedef __builtin_va_list __gnuc_va_list;
