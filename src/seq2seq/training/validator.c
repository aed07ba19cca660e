#include "seq2seq/training/validator.h"

#include "seq2seq/metrics/reference_sets.h"
#include "seq2seq/training/validator_ranking.h"
#include "seq2seq/training/validator_samples.h"
#include "seq2seq/translator.h"

#include <math.h>
#include <string.h>

struct Validator {
    Model *model;
    const ExampleSet *set;
    const SlicedPass *pass;
    Translator *translator;
    ValidMetric metric;
    LineList references; // one for each row of `sets`
    ReferenceSets sets;
    const char **hypotheses;
    double *logprobs;
    Samples samples;
    const LineList *sources;   // those to translate: the samples alone, where the metric is the loss
    Translation *translations; // [sources, ranks], from the last run
    Ranking ranking;           // of one each, or of the whole beam for letter n-grams to choose from
};

// The variants come last, so that each sentence's first row has a hypothesis.
static Status gather_references(Validator *validator, const Corpus *corpus) {
    const ParallelText *text = &corpus->validation_text, *variants = &corpus->variants;
    for (size_t i = 0; i < text->target.count; i++) {
        TRY(reference_sets_add(&validator->sets, line_list_at(&text->source, i),
                               text->ignored.count ? line_list_at(&text->ignored, i) : NULL));
        TRY(line_list_add(&validator->references, line_list_at(&text->target, i), line_list_size_at(&text->target, i)));
    }
    for (size_t i = 0, sentence = 0; i < variants->target.count; i++) {
        const char *source = line_list_at(&variants->source, i), *target = line_list_at(&variants->target, i);
        if (!string_table_find(&validator->sets.sources, source, strlen(source), &sentence))
            continue; // its validation pairs were too long
        TRY(reference_sets_add(&validator->sets, source, NULL));
        TRY(line_list_add(&validator->references, target, strlen(target)));
    }
    return OK;
}

static Status prepare(Validator *validator, const Model *model, const Corpus *corpus) {
    const ParallelText *text = &corpus->validation_text;
    size_t count = text->target.count;
    TRY(ALLOCATE(validator->hypotheses, count));
    TRY(ALLOCATE(validator->logprobs, count));
    TRY(samples_open(model, corpus, &validator->samples));
    validator->sources = validator->metric == METRIC_LOSS ? &validator->samples.text.source : &text->source;
    TRY(gather_references(validator, corpus));
    TranslateOptions options = translate_options_unset();
    options.no_copy = options.raw = true; // the score is of the model alone, and so the same in any release
    TRY(translate_options_complete(&options));
    options.n_best = model->ngrams.rows.count ? options.beam : 1;
    TRY(ranking_open(validator->sources->count, &options, &validator->ranking));
    TRY(translator_create(model, &validator->translator));
    return translator_prepare(validator->translator, validator->sources, options);
}

Status validator_create(Model *model, const Corpus *corpus, const SlicedPass *pass, ValidMetric metric,
                        Validator **validator) {
    TRY(ALLOCATE(*validator, 1));
    **validator = (Validator){model, &corpus->validation, pass, .metric = metric};
    Status status = prepare(*validator, model, corpus);
    if (status) {
        validator_free(*validator);
        *validator = NULL;
    }
    return status;
}

static void forget_translations(Validator *validator) {
    if (validator->translations)
        translations_free(validator->translations, validator->ranking.lines * validator->ranking.ranks);
    validator->translations = NULL;
}

void validator_free(Validator *validator) {
    if (!validator)
        return;
    forget_translations(validator);
    samples_close(&validator->samples);
    translator_free(validator->translator);
    reference_sets_free(&validator->sets);
    line_list_free(&validator->references);
    free(validator->hypotheses);
    free(validator->logprobs);
    ranking_close(&validator->ranking);
    free(validator);
}

static Status measure_loss(Validator *validator, double *loss) {
    const ExampleSet *set = validator->set;
    TRY(sliced_pass_score(validator->pass, set->examples, (size_t)set->count, validator->logprobs));
    double logprob = 0, tokens = 0;
    for (int i = 0; i < set->count; i++) {
        logprob += validator->logprobs[i];
        tokens += set->examples[i].target.length;
    }
    *loss = -logprob / tokens;
    return OK;
}

static Status judge(Validator *validator, double ngram_weight, double *score) {
    ranking_pick(&validator->ranking, validator->translations, ngram_weight, validator->hypotheses);
    MetricTally *tally = NULL;
    TRY(metric_tally_create(BLEU_TOKENIZE_13A, &tally));
    if (validator->metric == METRIC_EXACT)
        metric_tally_keep_to_exact(tally);
    ReferenceRows rows = {.rows = validator->references.count,
                          .hypotheses = validator->hypotheses,
                          .references = &validator->references,
                          .columns = 1};
    Status status = reference_sets_judge(&validator->sets, rows, tally);
    Metrics metrics = metric_tally_result(tally);
    metric_tally_free(tally);
    const double scores[] = {
        [METRIC_BLEU] = metrics.bleu, [METRIC_CHRF] = metrics.chrf, [METRIC_EXACT] = metrics.exact};
    *score = scores[validator->metric];
    return status;
}

// Of other weights that score alike, the lowest stands.
static Status weigh_ngrams(Validator *validator, double given, double *best_score) {
    static const double WEIGHTS[] = {0, 0.25, 0.5, 1, 2, 4};
    TRY(ranking_doubt(&validator->ranking, &validator->model->ngrams, validator->translations));
    validator->model->ngram_weight = given;
    TRY(judge(validator, given, best_score));
    for (size_t i = 0; i < COUNT_OF(WEIGHTS); i++) {
        double score = *best_score;
        TRY(WEIGHTS[i] == given ? OK : judge(validator, WEIGHTS[i], &score));
        if (score > *best_score) {
            *best_score = score;
            validator->model->ngram_weight = WEIGHTS[i];
        }
    }
    return OK;
}

Status validator_run(Validator *validator, double ngram_weight, Validation *validation) {
    TRY(measure_loss(validator, &validation->loss));
    validation->score = -validation->loss;
    if (!isfinite(validation->loss) || validator->metric == METRIC_LOSS) // in the first case the trainer stops
        return OK;
    forget_translations(validator);
    validator->model->ngram_weight = 0; // the translator need not rank with them too
    TRY(translator_run(validator->translator, &validator->translations));
    return validator->ranking.ranks > 1 ? weigh_ngrams(validator, ngram_weight, &validation->score)
                                        : judge(validator, 0, &validation->score);
}

Status validator_illustrate(Validator *validator, Showcase *showcase) {
    return samples_show(&validator->samples, validator->translator, showcase);
}
