#include "seq2seq/decode/search.h"

#include "base/memory.h"
#include "seq2seq/decode/stepper.h"

#include <math.h>

// The host looks for finished sentences once in this many steps, since each look leaves the device idle for a moment.
enum { STEPS_PER_LOOK = 2 };

struct Search {
    Ops *ops;
    SearchCapacity capacity;
    Pool pool;
    Stepper stepper;
    Tensor scores, trail, peaks, history, offer_scores, offer_tokens;
    Tensor source; // lengths, limits, keys, tokens
    Tensor live;   // each row's token, each row's parent row, each live sentence's place in the batch

    SearchBatch batch;
    int32_t *host_source, *host_live, *host_trail, *ids;
    float *host_scores, *host_peaks;
    Peak *traced_peaks;
    int *steps_taken; // by each sentence
    Hypothesis *found;
};

static void allocate_tensors(Search *search, const Ensemble *ensemble) {
    SearchCapacity capacity = search->capacity;
    Pool *pool = &search->pool;
    int rows = capacity.sentences * capacity.beam;
    stepper_allocate(&search->stepper, ensemble, pool,
                     (ForwardCapacity){.source_batch = capacity.sentences,
                                       .source_rows = capacity.source_rows,
                                       .source_length = capacity.source_length,
                                       .target_batch = rows,
                                       .target_rows = rows},
                     capacity.blocks);
    search->scores = pool_tensor(pool, TYPE_F32, capacity.sentences, capacity.beam);
    search->trail =
        pool_tensor(pool, TYPE_I32, (int64_t)capacity.target_length * capacity.sentences, 2L * capacity.beam);
    search->peaks = pool_tensor(pool, TYPE_F32, search->trail.rows, search->trail.columns);
    if (capacity.blocks)
        search->history = pool_tensor(pool, TYPE_I32, rows, capacity.target_length);
    search->offer_scores = pool_tensor(pool, TYPE_F32, rows, OFFER_SCORES);
    search->offer_tokens = pool_tensor(pool, TYPE_I32, rows, 1);
    search->source = pool_tensor(pool, TYPE_I32, 3L * capacity.sentences + capacity.source_rows, 1);
    search->live = pool_tensor(pool, TYPE_I32, 2L * rows + capacity.sentences, 1);
}

Pool search_measure(const Ensemble *ensemble, SearchCapacity capacity) {
    Ops *ops = ensemble->members[0]->ops;
    Search search = {.ops = ops, .capacity = capacity, .pool = {.ops = ops, .measuring = true}};
    allocate_tensors(&search, ensemble);
    return search.pool;
}

static Status allocate(Search *search, const Ensemble *ensemble) {
    SearchCapacity capacity = search->capacity;
    int rows = capacity.sentences * capacity.beam;
    allocate_tensors(search, ensemble);
    TRY(ops_status(search->ops));
    TRY(ALLOCATE(search->host_source, search->source.rows));
    TRY(ALLOCATE(search->host_live, 2L * search->live.rows));
    TRY(ALLOCATE(search->host_trail, search->trail.rows * search->trail.columns));
    TRY(ALLOCATE(search->host_peaks, search->peaks.rows * search->peaks.columns));
    TRY(ALLOCATE(search->traced_peaks, rows * capacity.target_length));
    TRY(ALLOCATE(search->ids, rows * capacity.target_length));
    TRY(ALLOCATE(search->host_scores, rows));
    TRY(ALLOCATE(search->steps_taken, capacity.sentences));
    return ALLOCATE(search->found, rows);
}

Status search_create(const Ensemble *ensemble, SearchCapacity capacity, Search **search) {
    Search *made;
    TRY(ALLOCATE(made, 1));
    made->ops = ensemble->members[0]->ops;
    made->capacity = capacity;
    made->pool.ops = made->ops;
    Status status = allocate(made, ensemble);
    if (status)
        search_free(made);
    else
        *search = made;
    return status;
}

void search_free(Search *search) {
    if (!search)
        return;
    stepper_release(&search->stepper);
    pool_release(&search->pool);
    free(search->host_source);
    free(search->host_live);
    free(search->host_trail);
    free(search->host_peaks);
    free(search->traced_peaks);
    free(search->ids);
    free(search->host_scores);
    free(search->steps_taken);
    free(search->found);
    free(search);
}

