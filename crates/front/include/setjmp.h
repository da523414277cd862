/* Jumps between functions. */
#define sigsetjmp(buffer, saves_mask) setjmp(buffer)
#define siglongjmp longjmp
#define _setjmp setjmp
#define _longjmp longjmp
typedef long jmp_buf[8];
typedef jmp_buf sigjmp_buf;
int setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int);
