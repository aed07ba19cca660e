// ICU's own rules cut "am 3. Mai", and miss every sentence of a text without capitals. These use its data.
#include "seq2seq/text/sentence_ends.h"

enum {
    LONGEST_ORDINAL = 3, // in digits: a longer number before a dot is a year or an amount
    SHORTEST_WHOLE = 5,  // in letters: a known word of this length is no abbreviation
    LONGEST_LABEL = 2,   // in letters: No. 5
    LONGEST_ASIDE = 256, // in bytes
    FIRST_SYLLABLE = 0xac00,
};

// A stop, and what is round it.
typedef struct {
    const char *line;
    Range signs;
    bool closed;     // a quotation mark or bracket follows it
    bool spaced;     // then a space or a mark
    bool opened;     // then a quotation mark or bracket
    size_t next;     // then this
    bool next_slot;  // which is a span
    bool after_slot; // a span other than a number comes before it
    bool lower_case; // the sentence began with a small letter
} Stop;

static bool is_greek(int32_t code) {
    return (code >= 0x370 && code < 0x400) || (code >= 0x1f00 && code < 0x2000);
}

// Greek asks with a semicolon, and Armenian is often typed with a colon for its stop.
static bool is_stop_at(const char *line, size_t at) {
    if (line[at] != ';' && line[at] != ':')
        return is_stop(code_at(line + at));
    int32_t before = code_before(line, at);
    return line[at] == ';' ? is_greek(before) : before >= 0x531 && before <= 0x587;
}

static size_t count_characters(const char *line, Range range) {
    size_t count = 0;
    for (size_t at = range.start; at < range.end; at += step_at(line + at))
        count++;
    return count;
}

static bool opens_sentence(Language *language, const Stop *stop) {
    const char *line = stop->line;
    size_t start = stop->next, end = word_end(line, start);
    return is_upper(code_at(line + start)) && line[end] != '.' &&
           language_opens_with(language, line + start, end - start);
}

// True for an initial, an ordinal or an abbreviation.
static bool takes_a_dot(Language *language, const char *line, Range word) {
    int32_t first = code_at(line + word.start);
    size_t letters = count_characters(line, word);
    if (is_digit(first))
        return letters <= LONGEST_ORDINAL && is_digit(code_before(line, word.end));
    if (is_unspaced(first) || first >= FIRST_SYLLABLE)
        return false;
    return letters == 1 || (code_before(line, word.start) == '.' && letters <= LONGEST_LABEL) ||
           language_abbreviates(language, line + word.start, range_size(word));
}

static bool dot_ends_sentence(Language *language, const Stop *stop) {
    const char *line = stop->line;
    int32_t next = code_at(line + stop->next);
    bool goes_on = is_lower(next) && !stop->lower_case && !stop->next_slot;
    size_t end = stop->signs.start;
    if (stop->closed || stop->after_slot || !is_word_part(code_before(line, end)))
        return !goes_on;
    Range word = {word_start(line, step_back(line, end)), end};
    if (takes_a_dot(language, line, word))
        return opens_sentence(language, stop) || (is_digit(line[word.start]) && !is_cased(next) && is_letter(next));
    size_t letters = count_characters(line, word);
    if (is_digit(next))
        return letters > LONGEST_LABEL || !is_upper(code_at(line + word.start)) || is_upper(code_before(line, end));
    return !goes_on ||
           (letters >= SHORTEST_WHOLE && language_knows_word(language, line + word.start, range_size(word)));
}

// As in "runs.Two men", but not in "Console.Write(" or "e.g.The".
static bool lacks_its_space(Language *language, const Stop *stop) {
    const char *line = stop->line;
    size_t end = stop->signs.start;
    if (stop->after_slot || stop->next_slot || !is_lower(code_before(line, end)) || !opens_sentence(language, stop) ||
        line[word_end(line, stop->next)] != ' ')
        return false;
    Range word = {word_start(line, step_back(line, end)), end};
    return language_knows_word(language, line + word.start, range_size(word)) && !takes_a_dot(language, line, word);
}

static bool ends_sentence(Language *language, const Stop *stop) {
    const char *line = stop->line;
    int32_t sign = code_before(line, stop->signs.end), next = code_at(line + stop->next);
    bool trails_off = sign == 0x2026 || (sign == '.' && range_size(stop->signs) > 1);
    if (is_pause(next) && !stop->next_slot)
        return false;
    if (!stop->spaced && !trails_off && lacks_its_space(language, stop))
        return true;
    if (!stop->spaced) // 「はい。」と言った goes on
        return !trails_off && (sign >= 0x80 || (sign != '.' && is_unspaced(next))) &&
               (!stop->closed || stop->opened || !is_unspaced(next) || next >= 0x4e00);
    if (trails_off || sign == ';' || sign == ':')
        return is_upper(next);
    if (sign == '.')
        return dot_ends_sentence(language, stop);
    bool stands_apart = is_space(code_before(line, stop->signs.start)) && !stop->lower_case; // Type ? for help
    return !is_lower(next) || stop->next_slot || !(stop->closed || stands_apart);
}

