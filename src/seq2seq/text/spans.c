// Scans a line for spans, and reads numbers, addresses, identifiers and emoji.
#include "seq2seq/text/spans.h"

#include <strings.h>

enum { LONGEST_QUOTED_CODE = 256, LONGEST_UNIT = 8, LONGEST_LOOSE_UNIT = 3, LONGEST_COUNTRY = 2 }; // in bytes

Status spans_add(Spans *spans, Span span) {
    TRY(RESERVE(spans->items, spans->capacity, spans->count + 1));
    spans->items[spans->count++] = span;
    return OK;
}

static bool is_currency(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_SC;
}

// −, –, ±, ≈, ≤, ≥ and №.
static bool is_sign(int32_t code) {
    return is_among(code, "-+~#<>") || code == 0x2212 || code == 0x2013 || code == 0xb1 || code == 0x2248 ||
           code == 0x2264 || code == 0x2265 || code == 0x2116;
}

// °, ‰, ℃, ℉, the Arabic and the wide percent sign, and such as ², ½ and ㎡.
static bool is_unit_sign(int32_t code) {
    return code == '%' || is_currency(code) || code == 0xb0 || code == 0x2030 || code == 0x2103 || code == 0x2109 ||
           code == 0x66a || code == 0xff05 || (code >= 0x3380 && code <= 0x33df) ||
           utf8proc_category(code) == UTF8PROC_CATEGORY_NO;
}

// Of cased letters and digits, in which addresses, identifiers and units are written.
static bool is_code_part(int32_t code) {
    return is_cased(code) || is_digit(code) || (code >= 0x300 && code < 0x370);
}

static size_t skip_code_parts(const char *line, size_t at, const char *others) {
    while (is_code_part(code_at(line + at)) || is_among(line[at], others))
        at += step_at(line + at);
    return at;
}

// A space parts only groups of three digits.
static bool parts_digits(const char *text) {
    int32_t code = code_at(text);
    const char *next = text + step_at(text);
    if (is_space(code))
        return strspn(next, "0123456789") == 3 && code != ' ' && code != '\t';
    return (is_among(code, ".,:/-'^*") || code == 0x2013 || code == 0xd7 || code == 0x66b || code == 0x66c) &&
           is_digit(code_at(next));
}

// Of mg, GB and kWh, but not of Mai.
static bool is_loose_unit(Language *language, const char *line, Range word) {
    int32_t first = code_at(line + word.start);
    bool is_name = is_upper(first) && range_size(word) == LONGEST_LOOSE_UNIT && is_lower(code_before(line, word.end));
    bool has_power = utf8proc_category(code_at(line + word.end)) == UTF8PROC_CATEGORY_NO; // m²
    return is_cased(first) && !is_name && range_size(word) <= LONGEST_LOOSE_UNIT && !is_among(line[word.end], "_'@-") &&
           language->lexicon->known && language->lexicon->rules.copied[COPY_NUMBER] &&
           (has_power || !language_knows_word(language, line + word.start, range_size(word)));
}

// A sign may stand apart from its number, as in "20 °C". So may a few letters that the model does not know.
static size_t unit_end(Language *language, const char *line, size_t at) {
    size_t sign = at + (is_space(code_at(line + at)) ? step_at(line + at) : 0), end = at;
    if (is_unit_sign(code_at(line + sign))) {
        end = sign + step_at(line + sign);
        Range other = placeholder_at(line, sign).range; // 5%d holds one, and 5%ige does not
        bool begins_other =
            is_digit(code_at(line + end)) || (range_size(other) && (sign > at || !is_lower(code_at(line + other.end))));
        if (line[sign] == '%' && line[end] == '%')
            return end + 1;
        if (begins_other)
            return at;
        return code_at(line + sign) == 0xb0 ? skip_code_parts(line, end, "") : end;
    }
    end = skip_code_parts(line, sign, "");
    if (sign > at && !is_loose_unit(language, line, (Range){sign, end}))
        return at;
    if (language_is_ordinal_ending(language, line + at, end - at))
        return at;
    if (end - at > LONGEST_UNIT && !is_digit(code_before(line, end)) &&
        language_knows_word(language, line + at, end - at))
        return at;
    if (end > at && line[end] == '/' && skip_code_parts(line, end + 1, "") - end - 2 < 3) // km/h
        end = skip_code_parts(line, end + 1, "");
    return end > at && utf8proc_category(code_at(line + end)) == UTF8PROC_CATEGORY_NO ? end + step_at(line + end) : end;
}

// Of a known number. A model without habits shows only which numbers it copied most: they are its stand-ins.
static bool is_spelled_out(const Language *language, const char *digits, size_t size) {
    if (language->habits->words)
        return habits_traits(language->habits, digits, size) & TRAIT_REWRITTEN;
    const CopyRules *rules = &language->lexicon->rules;
    for (int i = 0; i < STAND_INS; i++)
        if (strlen(rules->numbers[i]) == size && memcmp(rules->numbers[i], digits, size) == 0)
            return false;
    return size == 1 || !*rules->numbers[STAND_INS - 1];
}

