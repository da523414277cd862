/* Waiting for file descriptors. */
#include <pathfold/types.h>
#define FD_SETSIZE 1024
#define FD_ZERO(set) ((void)(*(set) = (fd_set){0}))
#define FD_SET(file, set) ((void)((set)->__bits[(file) / 64] |= 1UL << (file) % 64))
#define FD_CLR(file, set) ((void)((set)->__bits[(file) / 64] &= ~(1UL << (file) % 64)))
#define FD_ISSET(file, set) ((int)((set)->__bits[(file) / 64] >> (file) % 64 & 1))
typedef struct { unsigned long __bits[16]; } fd_set;
int select(int, fd_set *, fd_set *, fd_set *, struct timeval *);