static Status encode(Search *search) {
    const Sentence *sources = search->batch.sources;
    const int *limits = search->batch.limits;
    int count = search->batch.count;
    SearchCapacity capacity = search->capacity;
    int steps = 0;
    int longest_limit = 0;
    for (int i = 0; i < count; i++) {
        steps = max_int(steps, sources[i].length);
        longest_limit = max_int(longest_limit, limits[i]);
    }
    if (count > capacity.sentences || steps > min_int(capacity.source_length, capacity.source_rows / count) ||
        longest_limit > capacity.target_length || (search->batch.no_repeat && !capacity.blocks))
        return fail(FAULT_MEMORY, "%d sentences of %d tokens exceed the memory plan", count, steps);
    for (int i = 0; i < count; i++) {
        search->host_source[i] = sources[i].length;
        search->host_source[count + i] = max_int(limits[i], 1);
        search->host_source[2 * count + i] = search->batch.keys ? (int32_t)search->batch.keys[i] : 0;
        pad_sentence(sources[i], i, count, steps, search->host_source + 3L * count);
    }
    ops_upload(search->ops, tensor_rows(search->source, 0, (3 + steps) * count), search->host_source);
    stepper_encode(&search->stepper, (SourceBatch){tensor_rows(search->source, 3 * count, steps * count),
                                                   tensor_rows(search->source, 0, count), count * capacity.beam});
    return OK;
}

static Tensor live_part(const Search *search, int live) {
    return tensor_rows(search->live, 0, (2 * search->capacity.beam + 1) * live);
}

// A beam starts with one hypothesis, and samples all at once. Every row continues its sentence's start.
static void start_beams(Search *search, int count) {
    int beam = search->capacity.beam;
    int rows = count * beam;
    for (int row = 0; row < rows; row++) {
        search->host_live[row] = TOKEN_BOS;
        search->host_live[rows + row] = row % count;
        search->host_scores[row] = row % beam && !search->batch.keys ? -INFINITY : 0;
    }
    for (int i = 0; i < count; i++)
        search->host_live[2 * rows + i] = i;
    ops_upload(search->ops, live_part(search, count), search->host_live);
    ops_upload(search->ops, tensor_rows(search->scores, 0, count), search->host_scores);
}

static void block_repeats(const Search *search, const BeamStep *choice) {
    Tensor history = tensor_reshape(search->history, choice->tokens.rows, choice->step);
    ops_block_repeats(search->ops,
                      (BlockRepeats){.beam = choice->beam,
                                     .batch = choice->batch,
                                     .source_batch = choice->source_batch,
                                     .step = choice->step,
                                     .order = search->batch.no_repeat,
                                     .mixture = choice->logits,
                                     .sentences = choice->sentences,
                                     .trail = tensor_rows(search->trail, 0, choice->step * choice->source_batch),
                                     .history = history});
}

static void note_attention(const Search *search, const BeamStep *choice) {
    int count = choice->source_batch;
    ops_attention_peaks(search->ops,
                        (AttentionPeaks){.beam = choice->beam,
                                         .batch = choice->batch,
                                         .weights = stepper_attention(&search->stepper),
                                         .sentences = choice->sentences,
                                         .lengths = tensor_rows(search->source, 0, count),
                                         .peaks = tensor_rows(search->peaks, choice->step * count, count)});
}

