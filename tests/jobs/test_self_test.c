// The check at start notices a device that is wrong in one place.
#include "jobs/self_test.h"
#include "support/testing.h"

static struct {
    Backend table;
    const Backend *sound;
    int shortest; // products with fewer rows stay right
    bool transpose_a, transpose_b;
} fault;

static Status wrong_gemm(Ops *ops, const Gemm *op) {
    TRY(fault.sound->gemm(ops, op));
    if (op->c.rows < fault.shortest || op->transpose_a != fault.transpose_a || op->transpose_b != fault.transpose_b)
        return OK;
    Tensor corner = tensor_columns(tensor_rows(op->c, op->c.rows - 1, 1), op->c.columns - 1, 1);
    float value = 0;
    TRY(ops_download(ops, corner, &value));
    value += 1;
    ops_upload(ops, corner, &value);
    return OK;
}

static Status verify_with(int shortest, bool transpose_a, bool transpose_b) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.device = "reference"}, &ops));
    fault.sound = ops->backend;
    fault.table = *ops->backend;
    fault.table.gemm = wrong_gemm;
    fault.shortest = shortest;
    fault.transpose_a = transpose_a;
    fault.transpose_b = transpose_b;
    ops->backend = &fault.table;
    Status status = self_test_device(ops);
    ops_close(ops);
    return status;
}

static void one_wrong_element_fails(void **state) {
    (void)state;
    assert_ok(verify_with(100000, false, false));
    assert_fails(verify_with(1, false, false), FAULT_COMPUTE, "gemm/aligned-accumulate");
    assert_fails(verify_with(200, false, false), FAULT_COMPUTE, "row 271 of a product");
    assert_fails(verify_with(200, true, false), FAULT_COMPUTE, "row 271 of a product");
    assert_fails(verify_with(200, false, true), FAULT_COMPUTE, "row 271 of a product");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_wrong_element_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
