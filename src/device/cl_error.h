// OpenCL and CLBlast status codes as errors that carry their names.
#ifndef CLSEQ_DEVICE_CL_ERROR_H
#define CLSEQ_DEVICE_CL_ERROR_H

#include "base/status.h"

// OK for CL_SUCCESS, or else "<what> failed: CL_NAME".
MUST_CHECK Status cl_check(int code, const char *what);

#endif
