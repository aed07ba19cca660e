#include "image/cnn_pass.h"

#include "base/memory.h"
#include "base/random.h"
#include "nn/loss.h"
#include "ops/budget.h"

#include <math.h>

enum { SLICE_VALUES = 1 << 21 }; // pixels or scores: enough to fill a GPU, and few enough to keep each launch short

static void allocate(CnnPass *pass, Pool *pool) {
    const CnnDesign *design = &pass->cnn->design;
    int images = pass->capacity, size = image_size(design->image);
    pass->pixels = pool_tensor(pool, TYPE_F32, images, size);
    pass->input = pool->ops->real == TYPE_F32 ? pass->pixels : pool_tensor(pool, pool->ops->real, images, size);
    for (int i = 0; i < pass->cnn->layer_count; i++)
        pass->layers[i] = convolution_allocate(&pass->cnn->layers[i], pool, images);
    pass->targets = pool_tensor(pool, TYPE_I32, images, 1);
    pass->losses = pool_tensor(pool, TYPE_F32, images, 1);
    pass->logits = logits_allocate(pool, images, design->classes);
    pass->scores = pool_tensor(pool, TYPE_F32, images, design->classes);
}

static bool fits(CnnPass *pass) {
    Pool measured = {.ops = pass->pool.ops, .measuring = true};
    allocate(pass, &measured);
    return budget_fits(&measured, budget_free_bytes(measured.ops));
}

Status cnn_pass_open(const Cnn *cnn, int images, CnnPass *pass) {
    int size = image_size(cnn->design.image), widest = max_int(size, cnn->design.classes);
    *pass = (CnnPass){.cnn = cnn,
                      .pool.ops = cnn->parameters.pool.ops,
                      .capacity = max_int(1, min_int(images, SLICE_VALUES / widest))};
    while (pass->capacity > 1 && !fits(pass))
        pass->capacity = divide_up(pass->capacity, 2);
    allocate(pass, &pass->pool);
    TRY(status_prefix(ops_status(pass->pool.ops), "an image of %d x %d", cnn->design.image.height,
                      cnn->design.image.width));
    TRY(ALLOCATE(pass->staged, pass->capacity * widest));
    TRY(ALLOCATE(pass->original, size));
    return ALLOCATE(pass->staged_targets, pass->capacity);
}

void cnn_pass_close(CnnPass *pass) {
    pool_release(&pass->pool);
    free(pass->staged);
    free(pass->original);
    free(pass->staged_targets);
    *pass = (CnnPass){0};
}

static int clamp(int value, int size) {
    return value < 0 ? 0 : min_int(value, size - 1);
}

static int draw_shift(Random *random, int most) {
    return (int)random_below(random, 2 * (uint64_t)most + 1) - most;
}

// Standardises and moves an image. Its edges fill the gap.
static void stage_image(const CnnDesign *design, const float *original, int down, int across, float *staged) {
    MapShape shape = design->image;
    float mean = (float)design->mean, scale = 1 / (float)design->deviation;
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            int source = clamp(y - down, shape.height) * shape.width + clamp(x - across, shape.width);
            for (int channel = 0; channel < shape.channels; channel++)
                *staged++ = (original[source * shape.channels + channel] - mean) * scale;
        }
    }
}

// Returns the features of `count` images of the list, from its `first` on: a row for each.
static Tensor forward(CnnPass *pass, ImageList images, int first, int count, const Lesson *lesson) {
    const Cnn *cnn = pass->cnn;
    Ops *ops = pass->pool.ops;
    for (int i = 0; i < count; i++) {
        int index = images.indices ? images.indices[first + i] : first + i;
        Random random = {hash_combine(lesson->key, (uint64_t)lesson->first_example + (uint64_t)(first + i))};
        int down = draw_shift(&random, lesson->shift), across = draw_shift(&random, lesson->shift);
        image_set_pixels(images.set, index, pass->original);
        stage_image(&cnn->design, pass->original, down, across, pass->staged + i * pass->pixels.columns);
        pass->staged_targets[i] = images.set->labels ? images.set->labels[index] : -1;
    }
    ops_upload(ops, tensor_rows(pass->pixels, 0, count), pass->staged);
    if (ops->real != TYPE_F32)
        ops_gather(ops, (Gather){.from = pass->pixels, .to = tensor_rows(pass->input, 0, count)});

    Dropout dropout = {(uint32_t)lesson->key, lesson->dropout, count, lesson->first_example + first, 0};
    Tensor x = tensor_reshape(pass->input, count * map_pixels(cnn->design.image), cnn->design.image.channels);
    for (int i = 0; i < cnn->layer_count; i++)
        x = convolution_forward(&cnn->layers[i], ops, &pass->layers[i], x,
                                i == cnn->layer_count - 1 ? dropout : (Dropout){0});
    return tensor_reshape(x, count, cnn->weight->value.columns);
}

void cnn_pass_train(CnnPass *pass, ImageList images, Lesson lesson) {
    const Cnn *cnn = pass->cnn;
    Ops *ops = pass->pool.ops;
    for (int first = 0; first < images.count; first += pass->capacity) {
        int count = min_int(pass->capacity, images.count - first);
        Tensor features = forward(pass, images, first, count, &lesson);
        Tensor targets = tensor_rows(pass->targets, 0, count), losses = tensor_rows(pass->losses, 0, count);
        ops_upload(ops, targets, pass->staged_targets);
        loss_run(ops, &(Loss){.weight = cnn->weight,
                              .bias = cnn->bias,
                              .logits = pass->logits,
                              .x = features,
                              .targets = targets,
                              .losses = losses,
                              .smoothing = lesson.smoothing,
                              .unpadded = true,
                              .d_x = features,
                              .gradient_scale = lesson.gradient_scale});
        ops_column_sum(ops, (ColumnSum){losses, lesson.loss});
        for (int i = cnn->layer_count - 1; i >= 0; i--)
            convolution_backward(&cnn->layers[i], ops, &pass->layers[i],
                                 i ? pass->layers[i - 1].pool.d_pooled : (Tensor){0});
    }
}

// `label` is -1 if there is none.
static Prediction judge(const float *scores, int classes, int label, Tally *tally) {
    int highest = 0;
    for (int i = 1; i < classes; i++)
        highest = scores[i] > scores[highest] ? i : highest;
    double sum = 0;
    for (int i = 0; i < classes; i++)
        sum += exp((double)scores[i] - scores[highest]);
    tally->overflowed += !isfinite(sum);
    tally->correct += highest == label;
    if (label >= 0 && label < classes)
        tally->loss += log(sum) + scores[highest] - scores[label];
    return (Prediction){highest, (float)(1 / sum)};
}

Status cnn_pass_classify(CnnPass *pass, ImageList images, Prediction *predictions, Tally *tally) {
    const Cnn *cnn = pass->cnn;
    int classes = cnn->design.classes;
    for (int first = 0; first < images.count; first += pass->capacity) {
        int count = min_int(pass->capacity, images.count - first);
        Tensor features = forward(pass, images, first, count, &(Lesson){0}),
               scores = tensor_rows(pass->scores, 0, count);
        ops_gemm(
            pass->pool.ops,
            (Gemm){
                .a = features, .b = cnn->weight->value, .transpose_b = true, .c = scores, .bias = cnn->bias->master});
        TRY(ops_download(pass->pool.ops, scores, pass->staged));
        for (int i = 0; i < count; i++) {
            Prediction prediction = judge(pass->staged + i * classes, classes, pass->staged_targets[i], tally);
            if (predictions)
                predictions[first + i] = prediction;
        }
    }
    return OK;
}
