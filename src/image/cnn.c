#include "image/cnn.h"

#include "base/memory.h"
#include "nn/linear.h"
#include "store/model_file.h"

#include <float.h>
#include <stdio.h>

enum { FEWEST_CONVOLUTIONS = 3, LAST_SIDE = 4, MOST_DOUBLINGS = 3 };

#define FIELD(field) offsetof(CnnDesign, field)
static const Setting DESIGN_SETTINGS[] = {
    {"height", FIELD(image.height), 1, MAX_IMAGE_SIDE, .kind = SETTING_INT},
    {"width", FIELD(image.width), 1, MAX_IMAGE_SIDE, .kind = SETTING_INT},
    {"channels", FIELD(image.channels), 1, MAX_IMAGE_CHANNELS, .kind = SETTING_INT},
    {"classes", FIELD(classes), 1, MAX_CLASSES, .kind = SETTING_INT},
    {"filters", FIELD(filters), 1, MAX_FILTERS, .kind = SETTING_INT},
    {"pixel-mean", FIELD(mean), -DBL_MAX, DBL_MAX, .kind = SETTING_REAL},
    {"pixel-deviation", FIELD(deviation), FLT_MIN / 2, DBL_MAX, .kind = SETTING_REAL},
    {0},
};

Status cnn_create(Cnn *cnn, Ops *ops, bool trainable) {
    Parameters *parameters = &cnn->parameters;
    parameters->pool.ops = ops;
    MapShape map = cnn->design.image;
    for (int i = 0; i < FEWEST_CONVOLUTIONS || max_int(map.height, map.width) > LAST_SIDE; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "conv%d", i);
        cnn->layers[i] = convolution_declare(parameters, name, map, cnn->design.filters << min_int(i, MOST_DOUBLINGS));
        map = cnn->layers[cnn->layer_count++].output;
    }
    cnn->weight = linear_declare(parameters, "out", cnn->design.classes, image_size(map));
    cnn->bias = bias_declare(parameters, "out.bias", cnn->design.classes);
    return parameters_allocate(parameters, trainable);
}

static Status build(void *cnn, Ops *ops, const Archive *archive) {
    (void)archive;
    return cnn_create(cnn, ops, false);
}

static const ModelFormat FORMAT = {"image model", DESIGN_SETTINGS, build};

Status cnn_load(Cnn *cnn, Ops *ops, const char *path) {
    return model_file_load(&FORMAT, path, ops, (ModelParts){cnn, &cnn->design, &cnn->parameters});
}

Status cnn_save(const Cnn *cnn, const char *path) {
    return model_file_save(&FORMAT, path, &cnn->design, (Attachments){0}, &cnn->parameters);
}

void cnn_release(Cnn *cnn) {
    parameters_release(&cnn->parameters);
}
