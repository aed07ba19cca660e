#include "seq2seq/segments.h"

#include <string.h>

enum { NEVER_CUT_BELOW = 32 };

static const char *const STOPS[] = {".", "!", "?", "…", "؟", "۔", "।", NULL};
static const char *const WIDE_STOPS[] = {"。", "！", "？", NULL};
static const char *const CLOSERS[] = {"\"", "'", ")", "]", "”", "“", "’", "»", "«", "」", "』", "）", NULL};
static const char *const TITLES[] = {"Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Nr", "vs", NULL};

// The size of the mark that `text` begins with, or 0.
static size_t mark_at(const char *text, const char *const *marks) {
    for (; *marks; marks++)
        if (strncmp(text, *marks, strlen(*marks)) == 0)
            return strlen(*marks);
    return 0;
}

bool ends_in_wide_stop(const char *text, size_t size) {
    return size >= 3 && mark_at(text + size - 3, WIDE_STOPS);
}

// True if the word before the full stop at `at` is an initial or a title.
static bool is_abbreviation(const char *text, size_t at) {
    size_t start = at;
    while (start > 0 && at - start < 8 && text[start - 1] != ' ' && text[start - 1] != '.')
        start--;
    for (const char *const *title = TITLES; *title; title++)
        if (strlen(*title) == at - start && strncmp(text + start, *title, at - start) == 0)
            return true;
    return at - start == 1 && ((text[start] >= 'A' && text[start] <= 'Z') || (start > 0 && text[start - 1] == '.'));
}

// The size of the first sentence.
static size_t sentence_size(const char *text) {
    size_t at = 0;
    for (; text[at]; at++) {
        size_t wide = mark_at(text + at, WIDE_STOPS), end = at + (wide ? wide : mark_at(text + at, STOPS));
        if (end == at || (text[at] == '.' && is_abbreviation(text, at)))
            continue;
        for (size_t more; (more = mark_at(text + end, CLOSERS) + mark_at(text + end, WIDE_STOPS));)
            end += more;
        if (wide || text[end] == ' ')
            return end;
    }
    return at;
}

// Near the middle: at a space if there is one in the middle half, or else between characters. 0 for one character.
static size_t middle_cut(const char *text, size_t size) {
    for (size_t away = 0; away < size / 4; away++) {
        if (text[size / 2 - away] == ' ')
            return size / 2 - away;
        if (text[size / 2 + away] == ' ')
            return size / 2 + away;
    }
    size_t cut = size / 2;
    while (cut > 0 && (text[cut] & 0xC0) == 0x80)
        cut--;
    return cut;
}

typedef struct {
    const Tokenizer *tokenizer;
    int limit; // tokens in a segment, EOS included
    SentenceList *segments;
    IdList ids; // scratch
} Cutter;

static Status add_sentence(Cutter *cutter, const char *text, size_t size) {
    for (; size > 0 && *text == ' '; size--)
        text++;
    while (size > 0 && text[size - 1] == ' ')
        size--;
    if (size == 0)
        return OK;
    char *copy = strndup(text, size);
    cutter->ids.count = 0;
    Status status = copy ? tokenizer_encode(cutter->tokenizer, SIDE_SOURCE, copy, &cutter->ids) : fail_memory();
    free(copy);
    TRY(status);
    size_t cut = cutter->ids.count < (size_t)cutter->limit ? 0 : middle_cut(text, size);
    if (cut == 0)
        return sentence_list_add(cutter->segments, cutter->ids.ids, cutter->ids.count);
    TRY(add_sentence(cutter, text, cut));
    return add_sentence(cutter, text + cut, size - cut);
}

static Status add_long_line(Cutter *cutter, const char *text) {
    for (size_t size; *text; text += size) {
        size = sentence_size(text);
        TRY(add_sentence(cutter, text, size));
    }
    return OK;
}

Status segments_cut(const Tokenizer *tokenizer, int longest_source, const LineList *lines, Segments *segments) {
    TRY(ALLOCATE(segments->firsts, lines->count + 1));
    segments->lines = lines->count;
    Cutter cutter = {tokenizer, max_int(2 * longest_source, NEVER_CUT_BELOW), .segments = &segments->sentences};
    SentenceList whole = {0};
    Status status = sentence_list_encode(&whole, tokenizer, SIDE_SOURCE, lines);
    for (size_t i = 0; !status && i < lines->count; i++) {
        Sentence line = sentence_list_at(&whole, i);
        if (line.length > longest_source)
            status = add_long_line(&cutter, line_list_at(lines, i));
        else if (line.length > 1)
            status = sentence_list_add(&segments->sentences, line.ids, (size_t)line.length - 1);
        segments->firsts[i + 1] = segments->sentences.count;
    }
    sentence_list_free(&whole);
    free(cutter.ids.ids);
    return status;
}

void segments_free(Segments *segments) {
    sentence_list_free(&segments->sentences);
    free(segments->firsts);
    *segments = (Segments){0};
}
