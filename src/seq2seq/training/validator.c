#include "seq2seq/training/validator.h"

#include "seq2seq/metrics/reference_sets.h"
#include "seq2seq/training/validator_samples.h"
#include "seq2seq/translator.h"

#include <math.h>
#include <string.h>

struct Validator {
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
    Translation *translations; // of those, from the last run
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
    options.no_copy = options.raw = true; // the score is of the network alone, and so the same in any release
    TRY(translate_options_complete(&options));
    TRY(translator_create(model, &validator->translator));
    return translator_prepare(validator->translator, validator->sources, options);
}

Status validator_create(const Model *model, const Corpus *corpus, const SlicedPass *pass, ValidMetric metric,
                        Validator **validator) {
    TRY(ALLOCATE(*validator, 1));
    **validator = (Validator){&corpus->validation, pass, .metric = metric};
    Status status = prepare(*validator, model, corpus);
    if (status) {
        validator_free(*validator);
        *validator = NULL;
    }
    return status;
}

static void forget_translations(Validator *validator) {
    if (validator->translations)
        translations_free(validator->translations, validator->sources->count);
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

Status validator_run(Validator *validator, Validation *validation) {
    TRY(measure_loss(validator, &validation->loss));
    validation->score = -validation->loss;
    if (!isfinite(validation->loss) || validator->metric == METRIC_LOSS) // in the first case the trainer stops
        return OK;
    forget_translations(validator);
    TRY(translator_run(validator->translator, &validator->translations));
    size_t count = (size_t)validator->set->count;
    for (size_t i = 0; i < count; i++)
        validator->hypotheses[i] = validator->translations[i].text;
    MetricTally *tally = NULL;
    TRY(metric_tally_create(BLEU_TOKENIZE_13A, &tally));
    ReferenceRows rows = {.rows = validator->references.count,
                          .hypotheses = validator->hypotheses,
                          .references = &validator->references,
                          .columns = 1};
    Status status = reference_sets_judge(&validator->sets, rows, tally);
    Metrics metrics = metric_tally_result(tally);
    metric_tally_free(tally);
    const double scores[] = {
        [METRIC_BLEU] = metrics.bleu, [METRIC_CHRF] = metrics.chrf, [METRIC_EXACT] = metrics.exact};
    validation->score = scores[validator->metric];
    return status;
}

Status validator_illustrate(Validator *validator, Showcase *showcase) {
    return samples_show(&validator->samples, validator->translator, showcase);
}
