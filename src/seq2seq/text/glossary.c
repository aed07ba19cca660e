#include "seq2seq/text/glossary.h"

#include "seq2seq/text/folding.h"

typedef struct {
    size_t next, last; // numbers from 1 of entries with the same key; `last` is kept in the first
    bool any_case;
} Entry;

struct Glossary {
    // Each source in FOLD_ALL, and each start of one that ends with a word. The value is the number from 1 of
    // its first entry, or 0.
    StringTable keys;
    LineList sources, targets; // of the entries; sources are in FOLD_TYPING
    Entry *entries;
    size_t capacity;
    bool has_small_letters;
};

Status glossary_create(Glossary **glossary) {
    return ALLOCATE(*glossary, 1);
}

// Tags do not count.
static bool has_any(bool (*is_wanted)(int32_t code), const char *text) {
    for (; *text && *text != '\t'; text += step_at(text))
        if (is_wanted(code_at(text)))
            return true;
    return false;
}

static Status add_entry(Glossary *glossary, const char *source, const char *target, TextBuffer *key) {
    size_t index, number = glossary->sources.count + 1;
    TRY(folded_set(key, source, strlen(source), FOLD_TYPING));
    if (!key->size)
        return OK;
    TRY(RESERVE(glossary->entries, glossary->capacity, number));
    glossary->entries[number - 1] = (Entry){.any_case = !has_any(is_upper, source)};
    glossary->has_small_letters |= has_any(is_lower, source);
    TRY(line_list_add(&glossary->sources, key->text, key->size));
    TRY(line_list_add(&glossary->targets, target, strlen(target)));
    TRY(folded_set(key, source, strlen(source), FOLD_ALL));
    for (size_t end = 0; end < key->size && key->size <= LONGEST_TERM;) {
        end = word_end(key->text, end);
        TRY(string_table_intern(&glossary->keys, key->text, end, &index));
    }
    TRY(string_table_intern(&glossary->keys, key->text, key->size, &index));
    uint64_t *first = &glossary->keys.values[index];
    if (*first)
        glossary->entries[glossary->entries[*first - 1].last - 1].next = number;
    else
        *first = number;
    glossary->entries[*first - 1].last = number;
    return OK;
}

Status glossary_add(Glossary *glossary, const char *source, const char *target) {
    if (!*target)
        return OK;
    TextBuffer key = {0};
    Status status = add_entry(glossary, source, target, &key);
    free(key.text);
    return status;
}

static Status add_pairs(Glossary *glossary, PairReader *reader) {
    for (Pair pair;;) {
        TRY(pairs_next(reader, &pair));
        if (!pair.source)
            return OK;
        TRY(glossary_add(glossary, pair.source, pair.target));
    }
}

Status glossary_read(PairReader *reader, Glossary **glossary) {
    TRY(glossary_create(glossary));
    Status status = add_pairs(*glossary, reader);
    if (status) {
        glossary_free(*glossary);
        *glossary = NULL;
    }
    return status;
}

void glossary_free(Glossary *glossary) {
    if (!glossary)
        return;
    string_table_free(&glossary->keys);
    line_list_free(&glossary->sources);
    line_list_free(&glossary->targets);
    free(glossary->entries);
    free(glossary);
}

static bool is_listed(const char *const *variants, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(variants[i], text) == 0)
            return true;
    return false;
}

// Sets a text beside the entries that have its key.
typedef struct {
    const Glossary *glossary;
    bool any_case; // every entry serves in another case, and not only those in lower case
    TextBuffer key, text, sides[2];
} Matcher;

static void matcher_free(Matcher *matcher) {
    free(matcher->key.text);
    free(matcher->text.text);
    free(matcher->sides[0].text);
    free(matcher->sides[1].text);
}

static Status matches(Matcher *matcher, size_t entry, Folding folding, bool *same) {
    const char *source = line_list_at(&matcher->glossary->sources, entry), *text = matcher->text.text;
    *same = strcmp(source, text) == 0;
    if (folding == FOLD_TYPING || !(matcher->any_case || matcher->glossary->entries[entry].any_case) ||
        (folding == FOLD_CAPITALS && has_any(is_lower, source) && has_any(is_lower, text)))
        return OK;
    TRY(folded_set(&matcher->sides[0], source, strlen(source), folding));
    TRY(folded_set(&matcher->sides[1], text, matcher->text.size, folding));
    *same = strcmp(matcher->sides[0].text, matcher->sides[1].text) == 0;
    return OK;
}

// Of the entries from number `first` on, the closest first. One key serves words that are not the same, such as kır and
// kir, or Maße and Masse.
static Status list_variants(Matcher *matcher, size_t first, const char *text, size_t size, const char **variants,
                            size_t most, size_t *count) {
    const Glossary *glossary = matcher->glossary;
    TRY(folded_set(&matcher->text, text, size, FOLD_TYPING));
    for (int folding = FOLD_TYPING; folding < FOLD_ALL; folding++)
        for (size_t number = first; number && *count < most; number = glossary->entries[number - 1].next) {
            const char *target = line_list_at(&glossary->targets, number - 1);
            bool same = false;
            TRY(matches(matcher, number - 1, (Folding)folding, &same));
            if (same && !is_listed(variants, *count, target))
                variants[(*count)++] = target;
        }
    return OK;
}

