#include "device/cl_error.h"

#include "base/memory.h"

#include <CL/cl.h>
#include <clblast_c.h>
#include <stdbool.h>

#define NAMED(code)                                                                                                    \
    { code, #code }

static const struct {
    int code;
    const char *name;
} names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_COMPILE_PROGRAM_FAILURE),
    NAMED(CL_LINK_PROGRAM_FAILURE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE_TYPE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_HOST_PTR),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL_DEFINITION),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_DIMENSION),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_EVENT_WAIT_LIST),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_INVALID_PROPERTY),
    NAMED(CLBlastNotImplemented),
    NAMED(CLBlastInvalidMatrixA),
    NAMED(CLBlastInvalidMatrixB),
    NAMED(CLBlastInvalidMatrixC),
    NAMED(CLBlastInvalidDimension),
    NAMED(CLBlastInvalidLeadDimA),
    NAMED(CLBlastInvalidLeadDimB),
    NAMED(CLBlastInvalidLeadDimC),
    NAMED(CLBlastInsufficientMemoryA),
    NAMED(CLBlastInsufficientMemoryB),
    NAMED(CLBlastInsufficientMemoryC),
    NAMED(CLBlastInsufficientMemoryTemp),
    NAMED(CLBlastInvalidLocalMemUsage),
    NAMED(CLBlastMissingOverrideParameter),
    NAMED(CLBlastInvalidOverrideKernel),
    NAMED(CLBlastDatabaseError),
    NAMED(CLBlastUnknownError),
    NAMED(CLBlastUnexpectedError),
};

Status cl_check(int code, const char *what) {
    if (code == CL_SUCCESS)
        return OK;
    Fault fault = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? FAULT_MEMORY : FAULT_DEVICE;
    // Drivers also give these for a kernel that crashed or a card that was reset, so they do not prove a lack of
    // memory.
    bool may_lack_memory = code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
    const char *hint = may_lack_memory ? " (if other programs use the device, a --memory-limit may help)" : "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].code == code)
            return fail(fault, "%s failed: %s%s", what, names[i].name, hint);
    return fail(FAULT_DEVICE, "%s failed: OpenCL error %d", what, code);
}
