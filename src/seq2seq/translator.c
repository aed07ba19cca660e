#include "seq2seq/translator.h"

#include "base/random.h"
#include "ops/budget.h"
#include "seq2seq/text/passage.h"
#include "seq2seq/text/raw/translation.h"
#include "seq2seq/text/unseen.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    ORDINARY_LENGTH = 48, // batches of longer sentences hold fewer of them
    SOURCE_ROW_LIMIT = 1 << 16,
    HYPOTHESIS_LIMIT = 1 << 16,
    SEARCH_BYTE_LIMIT = 1 << 29, // more gains no speed
    NEVER_CUT_BELOW = 32,        // tokens in a sentence
};
_Static_assert((int)MOST_RANKS >= MAX_BEAM, "a passage has room for any --n-best");

typedef struct {
    size_t sentence;
    int length;
} Place;

// Some lines, and their sentences on the way through the search. All zeros is empty.
typedef struct {
    TranslateOptions options;
    size_t lines;
    Passage passage;
    RawSegments raw;        // in its place, under --raw
    Translation *raw_parts; // [segments, n_best], while it runs
    const SentenceList *sentences;

    size_t count; // of the sentences in this round
    Place *order; // of those, longest first
    Sentence *sources;
    int *limits;
    uint32_t *keys; // all three in that order
} Work;

struct Translator {
    const Model *model; // the first
    Ensemble ensemble;
    TextProfile profile; // allows what any member's does
    Language language;
    bool running_text;
    Search *search; // kept while it is large enough
    SearchCapacity capacity;
    size_t search_bytes;
    Work work;
};

