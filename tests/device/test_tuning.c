// Where a device's tuning comes from, and what CLBlast is told.
#include "base/file.h"
#include "device/clblast_parameter.h"
#include "device/registry.h"
#include "device/saved_tuning.h"
#include "ops/ops.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

static DeviceInfo info;
static Tuning built_in;

static Ops *open_with(const Tuning *tuning) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.portable = true, .tuning = tuning}, &ops));
    return ops;
}

static int find_device(void **state) {
    (void)state;
    Ops *ops = open_with(NULL);
    info = *ops->info;
    ops_close(ops);
    assert_ok(tuning_built_in(&info, MODE_PORTABLE, &built_in));
    return 0;
}

static int use_empty_cache(void **state) {
    int result = scratch_setup(state);
    setenv("XDG_CACHE_HOME", scratch_path(*state, "cache"), 1);
    unsetenv("CLSEQ_TUNING");
    return result;
}

static Tuning changed(const char *items) {
    Tuning tuning = built_in;
    assert_ok(tuning_parse(items, &info, &tuning));
    return tuning;
}

static void bad_items_change_nothing(void **state) {
    (void)state;
    DeviceInfo card = {.group_limit = 256, .local_bytes = 32768};
    const char *const cases[][2] = {
        {"wavefront_limit=1 speed=9", "'speed=9'"},
        {"MWG=", "'MWG='"},
        {"MWG=-1", "'MWG=-1'"},
        {"MWG=0", "out of range"},
        {"VWM=3", "out of range"},
        {"MWG=48", "must divide"},
        {"SA=1,MDIMA=1", "evenly"},
        {"MDIMC=32,NDIMC=16,VWM=1,VWN=1", "work-group"},
        {"SA=1,KWG=256", "local memory"},
        {"narrow_MWG=48", "must divide"},
        {"narrow_packed=1", "'narrow_packed=1'"},
        {"packed=2", "0 or 1"},
        {"cores=0", "at least 1"},
        {"local_kib=1", "local_kib"},
    };
    const Tuning start = {.xgemm = {0, 1, 32, 2, 8, 8, 64, 8, 8, 64, 0, 0, 0, 0, 4, 4},
                          .narrow_xgemm = {0, 1, 32, 2, 8, 8, 64, 8, 8, 64, 0, 0, 0, 0, 4, 4},
                          .cores = 20};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Tuning tuning = start;
        assert_fails(tuning_parse(cases[i][0], &card, &tuning), FAULT_INPUT, cases[i][1]);
        assert_memory_equal(&tuning, &start, sizeof start);
    }
}

static void the_saved_tuning_comes_between_the_others(void **state) {
    (void)state;
    Tuning saved = changed("KWI=1 narrow_KWI=4 wavefront_limit=5,indirect_from=99");
    assert_ok(tuning_save(&info, MODE_PORTABLE, &saved));
    Ops *ops = open_with(NULL);
    assert_memory_equal(ops->tuning, &saved, sizeof saved);
    assert_non_null(strstr(ops->name, "saved tuning"));

    setenv("CLSEQ_TUNING", "wavefront_limit=6", 1);
    Ops *overridden = open_with(NULL);
    saved.wavefront_limit = 6;
    assert_memory_equal(overridden->tuning, &saved, sizeof saved);
    assert_non_null(strstr(overridden->name, "CLSEQ_TUNING"));
    assert_string_not_equal(ops->plan, overridden->plan);
    ops_close(ops);
    ops_close(overridden);
}

static bool is_saved(const DeviceInfo *device, TuningMode mode) {
    Tuning tuning = built_in;
    bool found = false;
    assert_ok(tuning_load(device, mode, &tuning, &found));
    return found;
}

static void a_tuning_is_for_one_driver_and_mode_until_forgotten(void **state) {
    (void)state;
    Tuning saved = changed("wavefront_limit=5");
    assert_ok(tuning_save(&info, MODE_PORTABLE, &saved));
    DeviceInfo updated = info;
    strcpy(updated.driver, "newer");
    assert_true(is_saved(&info, MODE_PORTABLE));
    assert_false(is_saved(&updated, MODE_PORTABLE));
    assert_false(is_saved(&info, MODE_BF16));
    for (int expected = 1; expected >= 0; expected--) {
        bool found = false;
        assert_ok(tuning_forget(&info, MODE_PORTABLE, &found));
        assert_int_equal(found, expected);
        assert_false(is_saved(&info, MODE_PORTABLE));
    }
}

static void assert_ignored(const char *path, const char *text, size_t size) {
    assert_ok(file_replace(path, &(Bytes){text, size}, 1));
    Ops *ops = open_with(NULL);
    assert_memory_equal(ops->tuning, &built_in, sizeof built_in);
    assert_non_null(strstr(ops->warning, path));
    assert_null(strstr(ops->name, "saved"));
    ops_close(ops);
}

static void a_damaged_file_is_ignored_with_a_warning(void **state) {
    (void)state;
    Tuning saved = changed("wavefront_limit=555");
    assert_ok(tuning_save(&info, MODE_PORTABLE, &saved));
    char *path = tuning_path(&info, MODE_PORTABLE);
    char *text = NULL;
    size_t size = 0;
    assert_ok(file_read(path, &text, &size));
    for (size_t kept = 0; kept < size; kept += 6)
        assert_ignored(path, text, kept);
    *strchr(text, '5') = '4';
    assert_ignored(path, text, size);
    free(text);
    free(path);
}

static void assert_put_in_force(const Tuning *tuning) {
    static const char *const threshold = "XGEMM_MIN_INDIRECT_SIZE";
    assert_ok(registry_enter_clblast(&info, tuning->xgemm, tuning->indirect_from));
    Tuning told = *tuning;
    int codes = clblast_read_parameters(info.id, "Xgemm", xgemm_names, told.xgemm, XGEMM_PARAMETERS) |
                clblast_read_parameters(info.id, "GemmRoutine", &threshold, &told.indirect_from, 1);
    registry_unlock();
    assert_int_equal(codes, 0);
    assert_memory_equal(&told, tuning, sizeof told);
}

static void each_call_to_clblast_has_its_own_parameters(void **state) {
    (void)state;
    Tuning ours = changed("KWI=1,indirect_from=99"), library;
    assert_put_in_force(&ours);
    assert_put_in_force(&built_in);
    assert_ok(tuning_of_library(&info, MODE_PORTABLE, &library));
    assert_int_not_equal(library.indirect_from, built_in.indirect_from);
    assert_put_in_force(&library);
    assert_put_in_force(&ours);
}

#define IN_CACHE(test) cmocka_unit_test_setup_teardown(test, use_empty_cache, scratch_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_items_change_nothing),
        IN_CACHE(the_saved_tuning_comes_between_the_others),
        IN_CACHE(a_tuning_is_for_one_driver_and_mode_until_forgotten),
        IN_CACHE(a_damaged_file_is_ignored_with_a_warning),
        IN_CACHE(each_call_to_clblast_has_its_own_parameters),
    };
    return cmocka_run_group_tests(tests, find_device, NULL);
}
