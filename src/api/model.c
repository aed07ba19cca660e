#include "api/handles.h"
#include "api/links.h"
#include "base/clock.h"
#include "seq2seq/decode/model_text.h"
#include "seq2seq/decode/scorer.h"
#include "seq2seq/translator.h"

_Static_assert((int)CLSEQ_WARNING_LOST == WARNING_LOST && (int)CLSEQ_WARNING_CAPPED == WARNING_CAPPED &&
                   (int)CLSEQ_WARNING_SEVERED == WARNING_SEVERED && (int)CLSEQ_WARNING_LOOP == WARNING_LOOP &&
                   (int)CLSEQ_WARNING_UNKNOWN == WARNING_UNKNOWN && (int)CLSEQ_WARNING_UNSEEN == WARNING_UNSEEN &&
                   (int)CLSEQ_WARNING_UNTAGGED == WARNING_UNTAGGED,
               "a warning's kind is its public one");

static const double ASK_SECONDS = 0.1;

struct clseq_model {
    Model members[MAX_MEMBERS]; // the first speaks for all in matters of text
    size_t count;
    Translator *translator;
    bool (*interrupted)(void *context);
    void *interrupted_context;
    double asked_at;
};

struct clseq_results {
    clseq_result *entries; // [lines, ranks]
    size_t lines, ranks;
    Translation *translations; // the entries point into these, or into the scores
    Scores scores;
};

#define ROW(...) LINK_ROW(clseq_translate_options, __VA_ARGS__)
const Links TRANSLATE_LINKS[] = {{TRANSLATE_SETTINGS, (const size_t[]){TRANSLATE_ROWS(ROW)}, 0}, {0}};

static Status add_member(Ops *ops, const char *path, clseq_model *model) {
    TRY(REQUIRE(path));
    Model *member = &model->members[model->count];
    TRY(model_load(ops, path, false, member));
    if (model->count++ == 0)
        return translator_create(member, &model->translator);
    return status_prefix(translator_add_model(model->translator, member), "%s", path);
}

static Status load(clseq_device *device, const char *const *paths, size_t count, clseq_model **model) {
    TRY(REQUIRE(device));
    TRY(REQUIRE(paths));
    if (count < 1 || count > MAX_MEMBERS)
        return fail(FAULT_INPUT, "an ensemble has 1 to %d models, not %zu", MAX_MEMBERS, count);
    TRY(ALLOCATE(*model, 1));
    for (size_t i = 0; i < count; i++)
        TRY(add_member(ops_of(device), paths[i], *model));
    return OK;
}

clseq_error *clseq_model_load(clseq_device *device, const char *path, clseq_model **model) {
    return clseq_model_load_ensemble(device, &path, 1, model);
}

clseq_error *clseq_model_load_ensemble(clseq_device *device, const char *const *paths, size_t count,
                                       clseq_model **model) {
    if (!model)
        return error_of(REQUIRE(model));
    *model = NULL;
    Status status = load(device, paths, count, model);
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
    for (size_t i = 0; i < model->count; i++)
        model_release(&model->members[i]);
    free(model);
}

const Translator *translator_of(const clseq_model *model) {
    return model->translator;
}

