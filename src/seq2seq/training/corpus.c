#include "seq2seq/training/corpus.h"

#include "base/random.h"
#include "io/text/spaces.h"
#include "io/text/string_table.h"
#include "io/text/unicode.h"

#include <limits.h>
#include <math.h>
#include <string.h>

// One pair in HOLD_OUT_ONE_IN is held out, up to HOLD_OUT_MOST.
enum { HOLD_OUT_ONE_IN = 20, HOLD_OUT_MOST = 1000 };
enum { LONGEST_SUBWORD = 32 }; // characters: twice what SentencePiece allows by default

static void pass_on_notes(PairReader *reader, Observer *observer) {
    for (const char *note; (note = pairs_take_note(reader));)
        observer_note(observer, "%s", note);
}

static Status add_pair(ParallelText *text, Pair pair) {
    TRY(line_list_add(&text->source, pair.source, pair.source_size));
    TRY(pair.ignored ? line_list_add(&text->ignored, pair.ignored, strlen(pair.ignored)) : OK);
    return line_list_add(&text->target, pair.target, pair.target_size);
}

static Status read_pairs(PairReader *reader, ParallelText *text) {
    for (;;) {
        Pair pair;
        TRY(pairs_next(reader, &pair));
        if (!pair.source)
            return OK;
        if (text->source.count == INT_MAX / 2)
            return fail(FAULT_INPUT, "%s holds more than %d pairs", pairs_name(reader), INT_MAX / 2);
        if (pair.source_size && pair.target_size)
            TRY(add_pair(text, pair));
        else
            text->blank++;
    }
}

Status parallel_text_read(const PairFiles *files, Observer *observer, ParallelText *text) {
    PairReader *reader = NULL;
    TRY(pairs_open(files, &reader));
    pass_on_notes(reader, observer);
    Status status = read_pairs(reader, text);
    if (!status)
        pass_on_notes(reader, observer);
    text->direction = pairs_direction(reader);
    pairs_close(reader);
    return status;
}

static Status add_decomposed(const LineList *lines, TextBuffer *buffer, LineList *decomposed) {
    TextOptions options = {.normalization = NORMALIZE_NFD, .verbatim = true}; // tags keep their tabs
    for (size_t i = 0; i < lines->count; i++) {
        TRY(unicode_clean(line_list_at(lines, i), line_list_size_at(lines, i), options, buffer));
        TRY(line_list_add(decomposed, buffer->text, buffer->size));
    }
    return OK;
}

static Status decompose(LineList *lines) {
    LineList composed = *lines;
    TextBuffer buffer = {0};
    *lines = (LineList){0};
    Status status = add_decomposed(&composed, &buffer, lines);
    free(buffer.text);
    line_list_free(&composed);
    return status;
}

Status parallel_text_decompose(ParallelText *text) {
    TRY(decompose(&text->source));
    return decompose(&text->target);
}

void parallel_text_squeeze(ParallelText *text) {
    if (spaces_part_words(&text->source))
        spaces_squeeze_lines(&text->source);
    if (spaces_part_words(&text->target))
        spaces_squeeze_lines(&text->target);
}

// Tags are not counted.
static size_t fewest_tokens(const char *line, TokenKind kind) {
    size_t characters = 0, words = 0;
    for (const char *at = line; *at && *at != '\t'; at++) {
        characters += (*at & 0xc0) != 0x80;
        words += *at != ' ' && (at == line || at[-1] == ' ');
    }
    if (kind == TOKENS_CHAR)
        return characters;
    return kind == TOKENS_SUBWORD && characters / LONGEST_SUBWORD > words ? characters / LONGEST_SUBWORD : words;
}

// Lines move to the front in order, so the size of a later one can still be read.
static void keep_line(LineList *lines, size_t from, size_t to, size_t *written) {
    size_t size = line_list_size_at(lines, from) + 1;
    memmove(lines->text + *written, line_list_at(lines, from), size);
    lines->starts[to] = *written;
    *written += size;
}

void parallel_text_drop_overlong(ParallelText *text, TokenKind source_kind, TokenKind target_kind, int max_length) {
    size_t kept = 0, source_size = 0, target_size = 0;
    for (size_t i = 0; i < text->source.count; i++) {
        if (fewest_tokens(line_list_at(&text->source, i), source_kind) > (size_t)max_length ||
            fewest_tokens(line_list_at(&text->target, i), target_kind) > (size_t)max_length)
            continue;
        keep_line(&text->source, i, kept, &source_size);
        keep_line(&text->target, i, kept++, &target_size);
    }
    if (!kept)
        return;
    text->too_long += text->source.count - kept;
    text->source.count = text->target.count = kept;
    text->source.text_size = source_size;
    text->target.text_size = target_size;
}

