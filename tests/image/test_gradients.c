// Backpropagation through the image classifier: against finite differences, and in slices against the whole batch.
#include "base/memory.h"
#include "base/random.h"
#include "image/cnn_pass.h"
#include "support/differences.h"
#include "support/models.h"
#include "support/testing.h"

#include <math.h>

enum { IMAGES = 5, HEIGHT = 7, WIDTH = 10, CHANNELS = 2, CLASSES = 3, IDX_BYTES = 8, SAMPLES = 24 };
static const double TOLERANCE = 5e-3;

typedef struct {
    Ops *ops;
    unsigned char pixels[IMAGES * HEIGHT * WIDTH * CHANNELS];
    int32_t labels[IMAGES];
    ImageSet set;
    Cnn cnn;
    Pool pool;
    Tensor loss;
    float *weights;
} Bench;

static int set_up(void **state) {
    Bench *bench = *state = calloc(1, sizeof *bench);
    assert_non_null(bench);
    assert_ok(ops_open(&(OpsRequest){.device = "reference"}, &bench->ops));
    Random random = {1};
    for (size_t i = 0; i < sizeof bench->pixels; i++)
        bench->pixels[i] = (unsigned char)random_below(&random, 256);
    for (int i = 0; i < IMAGES; i++)
        bench->labels[i] = i % CLASSES;
    bench->set = (ImageSet){.pixels = {.type = IDX_BYTES, .values = {bench->pixels, sizeof bench->pixels}},
                            .shape = {HEIGHT, WIDTH, CHANNELS},
                            .count = IMAGES,
                            .labels = bench->labels};
    bench->cnn.design = (CnnDesign){bench->set.shape, CLASSES, .filters = 3, .mean = 128, .deviation = 74};
    assert_ok(cnn_create(&bench->cnn, bench->ops, true));
    assert_ok(ALLOCATE(bench->weights, bench->cnn.parameters.size));
    for (size_t i = 0; i < bench->cnn.parameters.size; i++)
        bench->weights[i] = 0.15F * random_normal(&random);
    bench->pool.ops = bench->ops;
    bench->loss = pool_tensor(&bench->pool, TYPE_F32, 1, 1);
    return 0;
}

static int tear_down(void **state) {
    Bench *bench = *state;
    free(bench->weights);
    pool_release(&bench->pool);
    cnn_release(&bench->cnn);
    ops_close(bench->ops);
    free(bench);
    return 0;
}

// Adds to the gradient, and returns the summed loss of `count` images from the `first` on.
static float train(Bench *bench, int first, int count, int capacity) {
    static const int INDICES[IMAGES] = {3, 0, 4, 1, 2};
    ops_upload(bench->ops, bench->cnn.parameters.master, bench->weights);
    ops_upload(bench->ops, bench->loss, &(float){0});
    CnnPass pass;
    assert_ok(cnn_pass_open(&bench->cnn, capacity, &pass));
    cnn_pass_train(&pass, (ImageList){&bench->set, INDICES + first, count},
                   (Lesson){.key = 7,
                            .first_example = first,
                            .shift = 1,
                            .dropout = 0.25F,
                            .smoothing = 0.1F,
                            .gradient_scale = 1,
                            .loss = bench->loss});
    float loss;
    assert_ok(ops_download(bench->ops, bench->loss, &loss));
    cnn_pass_close(&pass);
    return loss;
}

typedef struct {
    Bench *bench;
    float *weight;
} Probe;

static double loss_at(void *context, float offset) {
    const Probe *probe = context;
    float value = *probe->weight;
    *probe->weight += offset;
    float loss = train(probe->bench, 0, IMAGES, IMAGES);
    *probe->weight = value;
    return loss;
}

// Of `factor` times the gradient, at places spread over the weight.
static double difference_error(Bench *bench, const NamedWeight *weight, const float *gradient, float factor) {
    size_t size = weight_size(weight), count = size < SAMPLES ? size : SAMPLES;
    float claimed[SAMPLES], measured[SAMPLES];
    Random random = {2};
    for (size_t i = 0; i < count; i++) {
        size_t at = weight->offset + (i * size + random_below(&random, size)) / count;
        claimed[i] = factor * gradient[at];
        measured[i] = (float)measure_slope(loss_at, &(Probe){bench, bench->weights + at});
    }
    return relative_error(claimed, measured, count);
}

static void every_weight_matches_differences(void **state) {
    Bench *bench = *state;
    const Parameters *parameters = &bench->cnn.parameters;
    train(bench, 0, IMAGES, IMAGES);
    float *gradient = download_floats(bench->ops, parameters->gradient);
    assert_int_equal(parameters->named_count, 8);
    for (const NamedWeight *weight = parameters->named; weight < parameters->named + parameters->named_count;
         weight++) {
        double error = difference_error(bench, weight, gradient, 1);
        print_message("%s: %.1e\n", weight->name, error);
        assert_true(error <= TOLERANCE);
        assert_true(difference_error(bench, weight, gradient, 1.01F) > TOLERANCE);
    }
    free(gradient);
}

static void shares_and_slices_add_up_to_the_batch(void **state) {
    Bench *bench = *state;
    const Parameters *parameters = &bench->cnn.parameters;
    float loss = train(bench, 0, IMAGES, IMAGES);
    float *whole = download_floats(bench->ops, parameters->gradient);
    assert_close(train(bench, 0, 2, 1) + train(bench, 2, IMAGES - 2, 2), loss, 1e-5);
    float *parted = download_floats(bench->ops, parameters->gradient);
    for (size_t i = 0; i < parameters->size; i++)
        parted[i] -= whole[i];
    assert_true(relative_error(parted, whole, parameters->size) < 1e-5);
    free(parted);
    free(whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_weight_matches_differences, set_up, tear_down),
        cmocka_unit_test_setup_teardown(shares_and_slices_add_up_to_the_batch, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
