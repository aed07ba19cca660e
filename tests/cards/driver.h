// A library that stands before OpenCL, for clseq and CLBlast alike, and makes PoCL answer as graphics cards.
//
// $CLSEQ_CARDS lists keys of profiles.c. Platform 0 is then PoCL with the first card's CPU, and each card has a
// platform of its own. All the work is still done by PoCL's compiler and the CPU.
#ifndef CLSEQ_TESTS_CARDS_DRIVER_H
#define CLSEQ_TESTS_CARDS_DRIVER_H

#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include "profiles.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>

// OpenCL's own function of that name.
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

// Its address is its platform's handle.
typedef struct {
    const CardProfile *profile;
    cl_device_id device; // one of PoCL's
    atomic_size_t held_bytes;
} Card;

// NULL for the CPU.
Card *card_of_device(cl_device_id device);
Card *card_of_context(cl_context context);

// Where a clGet...Info call wants its answer.
typedef struct {
    size_t room;
    void *value;
    size_t *size;
} Query;

cl_int answer(Query query, const void *bytes, size_t size);
#define ANSWER(query, type, number) answer(query, &(type){number}, sizeof(type))

#endif
