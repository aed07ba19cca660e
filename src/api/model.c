#include "api/handles.h"
#include "seq2seq/model_text.h"
#include "seq2seq/scorer.h"
#include "seq2seq/translator.h"

struct clseq_model {
    Model model;
    Translator *translator;
};

struct clseq_results {
    clseq_result *entries; // [lines, ranks]
    size_t lines, ranks;
    Translation *translations; // the entries point into these, or into the scores
    Scores scores;
};

static const clseq_translate_options DEFAULTS = {
    .beam = CLSEQ_AUTO, .n_best = CLSEQ_AUTO, .batch = CLSEQ_AUTO, .max_length = CLSEQ_AUTO};

static Status load(Ops *ops, const char *path, clseq_model **model) {
    TRY(ALLOCATE(*model, 1));
    TRY(model_load(ops, path, false, &(*model)->model));
    return translator_create(&(*model)->model, &(*model)->translator);
}

clseq_error *clseq_model_load(clseq_device *device, const char *path, clseq_model **model) {
    Status status = load(ops_of(device), path, model);
    if (status) {
        clseq_model_free(*model);
        *model = NULL;
    }
    return error_of(status);
}

void clseq_model_free(clseq_model *model) {
    if (!model)
        return;
    translator_free(model->translator);
    model_release(&model->model);
    free(model);
}

const clseq_result *clseq_results_at(const clseq_results *results, size_t line, size_t rank) {
    if (line >= results->lines || rank >= results->ranks)
        return NULL;
    const clseq_result *result = &results->entries[line * results->ranks + rank];
    return rank == 0 || result->text ? result : NULL;
}

void clseq_results_free(clseq_results *results) {
    if (!results)
        return;
    translations_free(results->translations, results->lines * results->ranks);
    scores_free(&results->scores);
    free(results->entries);
    free(results);
}

static Status results_create(size_t lines, size_t ranks, clseq_results **results) {
    TRY(ALLOCATE(*results, 1));
    (*results)->lines = lines;
    (*results)->ranks = ranks;
    return ALLOCATE((*results)->entries, lines * ranks);
}

static clseq_error *hand_over(Status status, clseq_results **results) {
    if (status) {
        clseq_results_free(*results);
        *results = NULL;
    }
    return error_of(status);
}

void clseq_translate_options_init(clseq_translate_options *options, size_t size) {
    options_export(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static Status translate(clseq_model *model, const LineList *lines, const clseq_translate_options *given,
                        clseq_results **results) {
    clseq_translate_options asked = DEFAULTS;
    TRY(options_import(&asked, sizeof asked, given));
    TranslateOptions options = {asked.beam, asked.n_best, asked.batch, asked.max_length};
    TRY(translate_options_complete(&options));
    TRY(results_create(lines->count, (size_t)options.n_best, results));
    TRY(translator_prepare(model->translator, lines, options));
    TRY(translator_run(model->translator, &(*results)->translations));
    for (size_t i = 0; i < lines->count * (size_t)options.n_best; i++) {
        Translation *found = &(*results)->translations[i];
        if (found->text)
            TRY(model_finish_text(&model->model, &found->text));
        (*results)->entries[i] = (clseq_result){.text = found->text,
                                                .logprob = found->logprob,
                                                .score = found->logprob / max_int(found->tokens, 1),
                                                .cut_short = found->cut_short};
    }
    return OK;
}

clseq_error *clseq_translate(clseq_model *model, const char *const *lines, size_t count,
                             const clseq_translate_options *options, clseq_results **results) {
    *results = NULL;
    LineList clean = {0};
    Status status = model_clean_lines(&model->model, lines, count, &clean);
    if (!status)
        status = translate(model, &clean, options, results);
    line_list_free(&clean);
    return hand_over(status, results);
}

static Status score(const Model *model, const LineList *sources, const LineList *targets, clseq_results **results) {
    TRY(results_create(sources->count, 1, results));
    Scores *scores = &(*results)->scores;
    TRY(scores_compute(model, sources, targets, scores));
    for (size_t i = 0; i < sources->count; i++) {
        Sentence source = sentence_list_at(&scores->source, i), target = sentence_list_at(&scores->target, i);
        (*results)->entries[i] = (clseq_result){.logprob = scores->logprobs[i],
                                                .score = scores->logprobs[i] / target.length,
                                                .source_ids = source.ids,
                                                .target_ids = target.ids,
                                                .source_length = (size_t)source.length,
                                                .target_length = (size_t)target.length};
    }
    return OK;
}

clseq_error *clseq_score(clseq_model *model, const char *const *sources, const char *const *targets, size_t count,
                         clseq_results **results) {
    *results = NULL;
    LineList clean_sources = {0}, clean_targets = {0};
    Status status = model_clean_lines(&model->model, sources, count, &clean_sources);
    if (!status)
        status = model_clean_lines(&model->model, targets, count, &clean_targets);
    if (!status)
        status = score(&model->model, &clean_sources, &clean_targets, results);
    line_list_free(&clean_sources);
    line_list_free(&clean_targets);
    return hand_over(status, results);
}
