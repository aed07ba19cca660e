#include "image/image_set.h"

#include "base/memory.h"
#include "base/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

static Status read_images(ImageSet *set) {
    TRY(idx_read(set->path, &set->pixels));
    const int *shape = set->pixels.shape;
    if (set->pixels.rank == 1)
        return fail(FAULT_INPUT, "%s holds a list of numbers, not images: are the images and labels swapped?",
                    set->path);
    if (set->pixels.rank == 2)
        return fail(FAULT_INPUT, "%s has 2 dimensions, but images have 3: their number, height and width", set->path);
    if (shape[1] > MAX_IMAGE_SIDE || shape[2] > MAX_IMAGE_SIDE || shape[3] > MAX_IMAGE_CHANNELS)
        return fail(FAULT_INPUT,
                    "%s holds images of %d x %d x %d: the limits are %d a side and %d channels, which come last",
                    set->path, shape[1], shape[2], shape[3], MAX_IMAGE_SIDE, MAX_IMAGE_CHANNELS);
    set->count = shape[0];
    set->shape = (MapShape){shape[1], shape[2], shape[3]};
    return OK;
}

static Status take_labels(ImageSet *set, const Idx *labels, const char *path) {
    if (labels->shape[1] > 1 || labels->shape[2] > 1 || labels->shape[3] > 1)
        return fail(FAULT_INPUT, "%s has %d dimensions, but labels have 1: a number for each image", path,
                    labels->rank);
    if (labels->shape[0] != set->count)
        return fail(FAULT_INPUT, "%s holds %d images, but %s holds %d labels", set->path, set->count, path,
                    labels->shape[0]);
    TRY(ALLOCATE(set->labels, set->count));
    for (int i = 0; i < set->count; i++) {
        float label;
        idx_values(labels, (size_t)i, 1, &label);
        if (label < 0 || label >= MAX_CLASSES || label != floorf(label))
            return fail(FAULT_INPUT, "%s: label %d is %g, not a whole number from 0 to %d", path, i + 1, label,
                        MAX_CLASSES - 1);
        set->labels[i] = (int32_t)label;
        set->classes = max_int(set->classes, set->labels[i] + 1);
    }
    return OK;
}

Status image_set_read(const char *images, const char *labels, ImageSet *set) {
    *set = (ImageSet){.path = images};
    TRY(read_images(set));
    if (!labels)
        return OK;
    Idx list;
    Status status = idx_read(labels, &list);
    if (!status)
        status = set->count ? take_labels(set, &list, labels) : fail(FAULT_INPUT, "%s holds no images", images);
    idx_free(&list);
    return status;
}

void image_set_free(ImageSet *set) {
    idx_free(&set->pixels);
    free(set->labels);
    *set = (ImageSet){0};
}

Status image_set_expect(const ImageSet *set, MapShape shape, const char *owner) {
    if (memcmp(&set->shape, &shape, sizeof shape) == 0)
        return OK;
    return fail(FAULT_INPUT,
                "%s holds images of %d x %d x %d, but those of %s are %d x %d x %d (height, width, channels)",
                set->path, set->shape.height, set->shape.width, set->shape.channels, owner, shape.height, shape.width,
                shape.channels);
}

uint64_t image_set_hash(const ImageSet *set, uint64_t key) {
    key = hash_bytes(key, &set->shape, sizeof set->shape);
    key = hash_bytes(key, set->pixels.values.bytes, set->pixels.values.size);
    return hash_bytes(key, set->labels, (size_t)set->count * sizeof *set->labels);
}

Status image_set_moments(const ImageSet *set, double *mean, double *deviation) {
    int size = image_size(set->shape);
    float *pixels, origin; // sums about a pixel lose no digits to a large mean
    TRY(ALLOCATE(pixels, size));
    idx_values(&set->pixels, 0, 1, &origin);
    double sum = 0, squares = 0, count = (double)set->count * size;
    for (int image = 0; image < set->count; image++) {
        image_set_pixels(set, image, pixels);
        for (int i = 0; i < size; i++) {
            double offset = (double)pixels[i] - origin;
            sum += offset;
            squares += offset * offset;
        }
    }
    free(pixels);
    double spread = sqrt(fmax(0, squares / count - sum / count * (sum / count)));
    *mean = (float)(origin + sum / count); // as floats, they survive being saved in decimal
    *deviation = spread >= FLT_MIN ? (float)spread : 1;
    return OK;
}

void image_set_pixels(const ImageSet *set, int index, float *pixels) {
    size_t size = (size_t)image_size(set->shape);
    idx_values(&set->pixels, (size_t)index * size, size, pixels);
}
