// Saves and loads a model whose settings are one table.
#ifndef CLSEQ_STORE_MODEL_FILE_H
#define CLSEQ_STORE_MODEL_FILE_H

#include "store/archive.h"
#include "store/settings.h"

typedef struct {
    const char *kind; // as in ArchiveContent
    const Setting *settings;
    // Called once the settings are loaded, to read any attachments and allocate the weights.
    Status (*build)(void *model, Ops *ops, const Archive *archive);
} ModelFormat;

// `values` is the struct that the format's settings describe.
MUST_CHECK Status model_file_save(const ModelFormat *format, const char *path, const void *values,
                                  Attachments attachments, const Parameters *parameters);

// The last two point into the first.
typedef struct {
    void *model, *values;
    Parameters *parameters;
} ModelParts;

MUST_CHECK Status model_file_load(const ModelFormat *format, const char *path, Ops *ops, ModelParts parts);

#endif
