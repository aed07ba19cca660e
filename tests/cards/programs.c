// Programs for a card, as PoCL can build them.
//
// On NVIDIA and Intel, CLBlast may pass values between a group's items by PTX or sub-group shuffles. PoCL has neither,
// so CLBlast's switch for them is turned off: that code is not simulated, and each item loads the values for itself.
//
// A card's "binary" is its source. To hand over a real one, PoCL would compile every kernel once more.
#include "driver.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char SHUFFLING[] = "#define USE_SUBGROUP_SHUFFLING 1";

static bool is_for_card(cl_program program) {
    cl_context context = NULL;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    return card_of_context(context) != NULL;
}

// NOLINTBEGIN(readability-*): the names and signatures are OpenCL's
// clseq and CLBlast each pass one string.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *result) {
    char *text = count == 1 ? strndup(*texts, lengths && *lengths ? *lengths : strlen(*texts)) : NULL;
    char *shuffling = text ? strstr(text, SHUFFLING) : NULL;
    for (; shuffling; shuffling = strstr(shuffling, SHUFFLING))
        shuffling[sizeof SHUFFLING - 2] = '0';
    cl_program program = REAL(clCreateProgramWithSource)(context, 1, text ? (const char **)&text : NULL, NULL, result);
    free(text);
    return program;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void *value, size_t *size) {
    if ((what != CL_PROGRAM_BINARY_SIZES && what != CL_PROGRAM_BINARIES) || !is_for_card(program))
        return REAL(clGetProgramInfo)(program, what, room, value, size);
    size_t length = 0;
    cl_int code = REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &length);
    if (code != CL_SUCCESS)
        return code;
    if (what == CL_PROGRAM_BINARY_SIZES)
        return ANSWER(((Query){room, value, size}), size_t, length);
    return REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, length, *(void **)value, NULL);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *result) {
    if (!card_of_context(context))
        return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses, result);
    if (statuses)
        *statuses = CL_SUCCESS;
    return clCreateProgramWithSource(context, 1, (const char **)binaries, lengths, result);
}
// NOLINTEND(readability-*)
