// Reads a segment's words for what their form does not show: its case, its names, and how much of it is known.
#include "seq2seq/text/segments.h"

enum {
    SHORTEST_SHOUT = 3, // in bytes; US and IT are not shouted
    LONGEST_JOINT = 3,  // in bytes, between slots that go as one
    SHORTEST_LIST = 3,  // of slots
    BLANK = 1,          // a byte that is no word, space or punctuation
    SHORT_SEGMENT = 512,
};

typedef struct {
    size_t upper, others, caseless; // the last are among the others
    size_t spaces;
    bool wide; // the text is not all ASCII
} Letters;

static Letters count_letters(const char *text, size_t size) {
    unsigned upper = 0, lower = 0, spaces = 0, wide = 0;
    for (size_t at = 0; at < size; at++) {
        upper += text[at] >= 'A' && text[at] <= 'Z';
        lower += text[at] >= 'a' && text[at] <= 'z';
        spaces += text[at] == ' ';
        wide |= (unsigned char)text[at] >> 7;
    }
    Letters letters = {upper, lower, .spaces = spaces, .wide = wide};
    for (const char *at = text; wide && at < text + size; at += step_at(at)) {
        int32_t code = code_at(at);
        if (code < 0x80 || !is_letter(code))
            continue;
        letters.upper += is_upper(code);
        letters.others += !is_upper(code) && code != 0xdf; // ß stays as it is among capitals
        letters.caseless += !is_cased(code);
    }
    return letters;
}

bool word_is_shouted(Language *language, const char *word, size_t size) {
    if (size < SHORTEST_SHOUT || !is_upper(code_at(word)) || is_lower(code_before(word, size)) ||
        language->rules.capitals || !language->rules.running_text)
        return false;
    Letters letters = count_letters(word, size);
    return letters.upper >= SHORTEST_SHOUT && !letters.others && language_is_plain_word(language, word, size);
}

// The segment's text, with its spans blanked out.
static void blank_out(const Segment *segment, const Span *spans, size_t count, char *text) {
    size_t size = range_size(segment->range);
    memcpy(text, segment->line + segment->range.start, size);
    text[size] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    for (char *at = text; (at = strchr(at, '\'')); at++) // MAN'S is two words, as man's is; O'Neil is one
        if (is_upper(code_before(text, (size_t)(at - text))) &&
            !is_lower(code_at(at + 1 + step_at(at + 1) * (at[1] != 0))))
            *at = BLANK;
    for (size_t i = 0; i < count; i++)
        memset(text + spans[i].range.start - segment->range.start, BLANK, range_size(spans[i].range));
}

static bool has_digit(Word word) {
    for (const char *at = word.text; at < word.text + word.size; at += step_at(at))
        if (is_digit(code_at(at)))
            return true;
    return false;
}

// Takes in the further parts of a name. Among capitals, any unknown word may be one.
static bool is_copied(const Lexicon *lexicon, bool capitals, WordScanner *scanner, Word *word) {
    if (capitals && word->shape == SHAPE_CODE && !has_digit(*word))
        word->shape = SHAPE_CAPITAL;
    if (word->shape == SHAPE_NUMBER || !lexicon_copies(lexicon, *word))
        return false;
    for (size_t more; word->shape == SHAPE_CAPITAL && (more = lexicon_further_part(lexicon, *word));)
        word->size += more;
    scanner->at = word->text + word->size;
    return true;
}

// They are no names, and need no lookup once most words have proved known.
static void skip_small_words(WordScanner *scanner) {
    for (const char *at = scanner->at; scanner->in_sentence && (*at == ' ' || (*at >= 'a' && *at <= 'z')); at++)
        scanner->at = *at == ' ' ? at : scanner->at;
}

