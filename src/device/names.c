#include "device/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// Mesa reports "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.7, DRM 3.54, 6.5.0-1-amd64)".
size_t name_lasting_length(const DeviceInfo *info) {
    const char *kernel = strstr(info->reported_name, ", DRM ");
    return kernel ? (size_t)(kernel - info->reported_name) : strlen(info->reported_name);
}

void name_device(DeviceInfo *info, const char *board) {
    const char *reported = info->reported_name;
    size_t length = name_lasting_length(info);
    if (reported[length])
        for (size_t at = 1, end = length; at < end; at++)
            if (strncmp(reported + at, " (", 2) == 0)
                length = at;
    (void)snprintf(info->name, sizeof info->name, "%.*s", (int)(*board ? strlen(board) : length),
                   *board ? board : reported);
}

bool name_contains(const char *name, const char *part) {
    for (size_t length = strlen(part); *name; name++)
        if (strncasecmp(name, part, length) == 0)
            return true;
    return false;
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || (unsigned char)letter > 127;
}

// Passes over spaces, punctuation and trademark signs.
static const char *skip_gap(const char *text) {
    while (*text && !is_in_word(*text))
        text += strncasecmp(text, "(R)", 3) == 0 ? 3 : strncasecmp(text, "(TM)", 4) == 0 ? 4 : 1;
    return text;
}

static const char *skip_word(const char *text) {
    while (is_in_word(*text))
        text++;
    return text;
}

static bool begins_with(const char *text, const char *word) {
    for (; is_in_word(*word); word++, text = skip_gap(text + 1))
        if (strncasecmp(text, word, 1) != 0)
            return false;
    return true;
}

static bool has_word(const char *text, const char *word) {
    for (text = skip_gap(text); *text; text = skip_gap(skip_word(text)))
        if (begins_with(text, word))
            return true;
    return false;
}

bool name_means(const char *wanted, const DeviceInfo *info) {
    static const char *const makers[] = {
        [MAKER_OTHER] = "", [MAKER_NVIDIA] = "NVIDIA", [MAKER_AMD] = "AMD Radeon", [MAKER_INTEL] = "Intel"};
    static const char *const kinds[] = {[DEVICE_GPU] = "GPU", [DEVICE_CPU] = "CPU", [DEVICE_OTHER] = ""};
    if (name_contains(info->reported_name, wanted) || name_contains(info->vendor, wanted))
        return true;
    const char *first = skip_gap(wanted);
    for (const char *word = first; *word; word = skip_gap(skip_word(word)))
        if (!has_word(info->name, word) && !has_word(makers[info->maker], word) && !has_word(kinds[info->kind], word))
            return false;
    return *first != 0;
}
