// Stands in for GNU libiconv, where ci/portability builds as if libc had no iconv.
#include <iconv.h>

iconv_t libiconv_open(const char *to, const char *from) {
    return iconv_open(to, from);
}

size_t libiconv(iconv_t converter, char **in, size_t *left, char **out, size_t *room) {
    return iconv(converter, in, left, out, room);
}

int libiconv_close(iconv_t converter) {
    return iconv_close(converter);
}