uint64_t parallel_text_hash(uint64_t key, const ParallelText *text) {
    key = hash_bytes(hash_combine(key, text->source.count), text->source.text, text->source.text_size);
    return hash_bytes(key, text->target.text, text->target.text_size);
}

void parallel_text_free(ParallelText *text) {
    line_list_free(&text->source);
    line_list_free(&text->target);
    line_list_free(&text->ignored);
    *text = (ParallelText){0};
}

static Status encode(ExampleSet *set, const Tokenizer *tokenizer, const ParallelText *text) {
    memory_trim();
    TRY(sentence_list_encode(&set->source, tokenizer, SIDE_SOURCE, &text->source));
    memory_trim();
    TRY(sentence_list_encode(&set->target, tokenizer, SIDE_TARGET, &text->target));
    memory_trim();
    return OK;
}

static Example example_at(const ExampleSet *set, size_t line) {
    return (Example){sentence_list_at(&set->source, line), sentence_list_at(&set->target, line)};
}

static bool fits(Example example, int max_length) {
    return max_int(example.source.length, example.target.length) - 1 <= max_length;
}

static Pair pair_at(const ParallelText *text, size_t line) {
    return (Pair){.source = line_list_at(&text->source, line),
                  .source_size = line_list_size_at(&text->source, line),
                  .target = line_list_at(&text->target, line),
                  .target_size = line_list_size_at(&text->target, line),
                  .ignored = text->ignored.count ? line_list_at(&text->ignored, line) : NULL};
}

static Status add_validation(Corpus *corpus, Example example, const ParallelText *text, size_t line) {
    corpus->validation.examples[corpus->validation.count++] = example;
    return add_pair(&corpus->validation_text, pair_at(text, line));
}

static Status collect_variants(StringTable *words, const ParallelText *training, const ParallelText *validation,
                               ParallelText *variants) {
    size_t word = 0;
    for (size_t line = 0; line < validation->source.count; line++) {
        Pair pair = pair_at(validation, line);
        if (!pair.ignored || !*pair.ignored) // other cells may tell two words of one spelling apart
            TRY(string_table_intern(words, pair.source, pair.source_size, &word));
    }
    for (size_t line = 0; line < training->source.count; line++) {
        Pair pair = pair_at(training, line);
        if (string_table_find(words, pair.source, pair.source_size, &word))
            TRY(add_pair(variants, pair));
    }
    return OK;
}

Status corpus_find_variants(Corpus *corpus, const ParallelText *training, const ParallelText *validation,
                            Observer *observer) {
    StringTable words = {0};
    Status status = collect_variants(&words, training, validation, &corpus->variants);
    string_table_free(&words);
    if (!status && corpus->variants.source.count)
        observer_note(observer,
                      "validation: its words are in %zu of the training pairs, whose targets count as right too, so "
                      "`eval` on its file alone may give less",
                      corpus->variants.source.count);
    return status;
}

static uint64_t source_hash(const ParallelText *text, size_t line) {
    return hash_bytes(0, line_list_at(&text->source, line), line_list_size_at(&text->source, line));
}

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// Pairs whose source hashes below `*limit` are held out, so that no source is on both sides however the corpus is
// ordered. The limit is 0 where the corpus has none to spare.
static Status find_hold_out_limit(const ExampleSet *set, const ParallelText *text, int max_length, uint64_t *limit) {
    uint64_t *hashes = NULL;
    TRY(ALLOCATE(hashes, text->source.count));
    int count = 0;
    for (size_t line = 0; line < text->source.count; line++)
        if (fits(example_at(set, line), max_length))
            hashes[count++] = source_hash(text, line);
    qsort(hashes, (size_t)count, sizeof *hashes, compare_hashes);
    int held = min_int(count / HOLD_OUT_ONE_IN, HOLD_OUT_MOST);
    while (held > 0 && held < count && hashes[held] == hashes[held - 1])
        held++;
    *limit = held > 0 && held <= count / 2 ? hashes[held] : 0;
    free(hashes);
    return OK;
}

// Marks in `held` the pairs that are not to be trained on. With none to spare, the first ones serve for both.
static Status hold_out(Corpus *corpus, const ParallelText *text, int max_length, bool *held) {
    uint64_t limit = 0;
    TRY(find_hold_out_limit(&corpus->training, text, max_length, &limit));
    TRY(ALLOCATE(corpus->validation.examples, text->source.count));
    for (size_t line = 0; line < text->source.count; line++) {
        Example example = example_at(&corpus->training, line);
        if (!fits(example, max_length))
            continue;
        held[line] = limit && source_hash(text, line) < limit;
        if (held[line] || (!limit && corpus->validation.count < HOLD_OUT_MOST))
            TRY(add_validation(corpus, example, text, line));
    }
    return OK;
}

// Once the examples point at the sentences, the lists need only their tokens.
static void drop_index(SentenceList *list) {
    free(list->ends);
    *list = (SentenceList){.tokens = list->tokens};
}

