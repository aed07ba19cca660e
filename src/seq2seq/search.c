#include "seq2seq/search.h"

#include "base/memory.h"
#include "nn/linear.h"
#include "nn/loss.h"
#include "seq2seq/forward.h"

#include <math.h>

// The host looks for finished sentences once in this many steps, since each look leaves the device idle for a moment.
enum { STEPS_PER_LOOK = 2 };

struct Search {
    Network *network;
    SearchCapacity capacity;
    Pool pool;
    Forward forward;
    Tensor logits, scores, trail, offer_scores, offer_tokens;
    Tensor source; // lengths, limits, tokens
    Tensor live;   // each row's token, each row's parent row, each live sentence's place in the batch

    int32_t *host_source, *host_live, *host_trail, *ids;
    float *host_scores;
    int *steps_taken; // by each sentence
    Hypothesis *found;
};

static Status allocate(Search *search) {
    const Network *network = search->network;
    SearchCapacity capacity = search->capacity;
    Pool *pool = &search->pool;
    int rows = capacity.sentences * capacity.beam;
    forward_allocate(&search->forward, network, pool,
                     (ForwardCapacity){.source_batch = capacity.sentences,
                                       .source_rows = capacity.source_rows,
                                       .source_length = capacity.source_length,
                                       .target_batch = rows,
                                       .target_rows = rows},
                     false);
    search->logits = logits_allocate(pool, rows, network->architecture.vocabulary);
    search->scores = pool_tensor(pool, TYPE_F32, capacity.sentences, capacity.beam);
    search->trail =
        pool_tensor(pool, TYPE_I32, (int64_t)capacity.target_length * capacity.sentences, 2L * capacity.beam);
    search->offer_scores = pool_tensor(pool, TYPE_F32, rows, capacity.beam);
    search->offer_tokens = pool_tensor(pool, TYPE_I32, rows, capacity.beam);
    search->source = pool_tensor(pool, TYPE_I32, 2L * capacity.sentences + capacity.source_rows, 1);
    search->live = pool_tensor(pool, TYPE_I32, 2L * rows + capacity.sentences, 1);
    TRY(ops_status(network->ops));
    TRY(ALLOCATE(search->host_source, search->source.rows));
    TRY(ALLOCATE(search->host_live, 2L * search->live.rows));
    TRY(ALLOCATE(search->host_trail, search->trail.rows * search->trail.columns));
    TRY(ALLOCATE(search->ids, rows * capacity.target_length));
    TRY(ALLOCATE(search->host_scores, rows));
    TRY(ALLOCATE(search->steps_taken, capacity.sentences));
    return ALLOCATE(search->found, rows);
}

Status search_create(Network *network, SearchCapacity capacity, Search **search) {
    Search *made;
    TRY(ALLOCATE(made, 1));
    made->network = network;
    made->capacity = capacity;
    made->pool.ops = network->ops;
    Status status = allocate(made);
    if (status)
        search_free(made);
    else
        *search = made;
    return status;
}

void search_free(Search *search) {
    if (!search)
        return;
    pool_release(&search->pool);
    free(search->host_source);
    free(search->host_live);
    free(search->host_trail);
    free(search->ids);
    free(search->host_scores);
    free(search->steps_taken);
    free(search->found);
    free(search);
}

static Status encode(Search *search, const Sentence *sources, const int *limits, int count) {
    SearchCapacity capacity = search->capacity;
    int steps = 0;
    int longest_limit = 0;
    for (int i = 0; i < count; i++) {
        steps = max_int(steps, sources[i].length);
        longest_limit = max_int(longest_limit, limits[i]);
    }
    if (count > capacity.sentences || steps > min_int(capacity.source_length, capacity.source_rows / count) ||
        longest_limit > capacity.target_length)
        return fail(FAULT_MEMORY, "%d sentences of %d tokens exceed the memory plan", count, steps);
    for (int i = 0; i < count; i++) {
        search->host_source[i] = sources[i].length;
        search->host_source[count + i] = max_int(limits[i], 1);
        pad_sentence(sources[i], i, count, steps, search->host_source + 2L * count);
    }
    ops_upload(search->network->ops, tensor_rows(search->source, 0, (2 + steps) * count), search->host_source);
    forward_encode(&search->forward, tensor_rows(search->source, 2 * count, steps * count),
                   tensor_rows(search->source, 0, count), count * capacity.beam);
    return OK;
}

static Tensor live_part(const Search *search, int live) {
    return tensor_rows(search->live, 0, (2 * search->capacity.beam + 1) * live);
}

// Each sentence starts with one hypothesis. All its rows continue from the encoder's final state.
static void start_beams(Search *search, int count) {
    int beam = search->capacity.beam;
    int rows = count * beam;
    for (int row = 0; row < rows; row++) {
        search->host_live[row] = TOKEN_BOS;
        search->host_live[rows + row] = row % count;
        search->host_scores[row] = row % beam ? -INFINITY : 0;
    }
    for (int i = 0; i < count; i++)
        search->host_live[2 * rows + i] = i;
    ops_upload(search->network->ops, live_part(search, count), search->host_live);
    ops_upload(search->network->ops, tensor_rows(search->scores, 0, count), search->host_scores);
}

