/* The old names for the ranges of the types. */
#include <float.h>
#include <limits.h>
#define _TYPEBITS(type) (sizeof(type) * CHAR_BIT)
#define BITSPERBYTE CHAR_BIT
#define CHARBITS _TYPEBITS(char)
#define SHORTBITS _TYPEBITS(short)
#define INTBITS _TYPEBITS(int)
#define LONGBITS _TYPEBITS(long)
#define PTRBITS _TYPEBITS(char *)
#define FLOATBITS _TYPEBITS(float)
#define DOUBLEBITS _TYPEBITS(double)
#define MINSHORT SHRT_MIN
#define MAXSHORT SHRT_MAX
#define MININT INT_MIN
#define MAXINT INT_MAX
#define MINLONG LONG_MIN
#define MAXLONG LONG_MAX
#define MINFLOAT FLT_MIN
#define MAXFLOAT FLT_MAX
#define MINDOUBLE DBL_MIN
#define MAXDOUBLE DBL_MAX
#define HIBITS MINSHORT
#define HIBITL MINLONG
#define FMINEXP FLT_MIN_EXP
#define FMAXEXP FLT_MAX_EXP
#define DMINEXP DBL_MIN_EXP
#define DMAXEXP DBL_MAX_EXP
