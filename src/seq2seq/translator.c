#include "seq2seq/translator.h"

#include "seq2seq/search.h"
#include "seq2seq/segments.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_BEAM = 5,
    DEFAULT_BATCH = 512,
    ORDINARY_LENGTH = 48, // batches of longer sentences hold fewer of them
    SOURCE_ROW_LIMIT = 1 << 16,
    ELEMENT_LIMIT = 1 << 26, // in the largest buffer of a search
};

typedef struct {
    size_t segment;
    int length;
} Place;

struct Translator {
    const Model *model;
    Search *search; // kept while it is large enough
    SearchCapacity capacity;

    TranslateOptions options;
    Segments segments;
    Place *order; // of the segments, longest first
    Sentence *sources;
    int *limits; // both in that order
};

Status translate_options_complete(TranslateOptions *options) {
    static const Setting SETTINGS[] = {
        {"beam", offsetof(TranslateOptions, beam), 1, MAX_BEAM, .kind = SETTING_INT},
        {"n-best", offsetof(TranslateOptions, n_best), 1, MAX_BEAM, .kind = SETTING_INT},
        {"batch", offsetof(TranslateOptions, batch), 1, 1 << 20, .kind = SETTING_INT},
        {"max-length", offsetof(TranslateOptions, max_length), 1, SENTENCE_LIMIT - 1, .kind = SETTING_INT},
        {0},
    };
    TRY(settings_check(SETTINGS, options));
    default_int(&options->n_best, 1);
    default_int(&options->beam, max_int(DEFAULT_BEAM, options->n_best));
    default_int(&options->batch, DEFAULT_BATCH);
    if (options->n_best > options->beam)
        return fail(FAULT_INPUT, "--n-best %d needs a --beam at least as wide, not %d", options->n_best, options->beam);
    return OK;
}

Status translator_create(const Model *model, Translator **translator) {
    TRY(ALLOCATE(*translator, 1));
    (*translator)->model = model;
    return OK;
}

static void forget_lines(Translator *translator) {
    segments_free(&translator->segments);
    free(translator->order);
    free(translator->sources);
    free(translator->limits);
    translator->order = NULL;
    translator->sources = NULL;
    translator->limits = NULL;
}

void translator_free(Translator *translator) {
    if (!translator)
        return;
    forget_lines(translator);
    search_free(translator->search);
    free(translator);
}

static int length_limit(const Translator *translator, int source_length) {
    if (translator->options.max_length != UNSET)
        return translator->options.max_length + 1;
    return (int)fmin(ceil(translator->model->profile.length_ratio * source_length) + LENGTH_ALLOWANCE, SENTENCE_LIMIT);
}

static SearchCapacity needed_capacity(const Translator *translator) {
    const Network *network = translator->model->network;
    int beam = translator->options.beam, longest = translator->sources[0].length, limit = translator->limits[0];
    // A hypothesis has a row of logits, of gates, of attention weights and of back-pointers.
    int row = max_int(max_int(network->architecture.vocabulary, 4 * network->architecture.width),
                      max_int(longest, 2 * limit));
    double elements = fmin(ELEMENT_LIMIT, (double)network->ops->buffer_limit_bytes / 8);
    double wanted = fmin(translator->options.batch, (double)translator->segments.sentences.count);
    int sentences = max_int((int)fmin(wanted, elements / row / beam), 1);
    int rows = min_int(sentences * min_int(longest, ORDINARY_LENGTH), SOURCE_ROW_LIMIT);
    return (SearchCapacity){sentences, beam, longest, max_int(rows, longest), limit};
}

static Status reserve_search(Translator *translator) {
    SearchCapacity held = translator->capacity, needed = needed_capacity(translator);
    if (translator->search && held.beam == needed.beam && held.sentences >= needed.sentences &&
        held.source_length >= needed.source_length && held.source_rows >= needed.source_rows &&
        held.target_length >= needed.target_length)
        return OK;
    search_free(translator->search);
    translator->search = NULL;
    translator->capacity = needed;
    return search_create(translator->model->network, needed, &translator->search);
}

static int longest_first(const void *left, const void *right) {
    const Place *a = left, *b = right;
    return a->length != b->length ? b->length - a->length : (a->segment > b->segment) - (a->segment < b->segment);
}

Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options) {
    const Model *model = translator->model;
    forget_lines(translator);
    translator->options = options;
    TRY(segments_cut(model->tokenizer, model->profile.longest_source, lines, &translator->segments));
    const SentenceList *sentences = &translator->segments.sentences;
    TRY(ALLOCATE(translator->order, sentences->count));
    TRY(ALLOCATE(translator->sources, sentences->count));
    TRY(ALLOCATE(translator->limits, sentences->count));
    for (size_t i = 0; i < sentences->count; i++)
        translator->order[i] = (Place){i, sentence_list_at(sentences, i).length};
    qsort(translator->order, sentences->count, sizeof *translator->order, longest_first);
    for (size_t i = 0; i < sentences->count; i++) {
        translator->sources[i] = sentence_list_at(sentences, translator->order[i].segment);
        translator->limits[i] = length_limit(translator, translator->order[i].length);
    }
    return sentences->count ? reserve_search(translator) : OK;
}