// As in 1305年-1358年 and (?-1636), but not in 1月-15℃.
static bool is_dash_of_range(const char *line, size_t at) {
    if (!at || (line[at] != '-' && code_at(line + at) != 0x2013))
        return false;
    size_t before = step_back(line, at), digits = at + step_at(line + at);
    int32_t code = code_at(line + before);
    if (code == '?' || code == 0xff1f)
        return is_opening(code_before(line, before));
    return is_ideograph(code) && is_digit(code_before(line, before)) &&
           code_at(line + digits + strspn(line + digits, "0123456789")) == code;
}

// The model is trusted only with a number that it saw often. A unit that it rewrites leaves the span, and the digits
// stay in it.
static void allow_conversion(const Language *language, const char *line, size_t digits_end, Span *span) {
    const char *text = line + span->range.start;
    size_t size = range_size(span->range);
    Conversion conversion = number_conversion(language->habits, line, span->range, text, size);
    if (conversion == CONVERSION_ROUTINE && is_letter(code_before(text, size)))
        span->range.end = digits_end;
    else if (span->known && (conversion == CONVERSION_ROUTINE || size == step_at(text)))
        span->conversion = conversion;
}

static Span number_at(Language *language, const char *line, size_t at) {
    Span span = {{at, at}, .kind = SPAN_NUMBER};
    int32_t before = code_before(line, at);
    bool stands_free =
        !is_code_part(before) && !is_closing(before) && !is_among(before, "-%") && !is_dash_of_range(line, at);
    size_t digits = at;
    for (int i = 0; i < 2 && (is_currency(code_at(line + digits)) || (stands_free && is_sign(code_at(line + digits))));
         i++)
        digits += step_at(line + digits);
    if (digits > at && is_currency(code_before(line, digits)) && line[digits] == ' ')
        digits++;
    digits += line[digits] == '.' && (digits > at || (stands_free && before != '.' && !is_letter(before)));
    if (!is_digit(code_at(line + digits)))
        return span;
    size_t end = digits;
    while (is_digit(code_at(line + end)) || (line[end] && parts_digits(line + end)))
        end += step_at(line + end);
    span.range.end = unit_end(language, line, end);
    span.known = digits == at && span.range.end == end && lexicon_knows(language->lexicon, line + at, end - at);
    bool copies = language->lexicon->rules.copied[COPY_NUMBER];
    if (copies)
        allow_conversion(language, line, end, &span);
    span.may_change = !copies || span.conversion || (span.known && is_spelled_out(language, line + at, end - at));
    return span;
}

// Leaves out the punctuation of the sentence round it.
static size_t trim_end(const char *line, size_t start, size_t end) {
    ptrdiff_t unopened = 0;
    for (size_t at = start; at < end; at++)
        unopened += (line[at] == ')') - (line[at] == '(');
    while (end > start && (is_among(line[end - 1], ".,;:!?'*-") || (line[end - 1] == ')' && unopened-- > 0)))
        end--;
    return end;
}

// A dot before two small letters, which "e.g." lacks; or an @ or _ between parts.
static bool is_host_or_identifier(const char *text, size_t size) {
    for (size_t at = 1; at + 1 < size; at++) {
        bool before_domain = at + 2 < size && is_lower(text[at + 1]) && is_lower(text[at + 2]) && text[at - 1] != '.';
        if (text[at] == '_' || text[at] == '@' || (text[at] == '.' && before_domain))
            return true;
    }
    return size > 4 && strncasecmp(text, "www.", 4) == 0;
}

// Such as v1.2.3.
static bool is_version(const char *text, size_t size) {
    const char *dot = memchr(text, '.', size);
    return dot && is_ascii_letter(*text) && is_among(dot[-1], "0123456789") && is_among(dot[1], "0123456789");
}

#define PATH_SIGNS "./:@-_~?#&=%+,;!$*'()"

// Of an address or identifier that begins with a letter or digit. None begins before `*plain_until`.
static size_t address_end(const char *line, size_t at, size_t *plain_until) {
    if (at < *plain_until)
        return at;
    size_t run = *plain_until = skip_code_parts(line, at, "._+-@"), end = trim_end(line, at, run);
    if (line[run] == ':' && line[run + 1] == '\\' && run == at + 1) // a path of Windows
        return trim_end(line, at, skip_code_parts(line, run + 1, "\\._-"));
    if (strncmp(line + run, "://", 3) != 0 && !is_host_or_identifier(line + at, end - at) &&
        !is_version(line + at, end - at))
        return at;
    return end == run && is_among(line[run], "/:?#") ? trim_end(line, at, skip_code_parts(line, run, PATH_SIGNS)) : end;
}

