/* Single characters between narrow and wide. In the "C" locale each has one byte, and there is no state. */
#include <stdlib.h>
#include <wchar.h>

int mbsinit(const mbstate_t *state) { return 1; }

size_t mbrtowc(wchar_t *wide, const char *narrow, size_t count, mbstate_t *state) {
    if (!narrow)
        return 0;
    if (count == 0)
        return -2;
    if (wide)
        *wide = (unsigned char)*narrow;
    return *narrow != 0;
}

size_t wcrtomb(char *narrow, wchar_t wide, mbstate_t *state) {
    if (narrow && (unsigned)wide > 127)
        return -1;
    if (narrow)
        *narrow = wide;
    return 1;
}

size_t mbrlen(const char *narrow, size_t count, mbstate_t *state) { return mbrtowc(NULL, narrow, count, state); }
int mbtowc(wchar_t *wide, const char *narrow, size_t count) { return narrow && !count ? -1 : mbrtowc(wide, narrow, count, NULL); }
int mblen(const char *narrow, size_t count) { return mbtowc(NULL, narrow, count); }
int wctomb(char *narrow, wchar_t wide) { return narrow ? wcrtomb(narrow, wide, NULL) : 0; }
