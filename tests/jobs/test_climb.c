// The tuner's search, on a made-up card whose times follow a formula.
#include "jobs/tune/climb.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

static const DeviceInfo CARD = {.kind = DEVICE_GPU, .compute_units = 36, .group_limit = 128, .local_bytes = 16384};
static const Tuning START = {.xgemm = {0, 1, 16, 2, 8, 8, 32, 8, 8, 32, 0, 0, 0, 0, 1, 1},
                             .narrow_xgemm = {0, 1, 16, 2, 8, 8, 32, 8, 8, 32, 0, 0, 0, 0, 1, 1},
                             .small_products = 1,
                             .indirect_from = 896,
                             .cores = 36,
                             .fused_step_limit = 1 << 18};

typedef struct Fake Fake;
struct Fake {
    double (*cost)(const Fake *fake, const Tuning *tuning); // NAN for wrong results
    int allowed, measured, kept, rejected;
    Tuning latest, saved;
};

static void assert_fits(const int *set) {
    assert_true(set[MDIMC] * set[NDIMC] <= 128);
    assert_true(4 * set[KWG] * (set[SA] * set[MWG] + set[SB] * set[NWG]) <= 16384);
    assert_int_equal(set[MWG] % (set[MDIMC] * set[VWM]), 0);
}

static Status measure(void *context, const Tuning *tuning, double *cost) {
    Fake *fake = context;
    assert_fits(tuning->xgemm);
    assert_fits(tuning->narrow_xgemm);
    assert_int_equal(tuning->cpu_shapes, 0);
    fake->measured++;
    fake->latest = *tuning;
    *cost = fake->cost(fake, tuning);
    return isnan(*cost) ? fail(FAULT_COMPUTE, "wrong") : OK;
}

static bool has_time(void *context, int measurements) {
    const Fake *fake = context;
    return fake->measured + measurements <= fake->allowed;
}

static Status keep(void *context) {
    Fake *fake = context;
    fake->kept++;
    fake->saved = fake->latest;
    return OK;
}

static void report(void *context, const Attempt *attempt) {
    Fake *fake = context;
    assert_true(*attempt->change);
    fake->rejected += attempt->verdict == VERDICT_REJECTED;
}

static Climb climb_with(Fake *fake, TuningMode mode) {
    Climb climb = {.info = &CARD, .mode = mode, .best = START, .cost = fake->cost(fake, &START)};
    assert_ok(climb_run(&climb, &(Judge){measure, has_time, keep, report, fake}));
    assert_in_range(fake->measured, 1, fake->allowed);
    return climb;
}

static double distance(int value, int best) {
    return fabs(log2((value + 1.0) / (best + 1.0)));
}

// Its best set is none of the starting points. A deeper unrolling would be faster still, but is wrong.
static double bowl(const Fake *fake, const Tuning *tuning) {
    (void)fake;
    const int *set = tuning->xgemm;
    if (set[KWI] > 8)
        return NAN;
    return 1 + distance(set[MWG], 128) + distance(set[NWG], 32) + distance(set[KWI], 16) + distance(set[KWG], 16) +
           distance(tuning->indirect_from, 512) + distance(tuning->wavefront_limit, 1 << 16) +
           distance(tuning->narrow_xgemm[NWG], 128) + distance(tuning->cores, 72) + !tuning->packed +
           tuning->small_products;
}

static void it_finds_the_best_that_is_right(void **state) {
    (void)state;
    Fake fake = {.cost = bowl, .allowed = 1000};
    Climb climb = climb_with(&fake, MODE_PORTABLE);
    assert_true(climb.finished);
    assert_int_equal(climb.best.xgemm[MWG], 128);
    assert_int_equal(climb.best.xgemm[NWG], 32);
    assert_int_equal(climb.best.xgemm[KWI], 8);
    assert_int_equal(climb.best.indirect_from, 512);
    assert_int_equal(climb.best.wavefront_limit, 1 << 16);
    assert_int_equal(climb.best.narrow_xgemm[NWG], 128);
    assert_int_equal(climb.best.cores, 72);
    assert_int_equal(climb.best.packed, 1);
    assert_int_equal(climb.best.small_products, 0);
    assert_true(fake.rejected > 0);
    assert_memory_equal(&fake.saved, &climb.best, sizeof START);
}

static void it_stops_in_time_with_its_gains_saved(void **state) {
    (void)state;
    Fake fake = {.cost = bowl, .allowed = 12};
    Climb climb = climb_with(&fake, MODE_PORTABLE);
    assert_false(climb.finished);
    assert_true(fake.kept > 0);
    assert_memory_equal(&fake.saved, &climb.best, sizeof START);
}

static void bf16_leaves_clblast_alone(void **state) {
    (void)state;
    Climb climb = climb_with(&(Fake){.cost = bowl, .allowed = 1000}, MODE_BF16);
    Tuning expected = START;
    expected.wavefront_limit = 1 << 16;
    assert_memory_equal(&climb.best, &expected, sizeof START);
}

static double slightly_better(const Fake *fake, const Tuning *tuning) {
    (void)fake;
    return memcmp(tuning, &START, sizeof START) == 0 ? 1 : 0.99;
}

static double speeding_up(const Fake *fake, const Tuning *tuning) {
    (void)tuning;
    return fake->measured < 5 ? 1 : 0.5;
}

static double lucky_once(const Fake *fake, const Tuning *tuning) {
    (void)tuning;
    return fake->measured == 5 ? 0.5 : 1;
}

static void noise_does_not_replace_the_incumbent(void **state) {
    (void)state;
    Fake fakes[] = {{.cost = slightly_better}, {.cost = speeding_up}, {.cost = lucky_once}};
    for (size_t i = 0; i < 3; i++) {
        fakes[i].allowed = 1000;
        Climb climb = climb_with(&fakes[i], MODE_PORTABLE);
        assert_int_equal(fakes[i].kept, 0);
        assert_memory_equal(&climb.best, &START, sizeof START);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_best_that_is_right),
        cmocka_unit_test(it_stops_in_time_with_its_gains_saved),
        cmocka_unit_test(bf16_leaves_clblast_alone),
        cmocka_unit_test(noise_does_not_replace_the_incumbent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
