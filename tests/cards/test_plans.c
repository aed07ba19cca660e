// The plan that each simulated card gets, its saved tuning, and the limits that the simulation holds it to.
#include "profiles.h"

#include "base/memory.h"
#include "base/random.h"
#include "device/cache.h"
#include "device/clblast_parameter.h"
#include "device/saved_tuning.h"
#include "ops/ops.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <CL/cl.h>
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Ops *open_card(const char *name, Precision precision) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.device = name, .precision = precision}, &ops));
    assert_string_equal(ops->warning, "");
    return ops;
}

static DeviceInfo info_of(const char *name) {
    Ops *ops = open_card(name, PRECISION_AUTO);
    DeviceInfo info = *ops->info;
    ops_close(ops);
    return info;
}

static void each_card_gets_its_kernels_and_memory(void **state) {
    (void)state;
    static const DeviceMaker makers[CARD_PROFILES] = {MAKER_NVIDIA, MAKER_NVIDIA, MAKER_NVIDIA,
                                                      MAKER_AMD,    MAKER_AMD,    MAKER_INTEL};
    for (int i = 0; i < CARD_PROFILES; i++) {
        const CardProfile *card = &card_profiles[i];
        Ops *ops = open_card(card->key, PRECISION_AUTO);
        bool has_bf16 = strcmp(card->key, "rtx3060") == 0;
        assert_string_equal(ops->info->reported_name, card->name);
        assert_int_equal(ops->info->maker, makers[i]);
        assert_int_equal(ops->mode, has_bf16 ? MODE_BF16 : MODE_PORTABLE);
        assert_int_equal(ops->real, has_bf16 ? TYPE_BF16 : TYPE_F32);
        assert_in_range(ops->memory_bytes, card->memory_bytes / 2, card->memory_bytes);
        assert_in_range(ops->buffer_limit_bytes, card->buffer_limit_bytes / 2, card->buffer_limit_bytes);
        ops_close(ops);
    }
    assert_int_equal(info_of("cpu").maker, MAKER_OTHER);
}

static void read_xgemm(void *device, int set[XGEMM_PARAMETERS]) {
    assert_int_equal(clblast_read_parameters(device, "Xgemm", xgemm_names, set, XGEMM_PARAMETERS), 0);
}

static void each_card_gives_clblast_valid_parameters(void **state) {
    (void)state;
    for (int i = 0; i < CARD_PROFILES; i++) {
        Ops *ops = open_card(card_profiles[i].key, PRECISION_FP32);
        assert_int_equal(ops->mode, MODE_PORTABLE);
        const int *const sets[] = {ops->tuning->xgemm, ops->tuning->narrow_xgemm};
        for (const int *const *set = sets; set < sets + COUNT_OF(sets); set++) {
            bool wrong = (*set)[GEMMK] && (*set)[MWG] != (*set)[NWG];
            const char *problem = wrong ? "GEMMK=1 with MWG != NWG" : xgemm_problem(*set, ops->info);
            if (problem)
                fail_msg("%s: %s", card_profiles[i].key, problem);
        }
        // The smallest product of all steps in the base workload is 4096 x 512 x 512, which is 1024 cubed.
        assert_in_range(ops->tuning->indirect_from, 256, 1024);
        assert_in_range(ops->tuning->cores, 20, 48);
        ops_close(ops);
    }
}

// Releases of CLBlast differ in their tables, so this gives it such a set before anything reads the card's.
static void a_set_that_miscomputes_is_replaced(void **state) {
    (void)state;
    const char *names[XGEMM_PARAMETERS];
    memcpy(names, xgemm_names, sizeof names);
    const size_t wrong[XGEMM_PARAMETERS] = {1, 4, 1, 1, 8, 8, 128, 8, 8, 64, 0, 0, 0, 0, 4, 4};
    Catalog catalog;
    const DeviceInfo *info = NULL;
    assert_ok(catalog_read(&catalog));
    assert_ok(catalog_choose(&catalog, NULL, "rtx2060", &info));
    assert_int_equal(
        CLBlastOverrideParameters(info->id, "Xgemm", CLBlastPrecisionSingle, XGEMM_PARAMETERS, names, wrong), 0);
    Tuning library, ours;
    assert_ok(tuning_of_library(info, MODE_PORTABLE, &library));
    assert_ok(tuning_built_in(info, MODE_PORTABLE, &ours));
    assert_int_equal(library.xgemm[GEMMK], 1);
    assert_int_equal(ours.xgemm[GEMMK], 0);
    catalog_free(&catalog);
}

