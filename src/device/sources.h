// The files of cl/, embedded at build time.
#ifndef CLSEQ_DEVICE_SOURCES_H
#define CLSEQ_DEVICE_SOURCES_H

#include "base/status.h"

typedef struct {
    const char *name; // relative to cl/
    const char *text;
} KernelSource;

// Ends with a NULL name.
extern const KernelSource kernel_sources[];

// A file with its includes expanded, each once, for the caller to free.
MUST_CHECK Status source_assemble(const char *name, char **text);

#endif
