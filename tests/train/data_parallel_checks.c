// Three ranks, with a model whose weights are drawn towards each example's number. test_data_parallel.py
// starts it.
#include "train/parallel/data_parallel.h"

#include "base/memory.h"
#include "base/random.h"
#include "ops/reference/reference.h"
#include "support/models.h"
#include "support/testing.h"

#include <math.h>

enum { HALF_ROWS = 32, HALF = HALF_ROWS * UPDATE_COLUMNS, EXAMPLES = 12, STEPS = 6, ODD_STEP = 2 };

static const Backend *plain;
static Ranks *ranks;

typedef struct {
    // What rank 1 does at ODD_STEP, or at every step.
    bool replays, overflows, drifts, spoils_finished;
    int sync_every;

    Parameters parameters;
    const Parameter *halves[2];
    UpdateState state;
    bool alike[STEPS]; // after each step, all ranks had the same weights
    uint64_t final;    // their hash
} Toy;

static void fill_gradient(Ops *ops, const Parameter *half, const Step *step, float extra) {
    float *values = download_floats(ops, half->master);
    for (int i = 0; i < HALF; i++) {
        float sum = extra;
        for (int at = 0; at < step->count; at++)
            sum += values[i] - (float)(step->examples[at] - i % EXAMPLES);
        values[i] = step->gradient_scale * sum;
    }
    ops_upload(ops, half->gradient, values);
    free(values);
}

static Status backward(void *context, const Step *step) {
    Toy *toy = context;
    Ops *ops = toy->parameters.pool.ops;
    bool odd = ranks_own(ranks) == 1 && step->number == ODD_STEP;
    float extra = odd && toy->overflows ? INFINITY : 0;
    if (odd && toy->replays && !ops->replays) {
        ops->replays++;
        extra = 1000;
    }
    fill_gradient(ops, toy->halves[1], step, extra);
    gradients_finished(step->watch, toy->halves[1]);
    if (toy->spoils_finished)
        fill_gradient(ops, toy->halves[1], step, NAN);
    fill_gradient(ops, toy->halves[0], step, 0);
    ops_upload(ops, step->loss, &(float){(float)step->count});
    return OK;
}

static Status update_otherwise(Ops *ops, const Update *update) {
    Update changed = *update;
    changed.rate *= 1 + 0.01F * (float)ranks_own(ranks);
    return plain->update(ops, &changed);
}

static void compare_weights(Toy *toy, int step) {
    float *weights = download_floats(toy->parameters.pool.ops, toy->parameters.master);
    toy->final = hash_bytes(0, weights, toy->parameters.size * sizeof *weights);
    free(weights);
    Status status = ranks_require_same(ranks, toy->final, "its weights");
    toy->alike[step] = !status;
    status_free(status);
}

static Toy *train(Toy *toy) {
    Ops *ops = NULL;
    assert_ok(reference_open(&ops));
    Backend backend = *(plain = ops->backend);
    backend.update = toy->drifts ? update_otherwise : backend.update;
    ops->backend = &backend;
    toy->parameters.pool.ops = ops;
    for (int i = 0; i < 2; i++)
        toy->halves[i] = parameters_declare(&toy->parameters, HALF_ROWS, UPDATE_COLUMNS);
    assert_ok(parameters_allocate(&toy->parameters, true));
    Task task = {toy, &toy->parameters, EXAMPLES, .backward = backward};
    Run run = {ops, ranks, .request.shares = "1,2,3", .observer = &(Observer){0}, .folder = &(RunFolder){0}};
    run.schedule = (Schedule){EXAMPLES, UNSET, STEPS, .sync_every = toy->sync_every, .clip = 1};
    Optimizer optimizer;
    Sampler sampler;
    assert_ok(optimizer_create(&toy->parameters, &run.schedule, &optimizer));
    assert_ok(sampler_create(&task, &run.schedule, optimizer.update.loss, &sampler));
    DataParallel parallel = {.task = &task, .run = &run, .optimizer = &optimizer, .sampler = &sampler};
    assert_ok(data_parallel_start(&parallel, (char[PLAN_SIZE]){0}));
    for (int step = 0; step < STEPS; step++) {
        assert_ok(data_parallel_update(&parallel, sampler_step(&sampler, step), 0.1F, &toy->state));
        compare_weights(toy, step);
    }
    assert_int_equal(toy->state.steps, STEPS);
    assert_close(toy->state.loss_sum, (STEPS - toy->state.skipped) * EXAMPLES, 0);
    data_parallel_release(&parallel);
    sampler_release(&sampler);
    optimizer_release(&optimizer);
    parameters_release(&toy->parameters);
    ops_close(ops);
    return toy;
}