static Status look_up(const Glossary *glossary, const char *text, bool any_case, const char **variants, size_t most,
                      size_t *count) {
    Matcher matcher = {glossary, .any_case = any_case};
    size_t index = 0, size = strlen(text);
    *count = 0;
    Status status = folded_set(&matcher.key, text, size, FOLD_ALL);
    if (!status && string_table_find(&glossary->keys, matcher.key.text, matcher.key.size, &index))
        status = list_variants(&matcher, glossary->keys.values[index], text, size, variants, most, count);
    matcher_free(&matcher);
    return status;
}

Status glossary_look_up(const Glossary *glossary, const char *text, const char **variants, size_t most, size_t *count) {
    return look_up(glossary, text, false, variants, most, count);
}

Status glossary_look_up_in_any_case(const Glossary *glossary, const char *text, const char **variants, size_t most,
                                    size_t *count) {
    return look_up(glossary, text, true, variants, most, count);
}

bool glossary_has_small_letters(const Glossary *glossary) {
    return glossary->has_small_letters;
}

// What a byte of the line is to a term.
enum { FREE, INSIDE_SPAN, BARRED, TAKEN };

typedef struct {
    Matcher matcher;
    const char *line;
    uint8_t *bytes; // [the line's size + 1]
    Spans matches, merged;
} Finder;

static Status match_from(Finder *finder, size_t start) {
    const Glossary *glossary = finder->matcher.glossary;
    const char *line = finder->line;
    TextBuffer *key = &finder->matcher.key;
    key->size = 0;
    for (size_t at = start, end, index; line[at] && finder->bytes[at] != BARRED; at = end) {
        end = word_end(line, at);
        TRY(folded_add(key, line + at, end - at, FOLD_ALL));
        if (!string_table_find(&glossary->keys, key->text, key->size, &index))
            break;
        if (!glossary->keys.values[index] || finder->bytes[end] == INSIDE_SPAN || is_invisible(code_at(line + at)))
            continue;
        Span term = {{start, end}, .kind = SPAN_TERM};
        size_t count = 0;
        TRY(list_variants(&finder->matcher, glossary->keys.values[index], line + start, end - start, &term.text, 1,
                          &count));
        TRY(count ? spans_add(&finder->matches, term) : OK);
    }
    return OK;
}

static int longest_first(const void *left, const void *right) {
    Range a = ((const Span *)left)->range, b = ((const Span *)right)->range;
    if (range_size(a) != range_size(b))
        return range_size(a) > range_size(b) ? -1 : 1;
    return (a.start > b.start) - (a.start < b.start);
}

static int in_order(const void *left, const void *right) {
    Range a = ((const Span *)left)->range, b = ((const Span *)right)->range;
    return (a.start > b.start) - (a.start < b.start);
}

static void note_spans(Finder *finder, const Spans *spans) {
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        bool is_symbol =
            span->kind == SPAN_POINT && range_size(span->range) == step_at(finder->line + span->range.start);
        if (span->kind == SPAN_NUMBER || span->kind == SPAN_CODE || is_symbol)
            memset(finder->bytes + span->range.start + 1, INSIDE_SPAN, range_size(span->range) - 1);
        else
            memset(finder->bytes + span->range.start, BARRED, range_size(span->range));
    }
}

static Status find(Finder *finder, Spans *spans) {
    const char *line = finder->line;
    TRY(ALLOCATE(finder->bytes, strlen(line) + 1));
    note_spans(finder, spans);
    for (size_t at = 0; line[at];) {
        if (finder->bytes[at] == FREE && !is_space(code_at(line + at)))
            TRY(match_from(finder, at));
        at = finder->bytes[at] == BARRED ? at + step_at(line + at) : word_end(line, at);
    }
    if (!finder->matches.count)
        return OK;
    qsort(finder->matches.items, finder->matches.count, sizeof(Span), longest_first);
    for (size_t i = 0; i < finder->matches.count; i++) {
        Range range = finder->matches.items[i].range;
        if (finder->bytes[range.start] == TAKEN || finder->bytes[range.end - 1] == TAKEN)
            continue;
        memset(finder->bytes + range.start, TAKEN, range_size(range));
        TRY(spans_add(&finder->merged, finder->matches.items[i]));
    }
    for (size_t i = 0; i < spans->count; i++)
        if (finder->bytes[spans->items[i].range.start] != TAKEN)
            TRY(spans_add(&finder->merged, spans->items[i]));
    Spans old = *spans;
    *spans = finder->merged;
    finder->merged = old;
    if (spans->items)
        qsort(spans->items, spans->count, sizeof(Span), in_order);
    return OK;
}

Status glossary_find(const Glossary *glossary, const char *line, Spans *spans) {
    Finder finder = {.matcher.glossary = glossary, .line = line};
    Status status = find(&finder, spans);
    free(finder.bytes);
    matcher_free(&finder.matcher);
    free(finder.matches.items);
    free(finder.merged.items);
    return status;
}
