// Backpropagation through the whole model: the reference against finite differences, and OpenCL against the reference.
#include "base/random.h"
#include "seq2seq/network/family.h"
#include "support/differences.h"
#include "support/models.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { VOCABULARY = 9, WIDTH = 6, SENTENCES = 5, LONGEST = 4, SAMPLES = 16, JOINTED_COUNT = 9 };
static const float TOLERANCE = 5e-3F;

static const Architecture deepest = {
    .vocabulary = VOCABULARY, .width = WIDTH, .layers = MAX_LAYERS, .input_feed = true};

typedef struct {
    Network *network;
    Pass *pass;
    TrainingSlice slice;
    float loss, *gradient;
} Run;

static Run run_batch(Network *network, const RandomBatch *batch) {
    Run run = {.network = network, .slice = whole_slice(batch)};
    if (network->architecture.residual) // the rarer options share their runs
        run.slice.regularisation = (Regularisation){0.2F, 0.1F, .word_dropout = 0.2F, .consistency = 1.5F};
    run.pass = open_pass(run.network, batch->count);
    run.loss = train_slices(run.network, run.pass, &run.slice, 1);
    run.gradient = download_floats(network->ops, network->parameters.gradient);
    return run;
}

static void run_free(Run *run) {
    free(run->gradient);
    pass_free(run->pass);
    network_free(run->network);
}

typedef struct {
    Run *run;
    Tensor weight; // one element
    float value;
} Probe;

// The examples are added up here, since a sum in fp32 would bring more rounding than the whole network does.
static double loss_at(void *context, float offset) {
    const Probe *probe = context;
    Run *run = probe->run;
    ops_upload(run->network->ops, probe->weight, &(float){probe->value + offset});
    double loss = 0;
    for (int i = 0; i < run->slice.count; i++) {
        TrainingSlice example = part_of(run->slice, i, 1);
        loss += train_slices(run->network, run->pass, &example, 1);
    }
    return run->slice.gradient_scale * loss;
}

static void skip_backward(Forward *forward, Backward backward) {
    (void)forward;
    (void)backward;
}

static float slope_at(Run *run, size_t at) {
    Ops *ops = run->network->ops;
    const Parameters *parameters = &run->network->parameters;
    Probe probe = {run, tensor_columns(tensor_reshape(parameters->master, 1, (int)parameters->size), (int)at, 1), 0};
    assert_ok(ops_download(ops, probe.weight, &probe.value));
    // A training pass has its loss before it turns back.
    const NetworkFamily *family = run->network->family;
    NetworkFamily forward_only = *family;
    forward_only.backward = skip_backward;
    run->network->family = &forward_only;
    double slope = measure_slope(loss_at, &probe);
    run->network->family = family;
    ops_upload(ops, probe.weight, &probe.value);
    return (float)slope;
}

// Compares one element from each of several equal stretches of the weight, so that every gate has some.
static double difference_error(Run *run, const NamedWeight *weight, Random *random) {
    size_t size = weight_size(weight);
    size_t count = size < SAMPLES ? size : SAMPLES;
    float claimed[SAMPLES];
    float measured[SAMPLES];
    bool matters = false;
    for (size_t i = 0; i < count; i++) {
        size_t at = weight->offset + (i * size + random_below(random, size)) / count;
        claimed[i] = run->gradient[at];
        measured[i] = slope_at(run, at);
        matters |= measured[i] != 0;
    }
    if (!matters)
        fail_msg("%s: %s does not affect the loss", describe(&run->network->architecture).text, weight->name);
    return relative_error(claimed, measured, count);
}

// Among the many ReLUs of blocks, some lie closer to their corner than fp32 differences can resolve. So each
// feed-forward unit gets a bias that keeps it on or off. The recorded gradients of bench/peer cover units that switch.
static Network *away_from_corners(Network *network) {
    Parameters *parameters = &network->parameters;
    float *values = download_floats(network->ops, parameters->master);
    for (int i = 0; i < parameters->named_count; i++) {
        const NamedWeight *weight = &parameters->named[i];
        for (size_t at = 0; strstr(weight->name, ".inner.") && at < weight_size(weight); at++)
            values[weight->offset + at] = weight->rank == 2 ? values[weight->offset + at] / 8 : at % 3 ? 0.5F : -0.5F;
    }
    parameters_upload(parameters, values);
    free(values);
    return network;
}

static void assert_matches_differences(Ops *ops, Architecture architecture) {
    RandomBatch batch;
    random_batch(&batch, 1, SENTENCES, LONGEST, VOCABULARY);
    Run run = run_batch(away_from_corners(random_network(ops, architecture)), &batch);
    Random random = {1};
    for (int i = 0; i < run.network->parameters.named_count; i++) {
        const NamedWeight *weight = &run.network->parameters.named[i];
        double error = weight->init == INIT_FOLDED ? 0 : difference_error(&run, weight, &random);
        if (error > TOLERANCE)
            fail_msg("%s: the gradient of %s is off by %.2g", describe(&architecture).text, weight->name, error);
    }
    run_free(&run);
}

static void differences_expose_a_gradient_that_is_a_little_off(void **state) {
    RandomBatch batch;
    random_batch(&batch, 1, SENTENCES, LONGEST, VOCABULARY);
    Run run = run_batch(random_network(*state, sample_architecture(0, VOCABULARY, WIDTH)), &batch);
    const Parameters *parameters = &run.network->parameters;
    for (size_t at = 0; at < parameters->size; at++)
        run.gradient[at] *= 1.01F;
    for (int i = 0; i < parameters->named_count; i++)
        assert_true(difference_error(&run, &parameters->named[i], &(Random){1}) > TOLERANCE);
    run_free(&run);
}