static void overrides_written_for_the_first_release_are_taken(void **state) {
    (void)state;
    DeviceInfo info = info_of("rtx3060");
    static const char *const items[] = {"KWG=16", "MWG=64", "NWG=32"};
    for (size_t i = 0; i < 2 * COUNT_OF(items); i++) {
        Tuning tuning;
        assert_ok(tuning_built_in(&info, i % 2 ? MODE_BF16 : MODE_PORTABLE, &tuning));
        assert_ok(tuning_parse(items[i / 2], &info, &tuning));
    }
}

static void pascal_and_amd_start_from_clblasts_tables(void **state) {
    (void)state;
    static const char *const names[] = {"gtx1080", "rx580"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        DeviceInfo info = info_of(names[i]);
        Tuning ours, library;
        assert_ok(tuning_built_in(&info, MODE_PORTABLE, &ours));
        assert_ok(tuning_of_library(&info, MODE_PORTABLE, &library));
        if (info.maker == MAKER_AMD || library.xgemm[MWG] * library.xgemm[NWG] >= 64 * 64)
            assert_memory_equal(ours.xgemm, library.xgemm, sizeof library.xgemm);
        if (info.maker == MAKER_NVIDIA)
            assert_true(ours.xgemm[MWG] * ours.xgemm[NWG] >= 64 * 64);
        assert_true(ours.narrow_xgemm[MWG] * ours.narrow_xgemm[NWG] <= 64 * 64);
    }
}

// The devices are all PoCL's, so only their answers can lead CLBlast to other tables. This runs before any override.
static void clblast_sees_the_cards(void **state) {
    (void)state;
    static const char *const names[] = {"cpu", "gtx1080", "rx580", "a770"};
    static const char *const threshold = "XGEMM_MIN_INDIRECT_SIZE";
    int sets[COUNT_OF(names)][XGEMM_PARAMETERS + 1];
    Catalog catalog;
    assert_ok(catalog_read(&catalog));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const DeviceInfo *info = NULL;
        assert_ok(catalog_choose(&catalog, NULL, names[i], &info));
        read_xgemm(info->id, sets[i]);
        assert_int_equal(clblast_read_parameters(info->id, "GemmRoutine", &threshold, &sets[i][XGEMM_PARAMETERS], 1),
                         0);
        for (size_t other = 0; other < i; other++)
            assert_memory_not_equal(sets[i], sets[other], sizeof sets[i]);
    }
    catalog_free(&catalog);
}

static DeviceInfo after_kernel_update(DeviceInfo info) {
    strcpy(info.reported_name, "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.7, DRM 3.57, 6.10.11-amd64)");
    return info;
}

static void save_tuning(const DeviceInfo *info) {
    Tuning tuning;
    assert_ok(tuning_built_in(info, MODE_PORTABLE, &tuning));
    assert_ok(tuning_parse("wavefront_limit=555", info, &tuning));
    assert_ok(tuning_save(info, MODE_PORTABLE, &tuning));
}

static bool has_tuning(const DeviceInfo *info) {
    Tuning tuning;
    bool found = false;
    assert_ok(tuning_built_in(info, MODE_PORTABLE, &tuning));
    assert_ok(tuning_load(info, MODE_PORTABLE, &tuning, &found));
    assert_int_equal(found, tuning.wavefront_limit == 555);
    return found;
}

static void forget_tuning(const DeviceInfo *info) {
    bool found = false;
    assert_ok(tuning_forget(info, MODE_PORTABLE, &found));
    assert_true(found);
    assert_false(has_tuning(info));
}

static void a_tuning_outlasts_a_kernel_update_and_binaries_do_not(void **state) {
    (void)state;
    DeviceInfo before = info_of("rx580"), after = after_kernel_update(before), other_driver = before;
    strcpy(other_driver.driver, "25.0.7-2");
    save_tuning(&before);
    assert_true(has_tuning(&after));
    assert_false(has_tuning(&other_driver));
    assert_int_not_equal(cache_device_key(&before), cache_device_key(&after));
    forget_tuning(&after);
}