// A tab before a word that opens sentences parts the cells of a table.
static bool parts_cells(Language *language, const char *line, size_t at) {
    return line[at] == '\t' && is_lower(code_before(line, at)) &&
           opens_sentence(language, &(Stop){line, .next = at + 1});
}

static bool at_mark(const Cursor *cursor, SpanKind kind) {
    return cursor_span(cursor) && cursor->span->kind == kind;
}

static int32_t plain_code(const Cursor *cursor) {
    return cursor_span(cursor) ? 0 : code_at(cursor->line + cursor->at);
}

// True at a quotation mark that closes, though a space stands before it, as in French and in tokenised text.
static bool at_spaced_closer(Cursor cursor) {
    if (!is_space(plain_code(&cursor)))
        return false;
    cursor_step(&cursor);
    int32_t code = plain_code(&cursor);
    if (!is_closing(code) && code != 0xbb && code != 0x201d)
        return false;
    cursor_step(&cursor);
    return !is_word_part(code_at(cursor.line + cursor.at));
}

static bool at_closer(const Cursor *cursor, int32_t sign) {
    int32_t code = plain_code(cursor);
    bool opens = is_opening(code) || (sign >= 0x3000 && utf8proc_category(code) == UTF8PROC_CATEGORY_PI);
    return is_closing(code) || (is_quote(code) && !opens) || at_spaced_closer(*cursor);
}

// Moves the cursor from a stop to where the sentence would end.
static void read_stop(Cursor *cursor, Stop *stop) {
    stop->signs.start = cursor->at;
    do
        cursor_step(cursor);
    while (is_stop(plain_code(cursor)));
    stop->signs.end = cursor->at;
    int32_t sign = code_before(cursor->line, cursor->at);
    for (; at_closer(cursor, sign) || at_mark(cursor, SPAN_CLOSE); cursor_step(cursor)) {
        stop->closed |= !cursor_span(cursor);
        stop->spaced = cursor_span(cursor);
    }
    Cursor ahead = *cursor;
    for (int32_t code;; cursor_step(&ahead)) {
        bool parts = is_space(code = plain_code(&ahead)) || (cursor_span(&ahead) && span_is_mark(ahead.span));
        bool opens = is_opening(code) || is_quote(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_PD;
        if (!parts && !opens)
            break;
        stop->spaced |= parts && !stop->opened;
        stop->opened |= opens;
    }
    stop->next = ahead.at;
    stop->next_slot = cursor_span(&ahead);
}

// Most of a text is ASCII letters and spaces, which end nothing.
static void skip_plain_text(Cursor *cursor) {
    size_t at = cursor->at, end = cursor->span < cursor->spans_end ? cursor->span->range.start : cursor->end;
    while (at < end && (cursor->line[at] == ' ' || is_ascii_letter(cursor->line[at])))
        at++;
    cursor->at = at;
}

static bool is_bracket(int32_t code, utf8proc_category_t side) {
    return utf8proc_category(code) == side && !is_quote(code);
}

// Brackets that open inside a sentence belong to it, whatever stops they hold. The cursor moves to the closing one, or
// to a stop just before it, which may end both.
static void skip_aside(Cursor *cursor) {
    if (!is_bracket(plain_code(cursor), UTF8PROC_CATEGORY_PS) || is_among(code_before(cursor->line, cursor->at), ":;-"))
        return;
    Cursor ahead = *cursor, last = ahead;
    for (int depth = 0; ahead.at < ahead.end && ahead.at - cursor->at < LONGEST_ASIDE; cursor_step(&ahead)) {
        int32_t code = plain_code(&ahead);
        depth += is_bracket(code, UTF8PROC_CATEGORY_PS) - is_bracket(code, UTF8PROC_CATEGORY_PE);
        if (!depth) {
            bool spaced = is_space(code_at(ahead.line + ahead.at + step_at(ahead.line + ahead.at)));
            *cursor = spaced && is_stop(plain_code(&last)) ? last : ahead;
            return;
        }
        last = ahead;
    }
}

void sentence_skip(Language *language, Cursor *cursor) {
    const char *line = cursor->line;
    int32_t first_letter = 0;
    size_t slot_end = SIZE_MAX;
    while (cursor->at < cursor->end) {
        if (first_letter)
            skip_aside(cursor);
        const Span *span = cursor_span(cursor);
        if (!span && is_stop_at(line, cursor->at)) {
            Stop stop = {line, .after_slot = slot_end == cursor->at, .lower_case = is_lower(first_letter)};
            read_stop(cursor, &stop);
            if (stop.next < cursor->end && ends_sentence(language, &stop))
                return;
            continue;
        }
        if (!span && first_letter && parts_cells(language, line, cursor->at))
            return;
        if (span && span->kind != SPAN_NUMBER)
            slot_end = span->range.end;
        if (!first_letter && (span ? !span_is_mark(span) : is_word_part(code_at(line + cursor->at))))
            first_letter = span && span->kind != SPAN_TERM ? '0' : code_at(line + cursor->at);
        cursor_step(cursor);
        if (first_letter)
            skip_plain_text(cursor);
    }
}
