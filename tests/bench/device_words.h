// The device options of the programs in this folder, which compute in fp32.
#ifndef CLSEQ_TESTS_BENCH_DEVICE_WORDS_H
#define CLSEQ_TESTS_BENCH_DEVICE_WORDS_H

#include "ops/ops.h"

#include <string.h>

#define DEVICE_WORDS "[--platform P] [--device D] [--kernels K]"

static Status parse_device(int count, char **words, OpsRequest *request) {
    *request = (OpsRequest){.precision = PRECISION_FP32};
    for (int i = 0; i + 1 < count; i += 2) {
        if (strcmp(words[i], "--platform") == 0)
            request->platform = words[i + 1];
        else if (strcmp(words[i], "--device") == 0)
            request->device = words[i + 1];
        else if (strcmp(words[i], "--kernels") == 0)
            request->portable = strcmp(words[i + 1], "portable") == 0;
        else
            return fail(FAULT_INPUT, "unknown option %s", words[i]);
    }
    return OK;
}

#endif
