// What Unicode says of a character, in any script. Text is valid UTF-8 that ends in NUL.
#ifndef CLSEQ_SEQ2SEQ_TEXT_CHARACTERS_H
#define CLSEQ_SEQ2SEQ_TEXT_CHARACTERS_H

#include "io/text/unicode.h"

// A run of bytes in a text.
typedef struct {
    size_t start, end;
} Range;

static inline size_t range_size(Range range) {
    return range.end - range.start;
}

static inline int32_t code_at(const char *text) {
    int32_t code;
    (void)unicode_next(text, 4, &code); // it reads no byte past the character
    return code;
}

// The size of the first character.
static inline size_t step_at(const char *text) {
    unsigned char lead = (unsigned char)*text;
    return lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

// Where the character before `at` > 0 begins.
static inline size_t step_back(const char *text, size_t at) {
    while (--at > 0 && (text[at] & 0xC0) == 0x80)
        ;
    return at;
}

// 0 at the start of the text.
static inline int32_t code_before(const char *text, size_t at) {
    return at ? code_at(text + step_back(text, at)) : 0;
}

static inline bool is_among(int32_t code, const char *ascii) {
    return code > 0 && code < 0x80 && strchr(ascii, code);
}

static inline bool in_categories(int32_t code, utf8proc_category_t first, utf8proc_category_t last) {
    utf8proc_category_t category = utf8proc_category(code);
    return category >= first && category <= last;
}

static inline bool is_ascii_letter(char c) {
    return (unsigned char)((c | ' ') - 'a') <= 'z' - 'a';
}

static inline bool is_upper(int32_t code) {
    if (code < 0x80)
        return code >= 'A' && code <= 'Z';
    return utf8proc_category(code) == UTF8PROC_CATEGORY_LU || utf8proc_category(code) == UTF8PROC_CATEGORY_LT;
}

static inline bool is_lower(int32_t code) {
    return code < 0x80 ? code >= 'a' && code <= 'z' : utf8proc_category(code) == UTF8PROC_CATEGORY_LL;
}

static inline bool is_cased(int32_t code) {
    return is_lower(code) || is_upper(code);
}

static inline bool is_letter(int32_t code) {
    return code < 0x80 ? is_cased(code) : in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

static inline bool is_digit(int32_t code) {
    return code < 0x80 ? code >= '0' && code <= '9' : utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}

// An accent, a vowel sign or a joiner.
static inline bool is_combining(int32_t code) {
    return code >= 0x300 &&
           (in_categories(code, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME) || code == 0x200c || code == 0x200d);
}

static inline bool is_word_part(int32_t code) {
    return is_letter(code) || is_digit(code) || is_combining(code);
}

static inline bool is_space(int32_t code) {
    return code < 0x80 ? code == ' ' || code == '\t' : utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

// Of a script that puts no spaces between words, such as Chinese or Thai.
bool is_unspaced(int32_t code);
bool is_ideograph(int32_t code);
// True if the two are of one word. Each letter of an unspaced script is a word.
bool word_continues(int32_t before, int32_t after);
// The end of the word that begins at `at`.
size_t word_end(const char *text, size_t at);
// The start of the word that holds the character at `at`.
size_t word_start(const char *text, size_t at);

bool is_quote(int32_t code);
bool is_opening(int32_t code); // a bracket, ¿ or ¡
bool is_closing(int32_t code); // a bracket
// It ends a clause or a sentence.
bool is_pause(int32_t code);
// It ends a sentence, or may.
bool is_stop(int32_t code);
bool is_emoji(int32_t code);
// What a typewriter has for a quotation mark, dash, ellipsis, odd space or invisible character. NULL for any other.
const char *typewritten(int32_t code);

typedef enum {
    CASING_USUAL,
    CASING_TURKISH, // i becomes İ, and ı becomes I
    CASING_GREEK,   // capitals lose their accents; other scripts are as usual
} Casing;

// Each appends the text in that case.
MUST_CHECK Status add_upper_case(TextBuffer *buffer, const char *text, size_t size, Casing casing);
MUST_CHECK Status add_lower_case(TextBuffer *buffer, const char *text, size_t size, Casing casing);

#endif
