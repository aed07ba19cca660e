#include "seq2seq/translator.h"

#include "base/random.h"
#include "ops/budget.h"

#include <math.h>
#include <string.h>

enum {
    ORDINARY_LENGTH = 48, // batches of longer sentences hold fewer of them
    SOURCE_ROW_LIMIT = 1 << 16,
    HYPOTHESIS_LIMIT = 1 << 16,
    SEARCH_BYTE_LIMIT = 1 << 29, // more gains no speed
};

typedef struct {
    size_t segment;
    int length;
} Place;

struct Translator {
    const Model *model; // the first
    Ensemble ensemble;
    TextProfile profile; // allows what any member's does
    Search *search;      // kept while it is large enough
    SearchCapacity capacity;
    size_t search_bytes;

    TranslateOptions options;
    Segments segments;
    Place *order; // of the segments, longest first
    Sentence *sources;
    int *limits;
    uint32_t *keys; // all three in that order
};

Status translator_create(const Model *model, Translator **translator) {
    TRY(ALLOCATE(*translator, 1));
    (*translator)->model = model;
    (*translator)->ensemble = (Ensemble){{model->network}, 1};
    (*translator)->profile = model->profile;
    return OK;
}

static void release_search(Translator *translator) {
    search_free(translator->search);
    translator->search = NULL;
    translator->search_bytes = 0;
}

Status translator_add_model(Translator *translator, const Model *model) {
    if (translator->ensemble.count == MAX_MEMBERS)
        return fail(FAULT_INPUT, "an ensemble has at most %d models", MAX_MEMBERS);
    const Model *first = translator->model;
    if (!tokenizer_equals(first->tokenizer, model->tokenizer) ||
        strcmp(first->options.normalize, model->options.normalize) != 0)
        return fail(FAULT_INPUT, "its vocabulary differs from the first model's: train it with --vocab-from");
    release_search(translator);
    translator->ensemble.members[translator->ensemble.count++] = model->network;
    translator->profile.longest_source = max_int(translator->profile.longest_source, model->profile.longest_source);
    translator->profile.length_ratio = fmax(translator->profile.length_ratio, model->profile.length_ratio);
    return OK;
}

const Model *translator_model(const Translator *translator) {
    return translator->model;
}

const Ensemble *translator_ensemble(const Translator *translator) {
    return &translator->ensemble;
}

static void forget_lines(Translator *translator) {
    segments_free(&translator->segments);
    free(translator->order);
    free(translator->sources);
    free(translator->limits);
    free(translator->keys);
    translator->keys = NULL;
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
    return (int)fmin(ceil(translator->profile.length_ratio * source_length) + LENGTH_ALLOWANCE, SENTENCE_LIMIT);
}

static SearchCapacity capacity_for(const Translator *translator, int sentences) {
    int longest = translator->sources[0].length;
    int rows = min_int(sentences * min_int(longest, ORDINARY_LENGTH), SOURCE_ROW_LIMIT);
    return (SearchCapacity){sentences,
                            translator->options.beam,
                            longest,
                            max_int(rows, longest),
                            translator->limits[0],
                            translator->options.no_repeat > 0};
}

// Leaves most of the free memory to others: in training, to the slices.
static SearchCapacity needed_capacity(const Translator *translator) {
    size_t free_bytes = budget_free_bytes(translator->model->network->ops) + translator->search_bytes;
    size_t bytes = (size_t)fmin((double)free_bytes / 3, SEARCH_BYTE_LIMIT);
    double wanted = fmin(translator->options.batch, (double)translator->segments.sentences.count);
    int sentences = max_int((int)fmin(wanted, (double)HYPOTHESIS_LIMIT / translator->options.beam), 1);
    for (; sentences > 1; sentences = sentences * 3 / 4) {
        Pool measured = search_measure(&translator->ensemble, capacity_for(translator, sentences));
        if (budget_fits(&measured, bytes))
            break;
    }
    return capacity_for(translator, sentences);
}

static Status reserve_search(Translator *translator) {
    SearchCapacity held = translator->capacity, needed = needed_capacity(translator);
    if (translator->search && held.beam == needed.beam && held.blocks == needed.blocks &&
        held.sentences >= needed.sentences && held.source_length >= needed.source_length &&
        held.source_rows >= needed.source_rows && held.target_length >= needed.target_length)
        return OK;
    release_search(translator);
    translator->capacity = needed;
    TRY(search_create(&translator->ensemble, needed, &translator->search));
    translator->search_bytes = search_measure(&translator->ensemble, needed).bytes;
    return OK;
}