static void save_as_first_release(const DeviceInfo *info) {
    const char *const parts[] = {info->platform, info->platform_version, info->reported_name, info->version,
                                 info->driver};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_bytes(key, parts[i], strlen(parts[i]));
    save_tuning(info);
    char *path = tuning_path(info, MODE_PORTABLE), *old_path = cache_path(key, "portable.tuning");
    assert_int_equal(rename(path, old_path), 0);
    free(path);
    free(old_path);
}

static void a_tuning_of_the_first_release_is_found(void **state) {
    (void)state;
    for (int i = 0; i < CARD_PROFILES; i++) {
        DeviceInfo info = info_of(card_profiles[i].key);
        save_as_first_release(&info);
        forget_tuning(&info);
        save_as_first_release(&info);
        assert_true(has_tuning(&info));
        if (strcmp(card_profiles[i].key, "rx580") == 0)
            info = after_kernel_update(info);
        assert_true(has_tuning(&info));
        forget_tuning(&info);
    }
}

static cl_context context_of(const char *name, cl_device_id *device) {
    *device = info_of(name).id;
    cl_context context = clCreateContext(NULL, 1, device, NULL, NULL, NULL);
    assert_non_null(context);
    return context;
}

// The buffers are never touched, so they cost the host nothing.
static void the_memory_limits_hold(void **state) {
    (void)state;
    enum { PIECE = 256 << 20, PIECES_THAT_FIT = 5934 / 256 };
    cl_device_id device;
    cl_context context = context_of("rtx2060", &device);
    cl_int code;
    assert_null(clCreateBuffer(context, 0, ((size_t)1483 << 20) + 1, NULL, &code));
    assert_int_equal(code, CL_INVALID_BUFFER_SIZE);
    for (int round = 0; round < 2; round++) {
        cl_mem buffers[PIECES_THAT_FIT];
        for (int i = 0; i < PIECES_THAT_FIT; i++)
            assert_non_null(buffers[i] = clCreateBuffer(context, 0, PIECE, NULL, NULL));
        assert_null(clCreateBuffer(context, 0, PIECE, NULL, &code));
        assert_int_equal(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        for (int i = 0; i < PIECES_THAT_FIT; i++)
            clReleaseMemObject(buffers[i]);
    }
    clReleaseContext(context);
}

static void the_group_limits_hold(void **state) {
    (void)state;
    static const struct {
        size_t items[2], local_bytes;
        cl_int code;
    } cases[] = {{{16, 16}, 65536, CL_SUCCESS},
                 {{16, 17}, 4, CL_INVALID_WORK_GROUP_SIZE},
                 {{16, 16}, 65540, CL_OUT_OF_RESOURCES}};
    const char *source = "kernel void idle(local int *room) {}";
    cl_device_id device;
    cl_context context = context_of("rx7900", &device);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 1, &device, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "idle", NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(clSetKernelArg(kernel, 0, cases[i].local_bytes, NULL), CL_SUCCESS);
        cl_ulong reported = 1;
        clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof reported, &reported, NULL);
        if (cases[i].code == CL_OUT_OF_RESOURCES && reported == 0) {
            print_message("not tested: the limit on local memory, of which PoCL 6 reports none for any kernel\n");
            continue;
        }
        assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, cases[i].items, cases[i].items, 0, NULL, NULL),
                         cases[i].code);
    }
    assert_int_equal(clFinish(queue), CL_SUCCESS);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

// Tunings go to a folder of this run's own.
static int set_up(void **state) {
    int failed = scratch_setup(state);
    if (!failed)
        setenv("XDG_CACHE_HOME", scratch_path(*state, "cache"), 1);
    setenv("CLSEQ_CARDS", "gtx1080 rtx2060 rtx3060 rx580 rx7900 a770", 1);
    return failed;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clblast_sees_the_cards),
        cmocka_unit_test(a_set_that_miscomputes_is_replaced),
        cmocka_unit_test(overrides_written_for_the_first_release_are_taken),
        cmocka_unit_test(each_card_gets_its_kernels_and_memory),
        cmocka_unit_test(each_card_gives_clblast_valid_parameters),
        cmocka_unit_test(pascal_and_amd_start_from_clblasts_tables),
        cmocka_unit_test(a_tuning_outlasts_a_kernel_update_and_binaries_do_not),
        cmocka_unit_test(a_tuning_of_the_first_release_is_found),
        cmocka_unit_test(the_memory_limits_hold),
        cmocka_unit_test(the_group_limits_hold),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_teardown);
}