// Of --flag, /a/path, @name, #topic and `code`.
static size_t signed_code_end(const char *line, size_t at) {
    int32_t before = code_before(line, at);
    if (line[at] == '`') {
        const char *end = memchr(line + at + 1, '`', strnlen(line + at + 1, LONGEST_QUOTED_CODE));
        return end && end > line + at + 1 && end[-1] != ' ' && line[at + 1] != ' ' ? (size_t)(end + 1 - line) : at;
    }
    if (before && !is_space(before) && !is_opening(before) && !is_quote(before) && before != '>')
        return at;
    size_t sign =
        strncmp(line + at, "--", 2) == 0 || strncmp(line + at, "~/", 2) == 0 || strncmp(line + at, "./", 2) == 0
            ? 2
            : is_among(line[at], "/@#");
    if (!sign || !is_cased(code_at(line + at + sign)))
        return at;
    return trim_end(line, at, skip_code_parts(line, at + sign, line[at + sign - 1] == '/' ? "/._-" : "_-"));
}

// With its modifiers, joiners and all emoji that directly follow. A keycap begins with a digit.
static size_t emoji_end(const char *line, size_t at) {
    size_t keycap = at + 1 + (code_at(line + at + step_at(line + at)) == 0xfe0f ? 3 : 0);
    if (is_among(line[at], "0123456789#*") && code_at(line + keycap) == 0x20e3)
        return keycap + 3;
    size_t end = at;
    for (int32_t code; is_emoji(code = code_at(line + end)) || (end > at && (is_combining(code) || code >= 0xe0020));)
        end += step_at(line + end);
    return end;
}

static bool is_unknown_symbol(Language *language, const char *text) {
    int32_t code = code_at(text);
    if (!code || is_space(code) || is_word_part(code) || is_pause(code) || is_quote(code) || code == '-' ||
        typewritten(code))
        return false;
    return !language_knows_character(language, text);
}

static Span span_of(size_t start, size_t end, SpanKind kind) {
    return (Span){{start, end}, .kind = kind};
}

static Span span_at_sign(Language *language, const char *line, size_t at) {
    Span span = placeholder_at(line, at), markup = markup_at(line, at);
    if (range_size(markup.range) && (line[at] == '{' || !range_size(span.range)))
        return markup;
    if (range_size(span.range) || range_size((span = span_of(at, emoji_end(line, at), SPAN_POINT)).range) ||
        range_size((span = number_at(language, line, at)).range) ||
        range_size((span = span_of(at, signed_code_end(line, at), SPAN_CODE)).range))
        return span;
    return span_of(at, at + (is_unknown_symbol(language, line + at) ? step_at(line + at) : 0), SPAN_POINT);
}

// Such as US$5 and R$ 10.
static Span national_amount_at(Language *language, const char *line, size_t at) {
    size_t sign = at;
    while (sign < at + LONGEST_COUNTRY && line[sign] >= 'A' && line[sign] <= 'Z')
        sign++;
    Span span = sign > at && is_currency(code_at(line + sign)) ? number_at(language, line, sign) : (Span){0};
    span.range.start = range_size(span.range) ? at : span.range.start;
    return span;
}

static Span span_at_word(Language *language, const char *line, size_t at, size_t *plain_until) {
    Span span = span_of(at, emoji_end(line, at), SPAN_POINT);
    if (range_size(span.range) || !is_code_part(code_at(line + at)))
        return span;
    span = span_of(at, address_end(line, at, plain_until), SPAN_CODE);
    if (range_size(span.range))
        return span;
    return is_digit(code_at(line + at)) ? number_at(language, line, at) : national_amount_at(language, line, at);
}

// The end of a word of ASCII letters that a space or the line's end follows, as most do; or else `at`.
static size_t skip_simple_word(const char *line, size_t at) {
    size_t end = at;
    while (is_ascii_letter(line[end]))
        end++;
    end += (line[end] == '.' || line[end] == ',') && end > at;
    return line[end] == ' ' ? end + 1 : line[end] ? at : end;
}

// What training shows to be the model's business.
static bool is_left_to_model(const Language *language, const char *line, Span span) {
    if (span.kind == SPAN_CODE && language->lexicon->known && !language->lexicon->rules.copied[COPY_ADDRESS] &&
        !language->lexicon->rules.copied[COPY_NUMBER])
        return true;
    return span.kind != SPAN_NUMBER &&
           habits_traits(language->habits, line + span.range.start, range_size(span.range)) & TRAIT_REWRITTEN;
}

Status spans_find(Language *language, const char *line, Spans *spans) {
    size_t plain_until = 0;
    for (size_t at = 0, next; line[at]; at = next) {
        if ((next = skip_simple_word(line, at)) > at)
            continue;
        bool is_word = is_word_part(code_at(line + at));
        Span span = is_word ? span_at_word(language, line, at, &plain_until) : span_at_sign(language, line, at);
        next = range_size(span.range) ? span.range.end : is_word ? word_end(line, at) : at + step_at(line + at);
        if (range_size(span.range) && !is_left_to_model(language, line, span))
            TRY(spans_add(spans, span));
    }
    return OK;
}
