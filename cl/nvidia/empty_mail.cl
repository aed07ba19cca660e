// Marks the mail of cl/nvidia/persistent.cl as not yet written.
#include "common.cl"

KERNEL empty_mail(global uint4 *mail) {
    mail[get_global_id(0)] = 0xffffffffU;
}
