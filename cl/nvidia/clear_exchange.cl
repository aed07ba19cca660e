// Marks the exchange buffer of cl/nvidia/persistent.cl as not yet written.
#include "common.cl"

KERNEL clear_exchange(global uint4 *exchange) {
    exchange[get_global_id(0)] = 0xffffffffU;
}
