#include "seq2seq/metrics/units.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

// Unicode's White_Space, and the four ASCII separators that sacreBLEU splits at too.
static bool is_space(int32_t code) {
    if (code < 0x80)
        return (code >= '\t' && code <= '\r') || (code >= 0x1c && code <= ' ');
    return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 ||
           code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}

// The bytes in the first character. A byte that is not UTF-8 is a character of its own.
static size_t read_character(const char *text, bool *space) {
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
    *space = size > 0 && is_space(code);
    return size > 0 ? (size_t)size : 1;
}

static Status cut(Units *units, const char *line, bool words) {
    size_t length = strlen(line);
    TRY(RESERVE(units->bytes, units->bytes_capacity, length + 1));
    TRY(RESERVE(units->starts, units->starts_capacity, length + 1));
    size_t used = 0;
    bool inside_word = false;
    units->count = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        bool space = false;
        size = read_character(line + at, &space);
        if (!space) {
            if (!inside_word)
                units->starts[units->count++] = used;
            memcpy(units->bytes + used, line + at, size);
            used += size;
        }
        if (inside_word && space)
            units->bytes[used++] = ' ';
        inside_word = words && !space;
    }
    if (inside_word)
        units->bytes[used++] = ' ';
    units->starts[units->count] = used;
    return OK;
}

// In place: `to` is no longer than `from`.
static void replace_all(char *text, const char *from, const char *to) {
    size_t from_size = strlen(from);
    char *out = text;
    while (*text) {
        if (*text != *from || strncmp(text, from, from_size) != 0) {
            *out++ = *text++;
            continue;
        }
        for (const char *next = to; *next; next++)
            *out++ = *next;
        text += from_size;
    }
    *out = '\0';
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_point_or_comma(char byte) {
    return byte == '.' || byte == ',';
}

// A rule looks at two bytes, and picks the one that becomes a token of its own.
typedef enum { PICK_NEITHER, PICK_FIRST, PICK_SECOND } Pick;
typedef Pick (*Rule)(char first, char second);

static Pick point_after_non_digit(char first, char second) {
    return !is_digit(first) && is_point_or_comma(second) ? PICK_SECOND : PICK_NEITHER;
}

static Pick point_before_non_digit(char first, char second) {
    return is_point_or_comma(first) && !is_digit(second) ? PICK_FIRST : PICK_NEITHER;
}

static Pick dash_after_digit(char first, char second) {
    return is_digit(first) && second == '-' ? PICK_SECOND : PICK_NEITHER;
}

static char *put(char *out, char byte, bool alone) {
    if (alone)
        *out++ = ' ';
    *out++ = byte;
    if (alone)
        *out++ = ' ';
    return out;
}

// A pair that matches is used up, so "a..5" ends in the token ".5": published scores depend on this.
static void apply_rule(Rule rule, const char *text, char *out) {
    while (*text) {
        Pick pick = text[1] ? rule(text[0], text[1]) : PICK_NEITHER;
        out = put(out, *text++, pick == PICK_FIRST);
        if (pick != PICK_NEITHER)
            out = put(out, *text++, pick == PICK_SECOND);
    }
    *out = '\0';
}

// Sets apart all ASCII punctuation but ' , - and ., and puts a space at each end for the rules to see.
static void separate_symbols(const char *text, char *out) {
    *out++ = ' ';
    for (; *text; text++)
        out = put(out, *text, strchr("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~", *text) != NULL);
    *out++ = ' ';
    *out = '\0';
}

// The order of the steps is part of the definition: "&amp;lt;" becomes "<".
static Status cut_13a(Units *units, const char *line) {
    static const char *const markup[][2] = {
        {"<skipped>", ""}, {"&quot;", "\""}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}};
    size_t length = strlen(line);
    size_t room = 5 * length + 3; // a point or comma can gain four spaces, any other byte two
    char *first = NULL;
    TRY(ALLOCATE(first, 2 * room));
    char *second = first + room;
    memcpy(first, line, length + 1);
    for (size_t i = 0; i < COUNT_OF(markup); i++)
        replace_all(first, markup[i][0], markup[i][1]);
    separate_symbols(first, second);
    apply_rule(point_after_non_digit, second, first);
    apply_rule(point_before_non_digit, first, second);
    apply_rule(dash_after_digit, second, first);
    Status status = cut(units, first, true);
    free(first);
    return status;
}

Status units_split(Units *units, const char *line, BleuTokenize tokenize) {
    if (tokenize == BLEU_TOKENIZE_13A)
        return cut_13a(units, line);
    return cut(units, line, tokenize == BLEU_TOKENIZE_NONE);
}

void units_release(Units *units) {
    free(units->bytes);
    free(units->starts);
    *units = (Units){0};
}
