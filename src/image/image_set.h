// Images and their labels, from a pair of IDX files.
#ifndef CLSEQ_IMAGE_IMAGE_SET_H
#define CLSEQ_IMAGE_IMAGE_SET_H

#include "io/formats/idx.h"
#include "nn/convolution.h"

enum { MAX_IMAGE_SIDE = 2048, MAX_IMAGE_CHANNELS = 32, MAX_CLASSES = 65536 };

// All zeros is empty.
typedef struct {
    const char *path; // of the images; borrowed
    Idx pixels;
    MapShape shape;
    int count;
    int32_t *labels; // NULL if there are none
    int classes;     // one more than the highest label
} ImageSet;

static inline int image_size(MapShape shape) {
    return map_pixels(shape) * shape.channels;
}

// `labels` may be NULL. Free the set even if this fails.
MUST_CHECK Status image_set_read(const char *images, const char *labels, ImageSet *set);
void image_set_free(ImageSet *set);

// Refuses images of another size than those of `owner`.
MUST_CHECK Status image_set_expect(const ImageSet *set, MapShape shape, const char *owner);
// Of the shape, pixels and labels.
uint64_t image_set_hash(const ImageSet *set, uint64_t key);
// Of all pixels. The deviation is never 0.
MUST_CHECK Status image_set_moments(const ImageSet *set, double *mean, double *deviation);
// Writes an image's values, by y, then x, then channel.
void image_set_pixels(const ImageSet *set, int index, float *pixels);

#endif