static void devices_that_update_differently_do_not_drift_apart(void **state) {
    (void)state;
    const Toy *toy = train(&(Toy){.drifts = true});
    for (int step = 0; step < STEPS; step++)
        assert_true(toy->alike[step]);
    assert_true(toy->final != train(&(Toy){0})->final);
}

static void a_finished_bucket_leaves_before_the_pass_ends(void **state) {
    (void)state;
    assert_true(train(&(Toy){.spoils_finished = true})->final == train(&(Toy){0})->final);
}

static void work_that_one_device_disowns_is_done_again(void **state) {
    (void)state;
    assert_true(train(&(Toy){.replays = true})->final == train(&(Toy){0})->final);
}

static void an_overflow_on_one_rank_skips_the_update_on_all(void **state) {
    (void)state;
    const Toy *toy = train(&(Toy){.overflows = true});
    assert_int_equal(toy->state.skipped, 1);
    assert_true(toy->alike[STEPS - 1] && isfinite(toy->state.gradient_norm));
}

static void ranks_that_step_alone_meet_every_so_often_and_at_the_end(void **state) {
    (void)state;
    const bool expected[STEPS] = {false, false, false, true, false, true};
    assert_memory_equal(train(&(Toy){.sync_every = 4})->alike, expected, sizeof expected);
}

static void a_blend_is_the_weighted_sum(void **state) {
    Parameters parameters = {.pool.ops = *state};
    parameters_declare(&parameters, 3 * HALF_ROWS, UPDATE_COLUMNS);
    assert_ok(parameters_allocate(&parameters, false));
    float *values = download_floats(*state, parameters.master);
    for (int i = 0; i < 3 * HALF; i++)
        values[i] = (float)(i + ranks_own(ranks));
    parameters_upload(&parameters, values);
    free(values);
    Combiner combiner;
    assert_ok(combiner_create(&parameters, ranks, (double[]){0, 0.3, 0.3, 1}, &combiner));
    assert_ok(combiner_blend(&combiner, parameters.master, ranks_leads(ranks) ? 0.5F : 0.25F));
    values = download_floats(*state, parameters.master);
    for (int i = 0; i < 3 * HALF; i++)
        assert_close(values[i], i + 0.75, 0);
    free(values);
    combiner_release(&combiner);
    parameters_release(&parameters);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_that_update_differently_do_not_drift_apart),
        cmocka_unit_test(a_finished_bucket_leaves_before_the_pass_ends),
        cmocka_unit_test(work_that_one_device_disowns_is_done_again),
        cmocka_unit_test(an_overflow_on_one_rank_skips_the_update_on_all),
        cmocka_unit_test(ranks_that_step_alone_meet_every_so_often_and_at_the_end),
        cmocka_unit_test(a_blend_is_the_weighted_sum),
    };
    assert_ok(ranks_join(&ranks));
    assert_int_equal(ranks_count(ranks), 3);
    int failures = cmocka_run_group_tests(tests, reference_setup, ops_teardown);
    assert_ok(ranks_leave(ranks, OK));
    return failures;
}
