#include "ops/opencl/backend.h"

enum { CPU_EACH_GROUP = 64 }; // enough work to hide the cost of starting a group

static bool all_aligned(int vector, const Tensor *tensors, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tensor_present(tensors[i]) && (tensors[i].offset % vector || tensors[i].stride % vector))
            return false;
    return true;
}

int widest_vector(const OpenCl *cl, int columns, const Tensor *tensors, size_t count) {
    const int choices[] = {cl->vector, 4};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (columns % choices[i] == 0 && all_aligned(choices[i], tensors, count))
            return choices[i];
    return 1;
}

void launch_start(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, int group, int vector) {
    launch->file = file;
    launch->kernel = kernel;
    launch->operation = cl->ops.operation;
    launch->group = (size_t)group;
    launch->group_use = GROUP_FIXED;
    launch->local_limit =
        cl->ops.real == TYPE_BF16 ? (size_t)cl->device.tuning.local_kib * 1024 : cl->device.info.local_bytes;
    launch->define_count = launch->argument_count = 0;
    launch->byte_count = 0;
    launch->overfull = false;
    launch_groups(launch, 1, 1, 1);
    launch_define(launch, "VECTOR", vector);
    launch_define(launch, "GROUP", group);
    launch_define(launch, "BF16", cl->ops.real == TYPE_BF16);
    launch_define(launch, "CPU_SHAPES", cl->device.tuning.cpu_shapes);
}

void launch_start_each(Launch *launch, const OpenCl *cl, const char *file, const char *kernel, int rows, int columns,
                       int vector) {
    int group = cl->device.tuning.cpu_shapes ? CPU_EACH_GROUP : cl->group;
    launch_start(launch, cl, file, kernel, group, vector);
    launch_groups(launch, divide_up(rows * (columns / vector), group), 1, 1);
    launch->group_use = GROUP_OF_ITEMS;
}

void launch_groups(Launch *launch, int x, int y, int z) {
    launch->groups[0] = (size_t)x;
    launch->groups[1] = (size_t)y;
    launch->groups[2] = (size_t)z;
}

void launch_sublayers(Launch *launch, Tensor tensor, int sublayer_spacing) {
    cl_int4 view = {{0}};
    if (tensor_present(tensor))
        view = (cl_int4){{tensor.offset, tensor.stride, sublayer_spacing, tensor.columns}};
    LAUNCH_VALUE(launch, tensor.buffer);
    LAUNCH_VALUE(launch, view);
}

void launch_tensors(Launch *launch, const Tensor *tensors, size_t count) {
    for (size_t i = 0; i < count; i++)
        launch_sublayers(launch, tensors[i], 0);
}
