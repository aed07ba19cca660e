#include "seq2seq/decode/scorer.h"

#include "ops/budget.h"
#include "seq2seq/model.h"
#include "seq2seq/network/slices.h"

#include <math.h>

typedef struct {
    const Ensemble *ensemble;
    const Example *examples;
    size_t count;
    double *logprobs;
} Request;

static Status serve(void *context) {
    const Request *request = context;
    return ensemble_score(request->ensemble, request->examples, request->count, request->logprobs);
}

static Status score_examples(const Ensemble *ensemble, const Example *examples, size_t count, double *logprobs) {
    LengthSummary lengths = {0};
    lengths_add(&lengths, examples, count);
    int longest = max_int(lengths.longest_source, lengths.longest_target);
    if (longest > SENTENCE_LIMIT)
        return fail(FAULT_INPUT, "a sentence has %d tokens, and at most %d can be scored", longest, SENTENCE_LIMIT);
    Request request = {ensemble, examples, count, logprobs};
    Status status = budget_retry_and_warn(ensemble->members[0]->ops,
                                          (Attempt){serve, NULL, &request, ensemble_largest_bytes(ensemble)});
    for (size_t i = 0; !status && i < count; i++)
        if (!isfinite(logprobs[i]))
            status = fail(FAULT_COMPUTE, "the model's scores are not finite");
    return status;
}

Status scores_compute(const Ensemble *ensemble, const Tokenizer *tokenizer, const LineList *sources,
                      const LineList *targets, Scores *scores) {
    size_t count = sources->count;
    if (count == 0)
        return OK;
    TRY(sentence_list_encode(&scores->source, tokenizer, SIDE_SOURCE, sources));
    TRY(sentence_list_encode(&scores->target, tokenizer, SIDE_TARGET, targets));
    TRY(ALLOCATE(scores->logprobs, count));
    Example *examples = NULL;
    TRY(ALLOCATE(examples, count));
    for (size_t i = 0; i < count; i++)
        examples[i] = (Example){sentence_list_at(&scores->source, i), sentence_list_at(&scores->target, i)};
    Status status = score_examples(ensemble, examples, count, scores->logprobs);
    free(examples);
    return status;
}

void scores_free(Scores *scores) {
    sentence_list_free(&scores->source);
    sentence_list_free(&scores->target);
    free(scores->logprobs);
    *scores = (Scores){0};
}
