/* Dates as text, in the "C" locale. The week-based conversions are left out. */
#include <stdio.h>
#include <time.h>

void __pathfold_unsupported_conversion(void);

static const char days[][10] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char months[][10] = {"January", "February", "March",     "April",   "May",      "June",
                                  "July",    "August",   "September", "October", "November", "December"};

/* The format that a conversion stands for, if it is short for several. */
static const char *expansion(char conversion) {
    switch (conversion) {
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T': case 'X': return "%H:%M:%S";
    case 'n': return "\n";
    case 't': return "\t";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    default: return NULL;
    }
}

static size_t convert(char *text, size_t room, char conversion, const struct tm *date) {
    switch (conversion) {
    case 'a': return snprintf(text, room, "%.3s", days[date->tm_wday]);
    case 'A': return snprintf(text, room, "%s", days[date->tm_wday]);
    case 'b': case 'h': return snprintf(text, room, "%.3s", months[date->tm_mon]);
    case 'B': return snprintf(text, room, "%s", months[date->tm_mon]);
    case 'd': return snprintf(text, room, "%02d", date->tm_mday);
    case 'e': return snprintf(text, room, "%2d", date->tm_mday);
    case 'H': return snprintf(text, room, "%02d", date->tm_hour);
    case 'I': return snprintf(text, room, "%02d", (date->tm_hour + 11) % 12 + 1);
    case 'j': return snprintf(text, room, "%03d", date->tm_yday + 1);
    case 'm': return snprintf(text, room, "%02d", date->tm_mon + 1);
    case 'M': return snprintf(text, room, "%02d", date->tm_min);
    case 'p': return snprintf(text, room, "%cM", 'A' + ('P' - 'A') * (date->tm_hour >= 12));
    case 'S': return snprintf(text, room, "%02d", date->tm_sec);
    case 'u': return snprintf(text, room, "%d", (date->tm_wday + 6) % 7 + 1);
    case 'w': return snprintf(text, room, "%d", date->tm_wday);
    case 'y': return snprintf(text, room, "%02d", (date->tm_year + 1900) % 100);
    case 'Y': return snprintf(text, room, "%d", date->tm_year + 1900);
    case '%': return snprintf(text, room, "%%");
    default: __pathfold_unsupported_conversion();
    }
    return room;
}

size_t strftime(char *text, size_t room, const char *format, const struct tm *date) {
    size_t used = 0;
    for (; *format && used < room; format++) {
        if (*format != '%') {
            text[used++] = *format;
        } else if (expansion(*++format)) {
            size_t length = strftime(text + used, room - used, expansion(*format), date);
            used = length ? used + length : room;
        } else {
            used += convert(text + used, room - used, *format, date);
        }
    }
    if (used >= room)
        return 0;
    text[used] = '\0';
    return used;
}
