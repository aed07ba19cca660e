// Looks the entries of a line up in a glossary.
#include "seq2seq/text/entries.h"

enum { MOST_ENTRY_WORDS = 8 }; // inside a line

static Status look_up_in_either_case(Language *language, const Glossary *glossary, const char *text,
                                     const char **variants, size_t most, size_t *count) {
    TRY(glossary_look_up(glossary, text, variants, most, count));
    if (*count || language->rules.running_text)
        return OK;
    CaseForm form = case_form_of(text, strcspn(text, "\t"));
    unsigned learned = language->task.case_forms;
    bool is_told_apart = (learned & form) && learned != form && glossary_has_small_letters(glossary);
    return is_told_apart ? OK : glossary_look_up_in_any_case(glossary, text, variants, most, count);
}

static Status look_up_with_known_tags(Language *language, const Glossary *glossary, const char *text,
                                      const char **variants, size_t most, size_t *count) {
    size_t size = strcspn(text, "\t");
    Draft entry = {0};
    Status status = draft_add(&entry, text, size, (Origin){0});
    if (!status)
        status = entry_add_tags(language, text + size, (Origin){0}, &entry);
    if (!status)
        status = look_up_in_either_case(language, glossary, entry.text.text, variants, most, count);
    draft_free(&entry);
    return status;
}

Status entry_look_up(Language *language, const Glossary *glossary, const char *text, const char **variants, size_t most,
                     size_t *count) {
    TRY(look_up_in_either_case(language, glossary, text, variants, most, count));
    return *count || !strchr(text, '\t') ? OK
                                         : look_up_with_known_tags(language, glossary, text, variants, most, count);
}

// The first place from `at` that is a space, or that is none; or the end.
static size_t next_place(const char *line, size_t at, bool space) {
    while (line[at] && is_space(code_at(line + at)) != space)
        at += step_at(line + at);
    return at;
}

// An apostrophe may stand for a sound, as in 'em.
static bool is_silent(int32_t code) {
    return is_pause(code) || is_opening(code) || is_closing(code) || (is_quote(code) && code != '\'' && code != 0x2019);
}

static Range without_punctuation(const char *line, Range words) {
    while (range_size(words) && is_silent(code_at(line + words.start)))
        words.start += step_at(line + words.start);
    while (range_size(words) && is_silent(code_before(line, words.end)))
        words.end = step_back(line, words.end);
    return words;
}

typedef struct {
    Language *language;
    const Glossary *glossary;
    const char *line;
    TextBuffer words;
} Seeker;

static Status look_up_range(Seeker *seeker, Range range, const char **text, size_t *count) {
    TRY(text_buffer_set(&seeker->words, seeker->line + range.start, range_size(range)));
    return entry_look_up(seeker->language, seeker->glossary, seeker->words.text, text, 1, count);
}

// Sets the term's end and text, if an entry of up to MOST_ENTRY_WORDS words begins at its start.
static Status find_longest(Seeker *seeker, Span *term) {
    const char *line = seeker->line;
    const Tokenizer *tokenizer = seeker->language->tokenizer;
    bool pronounces =
        tokenizer_kind(tokenizer, SIDE_TARGET) == TOKENS_WORD && tokenizer_kind(tokenizer, SIDE_SOURCE) != TOKENS_WORD;
    Range words = {term->range.start, term->range.start};
    for (int i = 0; i < MOST_ENTRY_WORDS && line[words.end]; i++) {
        words.end = next_place(line, next_place(line, words.end, false), true);
        if (range_size(words) > LONGEST_TERM)
            break;
        size_t count = 0;
        TRY(look_up_range(seeker, words, &term->text, &count));
        Range bare = without_punctuation(line, words);
        if (!count && pronounces && range_size(bare) < range_size(words))
            TRY(look_up_range(seeker, bare, &term->text, &count));
        term->range.end = count ? words.end : term->range.end;
    }
    return OK;
}

Status entries_find(Language *language, const Glossary *glossary, const char *line, Spans *spans) {
    Seeker seeker = {language, glossary, .line = line};
    Status status = OK;
    for (size_t at = 0; !status && line[at = next_place(line, at, false)];) {
        Span term = {{at, next_place(line, at, true)}, .kind = SPAN_TERM};
        status = find_longest(&seeker, &term);
        if (!status && term.text)
            status = spans_add(spans, term);
        at = term.range.end;
    }
    free(seeker.words.text);
    return status;
}
