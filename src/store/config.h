// A run's config.json: one JSON object, whose keys are flags without their dashes.
#ifndef CLSEQ_STORE_CONFIG_H
#define CLSEQ_STORE_CONFIG_H

#include "base/status.h"

#include <jansson.h>

#define CONFIG_FILE_NAME "config.json"

enum {
    CONFIG_LIMIT = 1 << 20, // bytes
    CONFIG_REVISION =
        2, // rises when a setting is added after a release: see Setting.since. The first release wrote none
};

// `path` is a file, or a run folder for its config.json. The caller releases `*config`, which is NULL after an error.
MUST_CHECK Status config_read(const char *path, json_t **config);
// Takes the key "revision" out of `config`. Without it, or without a config, the revision is 1. Refuses a later one.
MUST_CHECK Status config_take_revision(json_t *config, int *revision);
// Adds the revision.
MUST_CHECK Status config_write(const char *path, const json_t *config);

#endif
