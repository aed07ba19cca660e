// Takes images through the network, a slice at a time.
#ifndef CLSEQ_IMAGE_CNN_PASS_H
#define CLSEQ_IMAGE_CNN_PASS_H

#include "image/cnn.h"

// All zeros is closed.
typedef struct {
    const Cnn *cnn;
    Pool pool;
    int capacity; // images in a slice
    ConvolutionBuffers layers[MAX_CONVOLUTIONS];
    Tensor pixels, input; // f32 and real [capacity, image size]; one tensor in fp32
    Tensor targets, losses, logits, scores;
    float *staged, *original; // on the host: a slice's pixels or scores, and one image
    int32_t *staged_targets;
} CnnPass;

// Holds up to `images` at a time, or as many as fit. Close the pass even if this fails.
MUST_CHECK Status cnn_pass_open(const Cnn *cnn, int images, CnnPass *pass);
void cnn_pass_close(CnnPass *pass);

typedef struct {
    const ImageSet *set;
    const int *indices; // NULL for the first `count`
    int count;
} ImageList;

typedef struct {
    uint64_t key;      // of the shifts and the dropout masks
    int first_example; // the list's place in its batch
    int shift;         // each image moves by up to this many pixels, each way
    float dropout, smoothing, gradient_scale;
    Tensor loss; // f32 [1, 1], added to
} Lesson;

// Queues the forward and backward passes.
void cnn_pass_train(CnnPass *pass, ImageList images, Lesson lesson);

typedef struct {
    int label;
    float probability;
} Prediction;

// Sums over the images.
typedef struct {
    int correct;
    int overflowed; // their scores are not finite
    double loss;
} Tally;

// Sets `predictions` unless that is NULL, and adds to the tally. An image with no label, or with one that the network
// does not know, counts as wrong and has no loss.
MUST_CHECK Status cnn_pass_classify(CnnPass *pass, ImageList images, Prediction *predictions, Tally *tally);

#endif
