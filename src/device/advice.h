// What to tell a user whose machine shows no OpenCL device, or hides its GPU.
#ifndef CLSEQ_DEVICE_ADVICE_H
#define CLSEQ_DEVICE_ADVICE_H

#include "device/catalog.h"

// Fills in `advice` from the devices found and the cards and drivers present. `root` goes before the system's paths.
void advise(Catalog *catalog, const char *root);

#endif