Status translator_create(const Model *model, Translator **translator) {
    TRY(ALLOCATE(*translator, 1));
    (*translator)->model = model;
    (*translator)->ensemble = (Ensemble){{model->network}, 1};
    (*translator)->profile = model->profile;
    (*translator)->language = language_of(model->tokenizer, &model->lexicon, &model->habits);
    (*translator)->running_text = (*translator)->language.rules.running_text;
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

bool translator_reads_running_text(const Translator *translator) {
    return translator->running_text;
}

static void work_free(Work *work) {
    passage_free(&work->passage);
    raw_segments_free(&work->raw);
    free(work->order);
    free(work->sources);
    free(work->limits);
    free(work->keys);
    *work = (Work){0};
}

void translator_free(Translator *translator) {
    if (!translator)
        return;
    work_free(&translator->work);
    language_free(&translator->language);
    search_free(translator->search);
    free(translator);
}

static int length_limit(const Translator *translator, const Work *work, int source_length) {
    if (work->options.max_length != UNSET)
        return work->options.max_length + 1;
    return (int)fmin(ceil(translator->profile.length_ratio * source_length) + LENGTH_ALLOWANCE, SENTENCE_LIMIT);
}

static SearchCapacity capacity_for(const Translator *translator, int sentences, int longest) {
    const Work *work = &translator->work;
    int rows = min_int(sentences * min_int(longest, ORDINARY_LENGTH), SOURCE_ROW_LIMIT);
    return (SearchCapacity){sentences,
                            work->options.beam,
                            longest,
                            max_int(rows, longest),
                            length_limit(translator, work, longest),
                            work->options.no_repeat > 0};
}

// Leaves most of the free memory to others: in training, to the slices.
static SearchCapacity needed_capacity(const Translator *translator) {
    const Work *work = &translator->work;
    size_t free_bytes = budget_free_bytes(translator->model->network->ops) + translator->search_bytes;
    size_t bytes = (size_t)fmin((double)free_bytes / 3, SEARCH_BYTE_LIMIT);
    int longest = 0;
    for (size_t i = 0; i < work->sentences->count; i++)
        longest = max_int(longest, sentence_list_at(work->sentences, i).length);
    double wanted = fmin(work->options.batch, (double)work->sentences->count);
    int sentences = max_int((int)fmin(wanted, (double)HYPOTHESIS_LIMIT / work->options.beam), 1);
    for (; sentences > 1; sentences = sentences * 3 / 4) {
        Pool measured = search_measure(&translator->ensemble, capacity_for(translator, sentences, longest));
        if (budget_fits(&measured, bytes))
            break;
    }
    return capacity_for(translator, sentences, longest);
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

static Status cut_lines(Translator *translator, Work *work, const LineList *lines, int most_tokens) {
    const Model *model = translator->model;
    const TranslateOptions *options = &work->options;
    int longest = min_int(translator->profile.longest_source, most_tokens);
    if (options->raw) {
        work->sentences = &work->raw.sentences;
        return raw_segments_cut(model->tokenizer, options->no_copy ? NULL : &model->lexicon, longest, lines,
                                &work->raw);
    }
    work->sentences = &work->passage.sentences;
    translator->language.rules.running_text = translator->running_text || options->markup;
    CutRules cutting = {&translator->language,
                        options->glossary,
                        !options->no_copy,
                        longest,
                        min_int(max_int(2 * longest, NEVER_CUT_BELOW), most_tokens),
                        options->markup};
    return passage_prepare(&work->passage, lines,
                           (PassageOptions){cutting, model->profile.tagged, options->alignments, options->sample,
                                            (size_t)options->n_best});
}

static Status work_prepare(Translator *translator, Work *work, const LineList *lines, TranslateOptions options,
                           int most_tokens) {
    *work = (Work){options, .lines = lines->count};
    TRY(cut_lines(translator, work, lines, most_tokens));
    TRY(ALLOCATE(work->order, work->sentences->count));
    TRY(ALLOCATE(work->sources, work->sentences->count));
    TRY(ALLOCATE(work->limits, work->sentences->count));
    return ALLOCATE(work->keys, work->sentences->count);
}

Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options) {
    if (options.alignments && ensemble_attending_member(&translator->ensemble) < 0)
        return fail(FAULT_INPUT, "--alignments needs a model with attention");
    work_free(&translator->work);
    TRY(work_prepare(translator, &translator->work, lines, options, INT_MAX));
    return translator->work.sentences->count ? reserve_search(translator) : OK;
}

static int longest_first(const void *left, const void *right) {
    const Place *a = left, *b = right;
    return a->length != b->length ? b->length - a->length : (a->sentence > b->sentence) - (a->sentence < b->sentence);
}

static uint32_t sample_key(const Work *work, size_t sentence) {
    bool raw = work->options.raw;
    size_t line = raw ? work->raw.items[sentence].line : work->passage.variants[sentence].line;
    size_t segment = raw ? sentence : work->passage.variants[sentence].segment;
    uint64_t key = hash_combine((uint64_t)work->options.seed, work->options.first_line + line);
    return (uint32_t)hash_combine(key, segment - (raw ? work->raw.firsts : work->passage.firsts)[line]);
}

// Only lines that are translated aside can be beyond the capacity.
static void arrange_round(const Translator *translator, Work *work, int round) {
    work->count = 0;
    for (size_t i = 0; i < work->sentences->count; i++) {
        int length = sentence_list_at(work->sentences, i).length;
        if ((work->options.raw ? round == 0 : passage_wants(&work->passage, i, round)) &&
            length <= translator->capacity.source_length)
            work->order[work->count++] = (Place){i, length};
    }
    qsort(work->order, work->count, sizeof *work->order, longest_first);
    for (size_t i = 0; i < work->count; i++) {
        work->sources[i] = sentence_list_at(work->sentences, work->order[i].sentence);
        work->limits[i] = length_limit(translator, work, work->order[i].length);
        work->keys[i] = sample_key(work, work->order[i].sentence);
    }
}

// Keeps the best hypotheses that spell any text. If none does, the source stands for its translation.
static Status keep_raw(const Tokenizer *tokenizer, const Work *work, size_t place, const Hypothesis *found) {
    const TranslateOptions *options = &work->options;
    size_t segment = work->order[place].sentence;
    Translation *kept = work->raw_parts + segment * (size_t)options->n_best;
    int count = 0;
    for (int i = 0; i < options->beam && count < options->n_best; i++) {
        TRY(raw_translation_make(tokenizer, &work->raw, segment, &found[i], options->alignments, &kept[count]));
        if (kept[count].text)
            kept[count++].cut_short = found[i].target.length == work->limits[place];
    }
    return count ? OK : raw_translation_echo(tokenizer, &work->raw, segment, found, options->alignments, kept);
}

// `found` and `ranked` are [beam].
static void rank_with_ngrams(const Model *model, const TranslateOptions *options, Sentence source,
                             const Hypothesis *found, Hypothesis *ranked) {
    float doubts[MAX_BEAM];
    for (int i = 0; i < options->beam; i++)
        doubts[i] = letter_ngrams_logprob(&model->ngrams, source, found[i].target);
    logprobs_to_doubts(doubts, options->beam);
    for (int i = 0; i < options->beam; i++) {
        Hypothesis doubted = found[i];
        doubted.penalty = (float)model->ngram_weight * doubts[i];
        doubted.score =
            hypothesis_score((double)doubted.logprob - doubted.penalty, doubted.target.length, options->length_penalty);
        hypothesis_insert(ranked, i, doubted);
    }
}

static Status keep_best(const Translator *translator, Work *work, size_t place, const Hypothesis *found) {
    if (found[0].target.length == 0)
        return fail(FAULT_COMPUTE, "the model's scores are not finite");
    Hypothesis ranked[MAX_BEAM];
    if (translator->model->ngram_weight > 0 && !work->options.sample) {
        rank_with_ngrams(translator->model, &work->options, work->sources[place], found, ranked);
        found = ranked;
    }
    if (work->options.raw)
        return keep_raw(translator->model->tokenizer, work, place, found);
    return passage_offer(&work->passage, work->order[place].sentence, found, (size_t)work->options.beam,
                         work->limits[place]);
}

// Attention is noted only where it will be read.
static SearchBatch batch_at(const Translator *translator, const Work *work, size_t first, size_t count) {
    const TranslateOptions *options = &work->options;
    bool attends = options->alignments;
    for (const Place *place = work->order + first; place < work->order + first + count; place++)
        attends |= options->raw ? work->raw.items[place->sentence].spans.count > 0
                                : passage_needs_attention(&work->passage, place->sentence);
    for (size_t i = first; i < first + count && ensemble_copying_member(&translator->ensemble) >= 0; i++)
        attends |= has_unseen(work->sources[i]);
    return (SearchBatch){.sources = work->sources + first,
                         .limits = work->limits + first,
                         .keys = options->sample ? work->keys + first : NULL,
                         .count = (int)count,
                         .temperature = (float)options->temperature,
                         .length_penalty = (float)options->length_penalty,
                         .no_repeat = options->no_repeat,
                         .attends = attends && ensemble_attending_member(&translator->ensemble) >= 0};
}

static Status search_round(Translator *translator, Work *work) {
    SearchCapacity capacity = translator->capacity;
    for (size_t first = 0, count = 0; first < work->count; first += count) {
        int most = min_int(min_int(capacity.sentences, work->options.batch),
                           capacity.source_rows / work->sources[first].length);
        count = work->count - first < (size_t)most ? work->count - first : (size_t)most;
        const Hypothesis *found = NULL;
        TRY(search_run(translator->search, batch_at(translator, work, first, count), &found));
        for (size_t i = 0; i < count; i++)
            TRY(keep_best(translator, work, first + i, found + i * (size_t)capacity.beam));
    }
    return OK;
}

static Status join_raw(const Work *work, Translation *translations) {
    size_t n_best = (size_t)work->options.n_best;
    for (size_t line = 0; line < work->lines; line++) {
        size_t first = work->raw.firsts[line], count = work->raw.firsts[line + 1] - first;
        for (size_t rank = 0; rank < n_best; rank++)
            TRY(raw_translation_join(work->raw_parts + first * n_best, count, n_best, rank,
                                     translations + line * n_best + rank));
    }
    return OK;
}

static Status translate_lines(Translator *translator, Work *work, Translation **translations) {
    TRY(ALLOCATE(*translations, work->lines * (size_t)work->options.n_best));
    for (int round = 0; round < MOST_VARIANTS; round++) {
        arrange_round(translator, work, round);
        TRY(search_round(translator, work));
    }
    return work->options.raw ? join_raw(work, *translations) : passage_join(&work->passage, *translations);
}

static Status work_run(Translator *translator, Work *work, Translation **translations) {
    size_t n_best = (size_t)work->options.n_best, part_count = work->raw.sentences.count * n_best;
    TRY(ALLOCATE(work->raw_parts, part_count));
    Status status = translate_lines(translator, work, translations);
    translations_free(work->raw_parts, part_count);
    work->raw_parts = NULL;
    passage_forget(&work->passage);
    if (status) {
        translations_free(*translations, work->lines * n_best);
        *translations = NULL;
    }
    return status;
}

Status translator_run(Translator *translator, Translation **translations) {
    return work_run(translator, &translator->work, translations);
}

Status translator_run_aside(Translator *translator, const LineList *lines, Translation **translations) {
    TranslateOptions options = translator->work.options;
    options.raw = options.no_copy = false;
    options.n_best = 1;
    Work work;
    Status status = work_prepare(translator, &work, lines, options, translator->capacity.source_length);
    if (!status)
        status = work_run(translator, &work, translations);
    work_free(&work);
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