static int longest_first(const void *left, const void *right) {
    const Place *a = left, *b = right;
    return a->length != b->length ? b->length - a->length : (a->segment > b->segment) - (a->segment < b->segment);
}

static uint32_t sample_key(const Translator *translator, size_t segment) {
    size_t line = translator->segments.items[segment].line;
    uint64_t key = hash_combine((uint64_t)translator->options.seed, translator->options.first_line + line);
    return (uint32_t)hash_combine(key, segment - translator->segments.firsts[line]);
}

Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options) {
    const Model *model = translator->model;
    if (options.alignments && ensemble_attending_member(&translator->ensemble) < 0)
        return fail(FAULT_INPUT, "--alignments needs a model with attention");
    forget_lines(translator);
    translator->options = options;
    TRY(segments_cut(model->tokenizer, options.no_copy ? NULL : &model->lexicon, translator->profile.longest_source,
                     lines, &translator->segments));
    const SentenceList *sentences = &translator->segments.sentences;
    TRY(ALLOCATE(translator->order, sentences->count));
    TRY(ALLOCATE(translator->sources, sentences->count));
    TRY(ALLOCATE(translator->limits, sentences->count));
    TRY(ALLOCATE(translator->keys, sentences->count));
    for (size_t i = 0; i < sentences->count; i++)
        translator->order[i] = (Place){i, sentence_list_at(sentences, i).length};
    qsort(translator->order, sentences->count, sizeof *translator->order, longest_first);
    for (size_t i = 0; i < sentences->count; i++) {
        translator->sources[i] = sentence_list_at(sentences, translator->order[i].segment);
        translator->limits[i] = length_limit(translator, translator->order[i].length);
        translator->keys[i] = sample_key(translator, translator->order[i].segment);
    }
    return sentences->count ? reserve_search(translator) : OK;
}

// Keeps the best hypotheses that spell any text. If none does, the source stands for its translation.
static Status keep_best(const Translator *translator, size_t place, const Hypothesis *found, Translation *kept) {
    const Tokenizer *tokenizer = translator->model->tokenizer;
    const TranslateOptions *options = &translator->options;
    size_t segment = translator->order[place].segment;
    if (found[0].target.length == 0)
        return fail(FAULT_COMPUTE, "the model's scores are not finite");
    int count = 0;
    for (int i = 0; i < options->beam && count < options->n_best; i++) {
        TRY(translation_make(tokenizer, &translator->segments, segment, &found[i], options->alignments, &kept[count]));
        if (kept[count].text)
            kept[count++].cut_short = found[i].target.length == translator->limits[place];
    }
    return count ? OK : translation_echo(tokenizer, &translator->segments, segment, found, options->alignments, kept);
}

// Attention is noted only where it will be read.
static SearchBatch batch_at(const Translator *translator, size_t first, size_t count) {
    const TranslateOptions *options = &translator->options;
    bool attends = options->alignments;
    for (size_t i = first; i < first + count; i++)
        attends |= translator->segments.items[translator->order[i].segment].spans.count > 0;
    return (SearchBatch){.sources = translator->sources + first,
                         .limits = translator->limits + first,
                         .keys = options->sample ? translator->keys + first : NULL,
                         .count = (int)count,
                         .temperature = (float)options->temperature,
                         .length_penalty = (float)options->length_penalty,
                         .no_repeat = options->no_repeat,
                         .attends = attends && ensemble_attending_member(&translator->ensemble) >= 0};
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
        TRY(search_run(translator->search, batch_at(translator, first, count), &found));
        for (size_t i = 0; i < count; i++)
            TRY(keep_best(translator, first + i, found + i * (size_t)capacity.beam,
                          parts + translator->order[first + i].segment * n_best));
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
            TRY(translation_join(parts + first * n_best, count, n_best, rank, *translations + line * n_best + rank));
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

typedef struct {
    Translator *translator;
    const LineList *lines;
    TranslateOptions options;
    Translation **translations;
} Request;

static Status serve(void *context) {
    const Request *request = context;
    TRY(translator_prepare(request->translator, request->lines, request->options));
    return translator_run(request->translator, request->translations);
}

static void release(void *context) {
    release_search(((const Request *)context)->translator);
}

Status translator_translate(Translator *translator, const LineList *lines, TranslateOptions options,
                            Translation **translations) {
    Request request = {translator, lines, options, translations};
    return budget_retry_and_warn(translator->model->network->ops,
                                 (Attempt){serve, release, &request, ensemble_largest_bytes(&translator->ensemble)});
}