static void every_architecture_matches_finite_differences(void **state) {
    for (int index = 0; index < ARCHITECTURE_COUNT; index++)
        assert_matches_differences(*state, sample_architecture(index, VOCABULARY, WIDTH));
}

static void the_deepest_matches_finite_differences(void **state) {
    assert_matches_differences(*state, deepest);
}

// Residual connections, normalisation or both, on a spread of the architectures. Their cells are smooth: deep residual
// stacks of ReLUs put a corner closer to some weight than fp32 differences can resolve.
static Architecture with_joints(int index) {
    static const CellKind smooth[] = {CELL_LSTM, CELL_GRU, CELL_TANH};
    int pick = index * 7 % ((int)(sizeof smooth / sizeof *smooth) * ATTENTION_KINDS * 2);
    Architecture architecture = sample_architecture(pick, VOCABULARY, WIDTH);
    architecture.cell = smooth[pick / (ATTENTION_KINDS * 2)];
    architecture.layers = 3 - index % 2;
    architecture.residual = index % 3 != 0;
    architecture.layer_norm = index % 3 != 1;
    return architecture;
}

static void joints_and_consistency_match_finite_differences(void **state) {
    for (int index = 0; index < JOINTED_COUNT; index++)
        assert_matches_differences(*state, with_joints(index));
}

static void a_copy_head_matches_finite_differences(void **state) {
    for (int index = 0; index < COPYING_COUNT; index++)
        assert_matches_differences(*state, copying_architecture(index, VOCABULARY, WIDTH));
}

static void blocks_match_finite_differences(void **state) {
    assert_matches_differences(*state, blocks_architecture(0, VOCABULARY, WIDTH));
    Architecture other = blocks_architecture(BLOCKS_COUNT - 1, VOCABULARY, WIDTH); // with a copy head
    other.cell = CELL_GRU;
    other.unidirectional = true;
    assert_matches_differences(*state, other);
}

static void assert_matches_reference(Ops *device, Architecture architecture, int sentences, int longest) {
    void *reference;
    reference_setup(&reference);
    RandomBatch batch;
    random_batch(&batch, 1, sentences, longest, architecture.vocabulary);
    Run expected = run_batch(random_network(reference, architecture), &batch);
    Run actual = run_batch(random_network(device, architecture), &batch);
    assert_same_gradients(actual.network, actual.gradient, expected.gradient, 1e-4);
    assert_close(actual.loss, expected.loss, 1e-5 * expected.loss);
    run_free(&actual);
    run_free(&expected);
    ops_teardown(&reference);
}

static void every_architecture_matches_the_reference(void **state) {
    for (int index = 0; index < ARCHITECTURE_COUNT; index++)
        assert_matches_reference(*state, sample_architecture(index, VOCABULARY, WIDTH), SENTENCES, LONGEST);
    for (int index = 0; index < JOINTED_COUNT; index++)
        assert_matches_reference(*state, with_joints(index), SENTENCES, LONGEST);
    assert_matches_reference(*state, deepest, SENTENCES, LONGEST);
}

static void aligned_widths_match_the_reference(void **state) {
    for (int index = 0; index < ARCHITECTURE_COUNT; index++) {
        Architecture architecture = sample_architecture(index, 101, 64);
        if (!cell_traits(architecture.cell)->plain)
            assert_matches_reference(*state, architecture, 37, 7);
    }
}

static void a_copy_head_matches_the_reference(void **state) {
    for (int index = 0; index < COPYING_COUNT; index++)
        assert_matches_reference(*state, copying_architecture(index, VOCABULARY, WIDTH), SENTENCES, LONGEST);
    assert_matches_reference(*state, copying_architecture(0, 101, 64), 37, 7);
}

static void blocks_match_the_reference(void **state) {
    for (int index = 0; index < BLOCKS_COUNT; index++)
        assert_matches_reference(*state, blocks_architecture(index, VOCABULARY, WIDTH), SENTENCES, LONGEST);
    Architecture aligned = blocks_architecture(0, 101, 64);
    aligned.feed_forward = 128;
    assert_matches_reference(*state, aligned, 37, 7);
    Architecture most = blocks_architecture(1, VOCABULARY, WIDTH); // a GRU has the most weights
    most.layers = MAX_LAYERS;
    most.copy_head = true;
    assert_matches_reference(*state, most, SENTENCES, LONGEST);
}

int main(void) {
    const struct CMUnitTest on_reference[] = {
        cmocka_unit_test(every_architecture_matches_finite_differences),
        cmocka_unit_test(the_deepest_matches_finite_differences),
        cmocka_unit_test(joints_and_consistency_match_finite_differences),
        cmocka_unit_test(a_copy_head_matches_finite_differences),
        cmocka_unit_test(blocks_match_finite_differences),
        cmocka_unit_test(differences_expose_a_gradient_that_is_a_little_off),
    };
    const struct CMUnitTest on_opencl[] = {
        cmocka_unit_test(every_architecture_matches_the_reference),
        cmocka_unit_test(aligned_widths_match_the_reference),
        cmocka_unit_test(a_copy_head_matches_the_reference),
        cmocka_unit_test(blocks_match_the_reference),
    };
    int failed = cmocka_run_group_tests(on_reference, reference_setup, ops_teardown);
    return failed + cmocka_run_group_tests(on_opencl, opencl_setup, ops_teardown);
}
