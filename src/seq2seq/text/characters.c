#include "seq2seq/text/characters.h"

#include <unicode/ucasemap.h>
#include <unicode/uchar.h>

bool is_unspaced(int32_t code) {
    if (code < 0xe00)
        return false;
    int32_t class = u_getIntPropertyValue(code, UCHAR_LINE_BREAK);
    return class == U_LB_IDEOGRAPHIC || class == U_LB_COMPLEX_CONTEXT || class == U_LB_CONDITIONAL_JAPANESE_STARTER;
}

// Particles and prefixes of a script without case are written onto numbers and foreign names.
static bool is_caseless(int32_t code) {
    return code >= 0x80 && utf8proc_category(code) == UTF8PROC_CATEGORY_LO;
}

bool word_continues(int32_t before, int32_t after) {
    if (!is_word_part(after) || !is_word_part(before))
        return false;
    if ((before | after) < 0x80 || is_combining(after))
        return true;
    if (is_unspaced(before) || is_unspaced(after))
        return false;
    return is_combining(before) || is_caseless(before) == is_caseless(after);
}

size_t word_end(const char *text, size_t at) {
    for (int32_t before = code_at(text + at), after;; before = after) {
        at += step_at(text + at);
        after = code_at(text + at);
        if (!word_continues(before, after))
            return at;
    }
}

size_t word_start(const char *text, size_t at) {
    while (word_continues(code_before(text, at), code_at(text + at)))
        at = step_back(text, at);
    return at;
}

bool is_ideograph(int32_t code) {
    return u_hasBinaryProperty(code, UCHAR_IDEOGRAPHIC);
}

bool is_quote(int32_t code) {
    return code < 0x80 ? code == '"' || code == '\'' : u_hasBinaryProperty(code, UCHAR_QUOTATION_MARK);
}

bool is_opening(int32_t code) {
    return code == 0xbf || code == 0xa1 || utf8proc_category(code) == UTF8PROC_CATEGORY_PS;
}

bool is_closing(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_PE;
}

bool is_stop(int32_t code) {
    if (code < 0x80)
        return code == '.' || code == '!' || code == '?';
    // Unicode 15 lacks the ellipsis, and the stops of Khmer and Tibetan.
    return u_hasBinaryProperty(code, UCHAR_S_TERM) || code == 0x2026 || code == 0x17d4 || code == 0x17d5 ||
           code == 0xf0d || code == 0xf0e;
}

bool is_pause(int32_t code) {
    return is_stop(code) || u_hasBinaryProperty(code, UCHAR_TERMINAL_PUNCTUATION);
}

bool is_emoji(int32_t code) {
    return code >= 0x80 && (u_hasBinaryProperty(code, UCHAR_EXTENDED_PICTOGRAPHIC) ||
                            u_hasBinaryProperty(code, UCHAR_EMOJI_PRESENTATION));
}

const char *typewritten(int32_t code) {
    if (code < 0x80)
        return NULL;
    if (is_space(code))
        return " ";
    if (code == 0x2026)
        return "...";
    if (is_quote(code))
        return code >= 0x2018 && code <= 0x201b ? "'" : "\"";
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_PD)
        return code <= 0x2011 ? "-" : " - ";
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CF ? "" : NULL;
}

typedef int32_t Mapping(const UCaseMap *, char *, int32_t, const char *, int32_t, UErrorCode *);

static Status add_mapped(Mapping *map, TextBuffer *buffer, const char *text, size_t size, Casing casing) {
    static const char *const LOCALES[] = {[CASING_USUAL] = "", [CASING_TURKISH] = "tr", [CASING_GREEK] = "el"};
    size_t room = 3 * size + 1;
    TRY(RESERVE(buffer->text, buffer->capacity, buffer->size + room));
    UErrorCode error = U_ZERO_ERROR;
    UCaseMap *rules = ucasemap_open(LOCALES[casing], 0, &error);
    int32_t written = map(rules, buffer->text + buffer->size, (int32_t)room, text, (int32_t)size, &error);
    ucasemap_close(rules);
    if (U_FAILURE(error))
        return fail(FAULT_SYSTEM, "ICU cannot change the case of a text: %s", u_errorName(error));
    buffer->size += (size_t)written;
    return OK;
}

Status add_upper_case(TextBuffer *buffer, const char *text, size_t size, Casing casing) {
    return add_mapped(ucasemap_utf8ToUpper, buffer, text, size, casing);
}

Status add_lower_case(TextBuffer *buffer, const char *text, size_t size, Casing casing) {
    return add_mapped(ucasemap_utf8ToLower, buffer, text, size, casing);
}
