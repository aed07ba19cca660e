#include "report/markup.h"

#include "base/file.h"
#include "base/text.h"
#include "io/text/unicode.h"

#include <locale.h>

enum {
    CONTROL_PICTURES = 0x2400,
    DELETE_PICTURE = 0x2421,
    REPLACEMENT = 0xfffd,
    CODES_PER_COLUMN = 4, // bounds a heap of accents, which has no width
};

static void add_bytes(Markup *markup, const char *bytes, size_t size) {
    Status status = text_buffer_add(&markup->buffer, bytes, size);
    markup->failed |= status != OK;
    status_free(status);
}

// The program that embeds the library may have chosen decimal commas.
static char *format_plainly(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static char *format_plainly(const char *format, va_list arguments) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t before = uselocale(plain);
    char *text = text_vformat(format, arguments);
    uselocale(before);
    freelocale(plain);
    return text;
}

void markup_add(Markup *markup, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_plainly(format, arguments);
    va_end(arguments);
    if (text)
        add_bytes(markup, text, strlen(text));
    markup->failed |= !text;
    free(text);
}

// What stands for a character that XML forbids or that nobody could see.
static int32_t visible(int32_t code) {
    if (code >= 0 && code < ' ')
        return CONTROL_PICTURES + code;
    if (code == 0x7f)
        return DELETE_PICTURE;
    return code < 0 || (code >= 0x80 && code < 0xa0) || (code & 0xfffe) == 0xfffe ? REPLACEMENT : code;
}

// The bytes at the start of the text that fit, and their width.
static size_t fitting_size(const char *text, int most, int *columns) {
    size_t at = 0, size = strlen(text);
    *columns = 0;
    for (int codes = 0; at < size && codes < CODES_PER_COLUMN * most; codes++) {
        int32_t code;
        size_t step = unicode_next(text + at, size - at, &code);
        int width = utf8proc_charwidth(visible(code));
        if (*columns + width > most)
            break;
        *columns += width;
        at += step;
    }
    return at;
}

void markup_text(Markup *markup, const char *text, int most) {
    int columns;
    size_t size = fitting_size(text, most, &columns);
    for (size_t at = 0; at < size;) {
        int32_t code;
        utf8proc_uint8_t bytes[4];
        at += unicode_next(text + at, size - at, &code);
        if (code > 0 && code < 0x80 && strchr("<>&\"'", code))
            markup_add(markup, "&#%d;", code);
        else
            add_bytes(markup, (const char *)bytes, (size_t)utf8proc_encode_char(visible(code), bytes));
    }
    if (text[size])
        markup_add(markup, "…");
}

int markup_columns(const char *text, int most) {
    int columns;
    bool cut = text[fitting_size(text, most, &columns)] != '\0';
    return columns + (cut ? 2 : 0);
}

void markup_count(Markup *markup, long long count) {
    if (count < 1000) {
        markup_add(markup, "%lld", count);
        return;
    }
    markup_count(markup, count / 1000);
    markup_add(markup, ",%03lld", count % 1000);
}

Status markup_save(Markup *markup, const char *path) {
    Bytes content = {markup->buffer.text, markup->buffer.size};
    Status status = markup->failed ? fail_memory() : file_replace_unsynced(path, &content, 1);
    free(markup->buffer.text);
    *markup = (Markup){0};
    return status;
}