static void advance(Search *search, int live, int step) {
    const SearchBatch *batch = &search->batch;
    int count = batch->count;
    int beam = search->capacity.beam;
    int rows = live * beam;
    BeamStep choice = {.beam = beam,
                       .batch = live,
                       .source_batch = count,
                       .step = step,
                       .sentences = tensor_rows(search->live, 2 * rows, live),
                       .limits = tensor_rows(search->source, count, count),
                       .scores = tensor_rows(search->scores, 0, count),
                       .tokens = tensor_rows(search->live, 0, rows),
                       .parent_rows = tensor_rows(search->live, rows, rows),
                       .trail = tensor_rows(search->trail, step * count, count),
                       .offer_scores = tensor_rows(search->offer_scores, 0, rows),
                       .offer_tokens = tensor_rows(search->offer_tokens, 0, rows)};
    stepper_advance(&search->stepper, &choice);
    if (batch->attends)
        note_attention(search, &choice);
    if (batch->no_repeat && step >= batch->no_repeat)
        block_repeats(search, &choice);
    if (batch->keys)
        ops_sample_step(search->ops,
                        (SampleStep){choice, tensor_rows(search->source, 2 * count, count), batch->temperature});
    else
        ops_beam_step(search->ops, choice);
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
    TRY(ops_download(search->ops, live_part(search, before), old));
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
        ops_upload(search->ops, live_part(search, *live), packed);
    return OK;
}

double hypothesis_score(double logprob, int length, double length_penalty) {
    return logprob / pow(max_int(length, 1), length_penalty);
}

void hypothesis_insert(Hypothesis *ranked, int count, Hypothesis hypothesis) {
    for (; count > 0 && ranked[count - 1].score < hypothesis.score; count--)
        ranked[count] = ranked[count - 1];
    ranked[count] = hypothesis;
}

// Follows the back-pointers from a sentence's last step.
static Hypothesis trace(const Search *search, int count, int sentence, int place) {
    int beam = search->capacity.beam;
    int slot = sentence * beam + place;
    int32_t *ids = search->ids + (ptrdiff_t)slot * search->capacity.target_length;
    Peak *peaks = search->batch.attends ? search->traced_peaks + (ids - search->ids) : NULL;
    Hypothesis hypothesis = {.target.ids = ids,
                             .logprob = search->host_scores[slot],
                             .score = -INFINITY,
                             .peaks = peaks,
                             .points = peaks && ensemble_copying_member(&search->stepper.ensemble) >= 0};
    if (!isfinite(hypothesis.logprob))
        return hypothesis;
    for (int step = search->steps_taken[sentence] - 1; step >= 0; step--) {
        ptrdiff_t entry = (ptrdiff_t)(step * count + sentence) * 2 * beam;
        ids[step] = search->host_trail[entry + place];
        hypothesis.target.length += ids[step] != TOKEN_PAD;
        place = search->host_trail[entry + beam + place];
        if (peaks) // it was the parent that attended
            peaks[step] = (Peak){(int)search->host_peaks[entry + place], search->host_peaks[entry + beam + place]};
    }
    hypothesis.score = hypothesis_score(hypothesis.logprob, hypothesis.target.length, search->batch.length_penalty);
    return hypothesis;
}

static Status collect(Search *search, int count, int steps) {
    Ops *ops = search->ops;
    int beam = search->capacity.beam;
    TRY(ops_download(ops, tensor_rows(search->trail, 0, steps * count), search->host_trail));
    TRY(ops_download(ops, tensor_rows(search->scores, 0, count), search->host_scores));
    if (search->batch.attends)
        TRY(ops_download(ops, tensor_rows(search->peaks, 0, steps * count), search->host_peaks));
    for (int sentence = 0; sentence < count; sentence++) {
        Hypothesis *ranked = search->found + (ptrdiff_t)sentence * beam;
        for (int place = 0; place < beam; place++)
            hypothesis_insert(ranked, place, trace(search, count, sentence, place));
    }
    return OK;
}

static Status search_once(Search *search) {
    int count = search->batch.count;
    TRY(encode(search));
    start_beams(search, count);
    int last_step = search->capacity.target_length;
    int steps = 0;
    for (int live = count; live > 0 && steps < last_step;) {
        advance(search, live, steps++);
        if (steps % STEPS_PER_LOOK == 0 || steps == last_step)
            TRY(drop_finished(search, steps, &live));
    }
    return collect(search, count, steps);
}

Status search_run(Search *search, SearchBatch batch, const Hypothesis **found) {
    const Ops *ops = search->ops;
    search->batch = batch;
    *found = search->found;
    for (int replays = -1; batch.count > 0 && replays != ops->replays;) {
        replays = ops->replays;
        TRY(search_once(search));
    }
    return OK;
}
