// Steps through UTF-8, and gives text the form of a Line.
#ifndef CLSEQ_IO_TEXT_UNICODE_H
#define CLSEQ_IO_TEXT_UNICODE_H

#include "io/text/lines.h"
#include "io/text/text_buffer.h"

#include <stdint.h>
#include <utf8proc.h>

// Returns the size of the first character of `size` > 0 bytes. A byte that starts none has size 1 and a negative code.
static inline size_t unicode_next(const char *text, size_t size, int32_t *code) {
    *code = (unsigned char)*text;
    if (*code < 0x80)
        return 1;
    utf8proc_ssize_t taken = utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, code);
    return taken > 0 ? (size_t)taken : 1;
}

// A control character that text files do not use.
static inline bool is_binary_byte(char byte) {
    return (unsigned char)byte < ' ' && (byte < '\t' || byte > '\r') && byte != '\x1b';
}

// A soft hyphen, a space of no width or a mark of direction. Joiners are not among them: they are part of spelling.
static inline bool is_invisible(int32_t code) {
    return code == 0xad || code == 0x61c || code == 0x200b || code == 0x200e || code == 0x200f ||
           (code >= 0x202a && code <= 0x202e) || code == 0x2060 || (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

// Replaces the content of `clean`, which must not hold `text`. Invalid UTF-8 is an error, which names no file.
MUST_CHECK Status unicode_clean(const char *text, size_t size, TextOptions options, TextBuffer *clean);
// Appends `text`, with U+FFFD in place of each byte that is not UTF-8.
MUST_CHECK Status unicode_repair(const char *text, size_t size, TextBuffer *repaired);

#endif
