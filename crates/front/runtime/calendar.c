/* Dates, in a time zone that is always UTC. The arithmetic has no branches, so a time from the clock does not fork. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

/* Counting from a March that lies 2.4 billion years back keeps numbers positive and puts leap days last. */
#define SHIFTED_YEARS 2400000000L
#define SHIFTED_DAYS (146097L * 6000000 + 719468)

double difftime(time_t end, time_t start) { return (double)end - (double)start; }

static long days_before(long year, long month) {
    unsigned long months = (year + SHIFTED_YEARS) * 12 + month - 2, years = months / 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (months % 12 * 153 + 2) / 5 - SHIFTED_DAYS;
}

struct tm *gmtime_r(const time_t *time, struct tm *date) {
    /* Beyond these the year does not fit. */
    if ((*time < -67768040609740800L) | (*time > 67768036191676799L)) {
        errno = EOVERFLOW;
        return NULL;
    }
    unsigned long seconds = *time + SHIFTED_DAYS * 86400UL, days = seconds / 86400;
    unsigned long centuries = (4 * days + 3) / 146097;
    unsigned second = seconds % 86400, in_century = (4 * days + 3) % 146097 | 3;
    unsigned since_march = in_century % 1461 / 4, month = (5 * since_march + 2) / 153;
    unsigned long year = 100 * centuries + in_century / 1461;
    unsigned is_leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0)), is_next_year = month >= 10;
    *date = (struct tm){
        .tm_sec = second % 60,
        .tm_min = second / 60 % 60,
        .tm_hour = second / 3600,
        .tm_mday = since_march - (153 * month + 2) / 5 + 1,
        .tm_mon = (month + 2) % 12,
        .tm_year = year + is_next_year - SHIFTED_YEARS - 1900,
        .tm_wday = (days + 3) % 7,
        .tm_yday = (since_march + 59 + is_leap) % (365 + is_leap),
        .tm_zone = "UTC",
    };
    return date;
}

struct tm *gmtime(const time_t *time) {
    static struct tm date;
    return gmtime_r(time, &date);
}

struct tm *localtime_r(const time_t *time, struct tm *date) { return gmtime_r(time, date); }
struct tm *localtime(const time_t *time) { return gmtime(time); }

time_t mktime(struct tm *date) {
    long days = days_before(date->tm_year + 1900L, date->tm_mon) + date->tm_mday - 1;
    time_t time = ((days * 24 + date->tm_hour) * 60 + date->tm_min) * 60 + date->tm_sec;
    return gmtime_r(&time, date) ? time : -1;
}

char *asctime(const struct tm *date) {
    static char text[26];
    sprintf(text, "%.3s %.3s%3d %.2d:%.2d:%.2d %d\n", "SunMonTueWedThuFriSat" + 3 * date->tm_wday,
            "JanFebMarAprMayJunJulAugSepOctNovDec" + 3 * date->tm_mon, date->tm_mday, date->tm_hour,
            date->tm_min, date->tm_sec, date->tm_year + 1900);
    return text;
}

char *ctime(const time_t *time) {
    struct tm *date = gmtime(time);
    return date ? asctime(date) : NULL;
}