const clseq_result *clseq_results_at(const clseq_results *results, size_t line, size_t rank) {
    if (!results || line >= results->lines || rank >= results->ranks)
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

void clseq_model_watch(clseq_model *model, bool (*interrupted)(void *context), void *context) {
    if (!model)
        return;
    model->interrupted = interrupted;
    model->interrupted_context = context;
    model->asked_at = 0;
}

static Status before_operation(void *context) {
    clseq_model *model = context;
    if (!model->interrupted || clock_seconds() - model->asked_at < ASK_SECONDS)
        return OK;
    if (model->interrupted(model->interrupted_context))
        return fail(FAULT_SYSTEM, "the call was interrupted");
    model->asked_at = clock_seconds();
    return OK;
}

static void start_watch(clseq_model *model) {
    Ops *ops = model->members[0].network->ops;
    ops->watch = model->interrupted ? before_operation : NULL;
    ops->watch_context = model;
}

// Passes on the outcome of the work. After a failure, nothing of that work is left queued or sticking.
static Status end_watch(const clseq_model *model, Status outcome) {
    Ops *ops = model->members[0].network->ops;
    ops->watch = NULL;
    if (outcome) {
        status_free(ops_status(ops));
        status_free(ops_finish(ops));
    }
    return outcome;
}

clseq_translate_options translate_options_export(const TranslateOptions *options) {
    clseq_translate_options exported = {.size = sizeof exported,
                                        .first_line = options->first_line,
                                        .glossary = (const clseq_glossary *)options->glossary,
                                        .markup = options->markup};
    links_export(TRANSLATE_LINKS, options, &exported);
    return exported;
}

void clseq_translate_options_init(clseq_translate_options *options, size_t size) {
    TranslateOptions unset = translate_options_unset();
    clseq_translate_options defaults = translate_options_export(&unset);
    options_export(options, size, &defaults, sizeof defaults);
}

static Status import_options(const clseq_translate_options *given, TranslateOptions *options) {
    *options = translate_options_unset();
    clseq_translate_options asked = translate_options_export(options);
    TRY(options_import(&asked, sizeof asked, given));
    links_import(TRANSLATE_LINKS, &asked, options);
    options->first_line = asked.first_line;
    options->glossary = (const struct Glossary *)asked.glossary;
    options->markup = asked.markup;
    return translate_options_complete(options);
}

static clseq_result result_of(const Translation *found, double length_penalty) {
    return (clseq_result){
        .text = found->text,
        .logprob = found->logprob,
        .score = hypothesis_score(found->logprob - found->penalty, (int)found->target.count, length_penalty),
        .cut_short = found->cut_short,
        .source_ids = found->source.ids,
        .target_ids = found->target.ids,
        .source_length = found->source.count,
        .target_length = found->target.count,
        .alignment = found->alignment.ids,
        .alignment_length = found->alignment.count,
        .warnings = (const char *const *)found->warnings.messages,
        .warning_count = found->warnings.count,
        .warning_kinds = found->warnings.kinds};
}

static Status translate(clseq_model *model, const char *const *lines, size_t count,
                        const clseq_translate_options *given, LineList *clean, clseq_results **results) {
    TRY(REQUIRE(model));
    TRY(count ? REQUIRE(lines) : OK);
    TranslateOptions options;
    TRY(import_options(given, &options));
    bool indented = options.markup || translator_reads_running_text(model->translator);
    LineForm form = options.raw ? LINES_RAW : indented ? LINES_INDENTED : LINES_PLAIN;
    TRY(model_clean_lines(&model->members[0], lines, count, form, clean));
    TRY(results_create(count, (size_t)options.n_best, results));
    start_watch(model);
    TRY(end_watch(model, translator_translate(model->translator, clean, options, &(*results)->translations)));
    for (size_t i = 0; i < count * (size_t)options.n_best; i++) {
        Translation *found = &(*results)->translations[i];
        if (found->text)
            TRY(model_finish_text(&model->members[0], &found->text));
        (*results)->entries[i] = result_of(found, options.length_penalty);
    }
    return OK;
}

clseq_error *clseq_translate(clseq_model *model, const char *const *lines, size_t count,
                             const clseq_translate_options *options, clseq_results **results) {
    if (!results)
        return error_of(REQUIRE(results));
    *results = NULL;
    LineList clean = {0};
    Status status = translate(model, lines, count, options, &clean, results);
    line_list_free(&clean);
    return hand_over(status, results);
}

static Status score(clseq_model *model, const LineList *sources, const LineList *targets, clseq_results **results) {
    TRY(results_create(sources->count, 1, results));
    Scores *scores = &(*results)->scores;
    const Ensemble *ensemble = translator_ensemble(model->translator);
    start_watch(model);
    TRY(end_watch(model, scores_compute(ensemble, model->members[0].tokenizer, sources, targets, scores)));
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
    if (!results)
        return error_of(REQUIRE(results));
    *results = NULL;
    LineList clean_sources = {0}, clean_targets = {0};
    Status status = !model ? REQUIRE(model) : !count ? OK : !sources ? REQUIRE(sources) : REQUIRE(targets);
    if (!status)
        status = model_clean_lines(&model->members[0], sources, count, LINES_PLAIN, &clean_sources);
    if (!status)
        status = model_clean_lines(&model->members[0], targets, count, LINES_PLAIN, &clean_targets);
    if (!status)
        status = score(model, &clean_sources, &clean_targets, results);
    line_list_free(&clean_sources);
    line_list_free(&clean_targets);
    return hand_over(status, results);
}