// Merges the names with the spans, and blanks them out too.
static Status read_words(const CutRules *rules, const Span *spans, size_t count, char *text, size_t spaces,
                         Segment *segment) {
    Language *language = rules->language;
    size_t known = 0, unknown = 0, names = 0, taken = 0;
    Word word;
    for (WordScanner scanner = {.at = text}; language->lexicon->known;) {
        if (2 * known > spaces + 1 && known > unknown)
            skip_small_words(&scanner);
        if (!words_next(&scanner, &word))
            break;
        if (word.shape == SHAPE_NUMBER)
            continue;
        if (language_knows_word(language, word.text, word.size)) {
            known++;
            segment->shouts |= word.shape == SHAPE_CODE && word_is_shouted(language, word.text, word.size);
        } else if (rules->protects && is_copied(language->lexicon, segment->capitals, &scanner, &word)) {
            size_t start = segment->range.start + (size_t)(word.text - text);
            for (; taken < count && spans[taken].range.start < start; taken++)
                TRY(spans_add(&segment->spans, spans[taken]));
            TRY(spans_add(&segment->spans, (Span){{start, start + word.size}, .kind = SPAN_NAME}));
            memset(text + (word.text - text), BLANK, word.size);
            names++;
        } else {
            unknown++;
        }
    }
    for (; taken < count; taken++)
        TRY(spans_add(&segment->spans, spans[taken]));
    segment->unknown = unknown > known || (names && !known);
    return OK;
}

// The next run of words in a script that the model lacks. It is empty if there is none.
static Range next_foreign_run(Language *language, const char *text, size_t at) {
    while (text[at] && !(code_at(text + at) >= 0x80 && language_lacks_script(language, code_at(text + at))))
        at = word_end(text, at);
    Range run = {at, at};
    for (int32_t code; (code = code_at(text + at));) {
        if (!language_lacks_script(language, code) && utf8proc_category(code) != UTF8PROC_CATEGORY_LM) // as in タワー
            break;
        at = run.end = word_end(text, at);
        at += is_pause(code_at(text + at)) ? step_at(text + at) : 0;
        at += text[at] == ' ';
    }
    return run;
}

static int by_start(const void *left, const void *right) {
    size_t a = ((const Span *)left)->range.start, b = ((const Span *)right)->range.start;
    return (a > b) - (a < b);
}

// The model would drop them. A sentence that is mostly of such words is in another language, and gets a warning.
static Status protect_foreign_words(Language *language, const char *text, Letters letters, Segment *segment) {
    Spans *spans = &segment->spans;
    size_t others = spans->count, foreign = 0, start = segment->range.start;
    for (Range run = {0}; range_size(run = next_foreign_run(language, text, run.end));) {
        Letters own = count_letters(text + run.start, range_size(run));
        foreign += own.upper + own.others;
        TRY(spans_add(spans, (Span){{start + run.start, start + run.end}, .kind = SPAN_CODE}));
    }
    if (2 * foreign > letters.upper + letters.others) {
        spans->count = others;
        segment->unknown = true;
    } else if (foreign) {
        qsort(spans->items, spans->count, sizeof *spans->items, by_start);
    }
    return OK;
}

static bool is_joint(const char *line, const Span *span, const char *signs) {
    size_t size = span[1].range.start - span->range.end;
    return size <= LONGEST_JOINT && strspn(line + span->range.end, signs) >= size;
}

static bool may_join(const Span *span) {
    return span->kind == SPAN_PLACEHOLDER || (span->kind == SPAN_NUMBER && !span->conversion) ||
           span->kind == SPAN_CODE;
}

// A model loses its way in a row of stand-ins, so slots with only punctuation between them go as one. Just two, with a
// space between them, are mostly parts of different phrases.
static size_t joined_count(const Language *language, const Segment *segment, const Span *first, const Span *end) {
    const Span *last = first, *glued = first;
    bool has_placeholder = first->kind == SPAN_PLACEHOLDER;
    if (first->kind == SPAN_NAME)
        while (last + 1 < end && last[1].kind == SPAN_NAME &&
               is_joint(segment->line, last, segment->capitals ? " \t-" : " \t"))
            glued = ++last;
    while (may_join(last) && last + 1 < end && may_join(last + 1) && is_joint(segment->line, last, " ,;:/-=+*|._@")) {
        glued += glued == last && is_joint(segment->line, last, ",;:/-=+*|._@");
        has_placeholder |= (++last)->kind == SPAN_PLACEHOLDER;
    }
    bool is_list = last + 1 - first >= SHORTEST_LIST;
    return (size_t)((is_list && (has_placeholder || language->lexicon->rules.copied[COPY_NUMBER]) ? last : glued) + 1 -
                    first);
}