// Keeps the best hypotheses that spell any text. If none does, the source stands for its translation.
static Status keep_best(const Translator *translator, size_t place, const Hypothesis *found, Translation *kept) {
    const Tokenizer *tokenizer = translator->model->tokenizer;
    if (found[0].target.length == 0)
        return fail(FAULT_COMPUTE, "the model's scores are not finite");
    int count = 0;
    for (int i = 0; i < translator->options.beam && count < translator->options.n_best; i++) {
        Sentence target = found[i].target;
        char *text = NULL;
        TRY(tokenizer_decode(tokenizer, SIDE_TARGET, target.ids, (size_t)target.length, &text));
        if (*text)
            kept[count++] =
                (Translation){text, found[i].logprob, target.length, target.length == translator->limits[place]};
        else
            free(text);
    }
    if (count)
        return OK;
    Sentence source = translator->sources[place];
    *kept = (Translation){.logprob = found[0].logprob, .tokens = found[0].target.length};
    return tokenizer_decode(tokenizer, SIDE_SOURCE, source.ids, (size_t)source.length, &kept->text);
}

// `parts` is [segments, n_best].
static Status translate_segments(Translator *translator, Translation *parts) {
    SearchCapacity capacity = translator->capacity;
    size_t total = translator->segments.sentences.count, n_best = (size_t)translator->options.n_best;
    for (size_t first = 0, count = 0; first < total; first += count) {
        int most = min_int(min_int(capacity.sentences, translator->options.batch),
                           capacity.source_rows / translator->sources[first].length);
        count = total - first < (size_t)most ? total - first : (size_t)most;
        const Hypothesis *found = NULL;
        TRY(search_run(translator->search, translator->sources + first, translator->limits + first, (int)count,
                       &found));
        for (size_t i = 0; i < count; i++)
            TRY(keep_best(translator, first + i, found + i * (size_t)capacity.beam,
                          parts + translator->order[first + i].segment * n_best));
    }
    return OK;
}

// The translation of this rank, or else the worst that there is.
static const Translation *ranked(const Translation *translations, size_t rank) {
    while (!translations[rank].text)
        rank--;
    return &translations[rank];
}

// A line's translation of some rank is made of its segments' translations of that rank. `parts` is [count, n_best].
static Status join(const Translation *parts, size_t count, size_t n_best, size_t rank, Translation *joined) {
    size_t size = 0;
    bool exists = rank == 0;
    for (size_t i = 0; i < count; i++) {
        exists |= parts[i * n_best + rank].text != NULL;
        size += strlen(ranked(parts + i * n_best, rank)->text) + 1;
    }
    if (!exists)
        return OK;
    TRY(ALLOCATE(joined->text, size));
    char *end = joined->text;
    for (size_t i = 0; i < count; i++) {
        const Translation *part = ranked(parts + i * n_best, rank);
        if (i > 0 && !ends_in_wide_stop(joined->text, (size_t)(end - joined->text)))
            *end++ = ' ';
        end = stpcpy(end, part->text);
        joined->logprob += part->logprob;
        joined->tokens += part->tokens;
        joined->cut_short |= part->cut_short;
    }
    return OK;
}

static Status translate_lines(Translator *translator, Translation *parts, Translation **translations) {
    const Segments *segments = &translator->segments;
    size_t n_best = (size_t)translator->options.n_best;
    TRY(ALLOCATE(*translations, segments->lines * n_best));
    TRY(translate_segments(translator, parts));
    for (size_t line = 0; line < segments->lines; line++) {
        size_t first = segments->firsts[line], count = segments->firsts[line + 1] - first;
        for (size_t rank = 0; rank < n_best; rank++)
            TRY(join(parts + first * n_best, count, n_best, rank, *translations + line * n_best + rank));
    }
    return OK;
}

Status translator_run(Translator *translator, Translation **translations) {
    size_t n_best = (size_t)translator->options.n_best, part_count = translator->segments.sentences.count * n_best;
    Translation *parts = NULL;
    TRY(ALLOCATE(parts, part_count));
    Status status = translate_lines(translator, parts, translations);
    translations_free(parts, part_count);
    if (status) {
        translations_free(*translations, translator->segments.lines * n_best);
        *translations = NULL;
    }
    return status;
}

void translations_free(Translation *translations, size_t count) {
    for (size_t i = 0; translations && i < count; i++)
        free(translations[i].text);
    free(translations);
}
