/* The time of day. */
#include <sys/select.h>
#include <sys/types.h>
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(struct timeval *, void *);
