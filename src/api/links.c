#include "api/links.h"

#include <string.h>

static const size_t SIZES[] = {
    [SETTING_INT] = sizeof(int),   [SETTING_INT64] = sizeof(int64_t),       [SETTING_REAL] = sizeof(double),
    [SETTING_FLAG] = sizeof(bool), [SETTING_CHOICE] = sizeof(const char *), [SETTING_TEXT] = sizeof(const char *),
};

static void copy(const Links *links, const char *from, char *to, bool exports) {
    for (; links->table; links++)
        for (size_t row = 0; links->table[row].name; row++) {
            size_t inner = links->offset + links->table[row].offset, outer = links->fields[row];
            if (outer)
                memcpy(to + (exports ? outer : inner), from + (exports ? inner : outer), SIZES[links->table[row].kind]);
        }
}

void links_import(const Links *links, const void *options, void *own) {
    copy(links, options, own, false);
}

void links_export(const Links *links, const void *own, void *options) {
    copy(links, own, options, true);
}