// `read` has only the counts of pairs that were left out earlier.
static Status take_training(Corpus *corpus, const bool *held, const ParallelText *read, int max_length,
                            Observer *observer) {
    ExampleSet *set = &corpus->training;
    size_t too_long = 0, lines = set->source.count;
    TRY(ALLOCATE(set->examples, lines));
    for (size_t line = 0; line < lines; line++) {
        Example example = example_at(set, line);
        if (!fits(example, max_length))
            too_long++;
        else if (!held[line])
            set->examples[set->count++] = example;
    }
    drop_index(&set->source);
    drop_index(&set->target);
    if (!set->count)
        return fail(FAULT_INPUT, "every training pair has more than %d tokens on a side: raise --max-length",
                    max_length);
    observer_note(observer, "training: %d pairs; skipped %zu with a blank side and %zu longer than --max-length %d",
                  set->count, read->blank, read->too_long + too_long, max_length);
    if (corpus->validation.count)
        observer_note(observer, "validation: %d pairs %s", corpus->validation.count,
                      (size_t)set->count + too_long < lines
                          ? "held out of the corpus"
                          : "that are trained on too, as the corpus has none to spare");
    return OK;
}

static Status take_validation(Corpus *corpus, const Tokenizer *tokenizer, const ParallelText *text, int max_length,
                              Observer *observer) {
    ExampleSet *set = &corpus->validation;
    TRY(encode(set, tokenizer, text));
    TRY(ALLOCATE(set->examples, text->source.count));
    for (size_t line = 0; line < text->source.count; line++)
        if (fits(example_at(set, line), max_length))
            TRY(add_validation(corpus, example_at(set, line), text, line));
    if (!set->count)
        return fail(FAULT_INPUT, "every validation pair has more than %d tokens on a side: raise --max-length",
                    max_length);
    observer_note(observer, "validation: %d pairs; skipped %zu with a blank side and %zu longer than --max-length %d",
                  set->count, text->blank, text->source.count - (size_t)set->count, max_length);
    return OK;
}

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

// The ratio is a quarter more than would do for all pairs but one in 1000, and one more: those are often misaligned.
static Status measure(const ExampleSet *set, TextProfile *profile) {
    float *ratios = NULL;
    TRY(ALLOCATE(ratios, set->count));
    for (int i = 0; i < set->count; i++) {
        Example example = set->examples[i];
        profile->longest_source = max_int(profile->longest_source, example.source.length);
        ratios[i] = (float)(example.target.length - LENGTH_ALLOWANCE) / (float)example.source.length;
    }
    qsort(ratios, (size_t)set->count, sizeof *ratios, compare_floats);
    float needed = ratios[set->count - 1 - (set->count < 50 ? 0 : 1 + set->count / 1000)];
    profile->length_ratio = fmax(2, ceil(1.25 * needed * 4) / 4);
    free(ratios);
    return OK;
}

// The text goes before the examples come, so that a large corpus is never in memory in both forms.
static Status split_training(Corpus *corpus, ParallelText *text, int max_length, bool holds_out, Observer *observer) {
    ParallelText read = {.blank = text->blank, .too_long = text->too_long};
    bool *held = NULL;
    TRY(ALLOCATE(held, text->source.count));
    Status status = holds_out ? hold_out(corpus, text, max_length, held) : OK;
    parallel_text_free(text);
    if (!status)
        status = take_training(corpus, held, &read, max_length, observer);
    free(held);
    return status;
}

Status corpus_build(const Tokenizer *tokenizer, ParallelText *training, const ParallelText *validation, int max_length,
                    Observer *observer, Corpus *corpus) {
    const PairDirection *direction = &training->direction;
    if (validation && directions_are_opposite(direction, &validation->direction))
        return fail(FAULT_INPUT,
                    "the training pairs go from '%s' to '%s', but the validation pairs the other way; "
                    "give the direction of both, as in --columns %s,%s",
                    direction->source, direction->target, direction->source, direction->target);
    corpus->profile.tagged = memchr(training->source.text, '\t', training->source.text_size) != NULL;
    TRY(encode(&corpus->training, tokenizer, training));
    TRY(split_training(corpus, training, max_length, !validation, observer));
    if (validation)
        TRY(take_validation(corpus, tokenizer, validation, max_length, observer));
    return measure(&corpus->training, &corpus->profile);
}

static void example_set_free(ExampleSet *set) {
    free(set->examples);
    sentence_list_free(&set->source);
    sentence_list_free(&set->target);
}

void corpus_free(Corpus *corpus) {
    example_set_free(&corpus->training);
    example_set_free(&corpus->validation);
    parallel_text_free(&corpus->validation_text);
    parallel_text_free(&corpus->variants);
    *corpus = (Corpus){0};
}
