// Tells one build of CLBlast from another. The library has no call for its version.
#ifndef CLSEQ_DEVICE_CLBLAST_IDENTITY_H
#define CLSEQ_DEVICE_CLBLAST_IDENTITY_H

#include <stdint.h>

// A hash of the size and date of the file that CLBlast was loaded from.
uint64_t clblast_identity(void);

#endif