static void join_slots(const Language *language, Segment *segment) {
    Spans *spans = &segment->spans;
    size_t kept = 0;
    for (size_t i = 0, count; i < spans->count; i += count) {
        Span joined = spans->items[i];
        count = joined_count(language, segment, &spans->items[i], spans->items + spans->count);
        for (const Span *next = &spans->items[i + 1]; next < &spans->items[i + count]; next++) {
            joined.range.end = next->range.end;
            joined.kind = next->kind == SPAN_PLACEHOLDER || joined.kind == SPAN_NUMBER ? next->kind : joined.kind;
            joined.known = false;
            joined.ordered |= next->ordered;
            joined.may_change &= !language->lexicon->rules.copied[COPY_NUMBER] && next->may_change;
        }
        spans->items[kept++] = joined;
    }
    spans->count = kept;
}

static bool has_only_fixed_spans(const Segment *segment, const char *text) {
    for (size_t i = 0; i < segment->spans.count; i++)
        if (segment->spans.items[i].may_change)
            return false;
    return strspn(text, "\1 ") == range_size(segment->range);
}

static void note_known_terms(Language *language, Segment *segment) {
    for (size_t i = 0; i < segment->spans.count; i++) {
        Span *span = &segment->spans.items[i];
        span->known |= span->kind == SPAN_TERM;
        for (size_t at = span->range.start, end; span->kind == SPAN_TERM && at < span->range.end; at = end) {
            end = word_end(segment->line, at);
            span->known &= !is_word_part(code_at(segment->line + at)) ||
                           language_knows_word(language, segment->line + at, end - at);
        }
    }
}

static Status examine(const CutRules *rules, const Span *spans, size_t count, char *text, Segment *segment) {
    const HabitRules *habits = &rules->language->rules;
    size_t size = range_size(segment->range);
    blank_out(segment, spans, count, text);
    Letters letters = count_letters(text, size);
    segment->capitals = letters.upper > 1 && !letters.others && !habits->capitals;
    TRY(read_words(rules, spans, count, text, letters.spaces, segment));
    segment->unknown &= !letters.caseless; // the lexicon holds no words of such scripts
    bool has_names = segment->spans.count > count;
    if (has_names)
        letters = count_letters(text, size);
    if (letters.wide && rules->protects)
        TRY(protect_foreign_words(rules->language, text, letters, segment));
    segment->copied = !letters.upper && !letters.others && (!habits->letterless || has_only_fixed_spans(segment, text));
    note_known_terms(rules->language, segment);
    join_slots(rules->language, segment);
    spans_pair(segment->line, segment->spans.items, segment->spans.count);
    return OK;
}

static bool shows_nothing(const Segment *segment) {
    size_t at = segment->range.start;
    while (at < segment->range.end && is_invisible(code_at(segment->line + at)))
        at += step_at(segment->line + at);
    return at == segment->range.end;
}

Status segment_examine(const CutRules *rules, const Span *spans, size_t count, Segment *segment) {
    if (!rules->language->rules.running_text) {
        segment->copied = count > 0 || shows_nothing(segment);
        return count ? spans_add(&segment->spans, *spans) : OK;
    }
    char room[SHORT_SEGMENT], *text = room;
    if (range_size(segment->range) >= sizeof room)
        TRY(ALLOCATE(text, range_size(segment->range) + 1));
    Status status = examine(rules, spans, count, text, segment);
    if (text != room)
        free(text);
    return status;
}
