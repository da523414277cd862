/* The types of POSIX. */
#include <pathfold/types.h>
#include <pathfold/integers.h>
typedef unsigned long dev_t;
typedef unsigned long ino_t;
typedef unsigned long nlink_t;
typedef unsigned long u_long;
typedef unsigned long ulong;
typedef unsigned long u_int64_t;
typedef long blksize_t;
typedef long blkcnt_t;
typedef long suseconds_t;
typedef unsigned id_t;
typedef unsigned useconds_t;
typedef unsigned u_int;
typedef unsigned uint;
typedef unsigned u_int32_t;
typedef unsigned short u_short;
typedef unsigned short ushort;
typedef unsigned short u_int16_t;
typedef unsigned char u_char;
typedef unsigned char u_int8_t;
typedef int key_t;
typedef long quad_t;
typedef long loff_t;
typedef long register_t;
typedef unsigned long u_quad_t;
typedef int daddr_t;
typedef char *caddr_t;
