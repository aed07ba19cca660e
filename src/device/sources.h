// The files of cl/, embedded at build time.
#ifndef CLSEQ_DEVICE_SOURCES_H
#define CLSEQ_DEVICE_SOURCES_H

typedef struct {
    const char *name; // relative to cl/
    const char *text;
} KernelSource;

// Ends with a NULL name.
extern const KernelSource kernel_sources[];

#endif