// Moves each row's parent state, which the last step left after its `previous_rows` starting states, to the start.
static void follow_parents(Search *search, Tensor parent_rows, int previous_rows, int step) {
    Ops *ops = search->network->ops;
    const Forward *forward = &search->forward;
    const Recurrent *decoder = &forward->decoder;
    for (int index = 0; index < decoder->layer_count; index++) {
        const Tensor states[] = {decoder->layers[index].hidden, decoder->layers[index].cell};
        for (size_t i = 0; i < COUNT_OF(states); i++)
            ops_gather(ops, (Gather){.from = tensor_rows(states[i], previous_rows, previous_rows),
                                     .to = tensor_rows(states[i], 0, decoder->batch),
                                     .rows = parent_rows});
    }
    if (!search->network->architecture.input_feed)
        return;
    Tensor feed = decoder->layers[0].input;
    if (step == 0)
        ops_clear(ops, (Clear){feed});
    else
        ops_gather(ops, (Gather){tensor_rows(forward->attention.output, 0, previous_rows), feed, parent_rows});
}

static void advance(Search *search, int count, int live, int previous_live, int step) {
    const Network *network = search->network;
    int beam = search->capacity.beam;
    int rows = live * beam;
    BeamStep choice = {.beam = beam,
                       .batch = live,
                       .source_batch = count,
                       .step = step,
                       .logits = tensor_rows(search->logits, 0, rows),
                       .bias = network->output_bias->master,
                       .sentences = tensor_rows(search->live, 2 * rows, live),
                       .limits = tensor_rows(search->source, count, count),
                       .scores = tensor_rows(search->scores, 0, count),
                       .tokens = tensor_rows(search->live, 0, rows),
                       .parent_rows = tensor_rows(search->live, rows, rows),
                       .trail = tensor_rows(search->trail, step * count, count),
                       .offer_scores = tensor_rows(search->offer_scores, 0, rows),
                       .offer_tokens = tensor_rows(search->offer_tokens, 0, rows)};
    forward_bind_decoder(&search->forward, rows, 1, live, choice.sentences);
    follow_parents(search, choice.parent_rows, previous_live * beam, step);
    forward_decode(&search->forward, choice.tokens);
    linear_forward(network->ops, network->embedding.table, search->forward.attention.output, choice.logits);
    ops_beam_step(network->ops, choice);
}

static bool has_open_hypothesis(const int32_t *tokens, int beam, int live) {
    for (int row = 0; row < beam * live; row += live)
        if (tokens[row] != TOKEN_EOS && tokens[row] != TOKEN_PAD)
            return true;
    return false;
}

// Drops the sentences whose hypotheses have all ended.
static Status drop_finished(Search *search, int steps, int *live) {
    int beam = search->capacity.beam;
    int before = *live;
    int32_t *old = search->host_live;
    int32_t *packed = old + search->live.rows;
    TRY(ops_download(search->network->ops, live_part(search, before), old));
    *live = 0;
    for (int b = 0; b < before; b++)
        *live += has_open_hypothesis(old + b, beam, before);
    for (int b = 0, kept = 0; b < before; b++) {
        search->steps_taken[old[2 * beam * before + b]] = steps;
        if (!has_open_hypothesis(old + b, beam, before))
            continue;
        for (int line = 0; line <= 2 * beam; line++)
            packed[line * *live + kept] = old[line * before + b];
        kept++;
    }
    if (*live > 0 && *live < before)
        ops_upload(search->network->ops, live_part(search, *live), packed);
    return OK;
}

// Follows the back-pointers from a sentence's last step.
static Hypothesis trace(const Search *search, int count, int sentence, int place) {
    int beam = search->capacity.beam;
    int slot = sentence * beam + place;
    int32_t *ids = search->ids + (ptrdiff_t)slot * search->capacity.target_length;
    Hypothesis hypothesis = {.target.ids = ids, .logprob = search->host_scores[slot], .score = -INFINITY};
    if (!isfinite(hypothesis.logprob))
        return hypothesis;
    for (int step = search->steps_taken[sentence] - 1; step >= 0; step--) {
        const int32_t *entry = search->host_trail + (ptrdiff_t)(step * count + sentence) * 2 * beam;
        ids[step] = entry[place];
        hypothesis.target.length += ids[step] != TOKEN_PAD;
        place = entry[beam + place];
    }
    hypothesis.score = hypothesis.logprob / (float)hypothesis.target.length;
    return hypothesis;
}

static Status collect(Search *search, int count, int steps) {
    Ops *ops = search->network->ops;
    int beam = search->capacity.beam;
    TRY(ops_download(ops, tensor_rows(search->trail, 0, steps * count), search->host_trail));
    TRY(ops_download(ops, tensor_rows(search->scores, 0, count), search->host_scores));
    for (int sentence = 0; sentence < count; sentence++) {
        Hypothesis *ranked = search->found + (ptrdiff_t)sentence * beam;
        for (int place = 0; place < beam; place++) {
            Hypothesis hypothesis = trace(search, count, sentence, place);
            int at = place;
            for (; at > 0 && ranked[at - 1].score < hypothesis.score; at--)
                ranked[at] = ranked[at - 1];
            ranked[at] = hypothesis;
        }
    }
    return OK;
}

static Status search_once(Search *search, const Sentence *sources, const int *limits, int count) {
    TRY(encode(search, sources, limits, count));
    start_beams(search, count);
    int last_step = search->capacity.target_length;
    int steps = 0;
    for (int live = count, previous_live = count; live > 0 && steps < last_step;) {
        advance(search, count, live, previous_live, steps++);
        previous_live = live;
        if (steps % STEPS_PER_LOOK == 0 || steps == last_step)
            TRY(drop_finished(search, steps, &live));
    }
    return collect(search, count, steps);
}

Status search_run(Search *search, const Sentence *sources, const int *limits, int count, const Hypothesis **found) {
    const Ops *ops = search->network->ops;
    *found = search->found;
    for (int replays = -1; count > 0 && replays != ops->replays;) {
        replays = ops->replays;
        TRY(search_once(search, sources, limits, count));
    }
    return OK;
}
