#include "cli/placement.h"

#include "device/catalog.h"

#include <stdio.h>
#include <string.h>

// NULL for an empty entry.
static const char *own_entry(const Ranks *ranks, const char *list, char *entry, size_t size) {
    if (!list)
        return NULL;
    int count = 1;
    for (const char *at = list; *at; at++)
        count += *at == ',';
    for (int place = count == ranks_count(ranks) ? ranks_own(ranks) : ranks_own_on_host(ranks) % count; place; place--)
        list += strcspn(list, ",") + 1;
    (void)snprintf(entry, size, "%.*s", (int)strcspn(list, ","), list);
    return *entry ? entry : NULL;
}

// Keeping to one platform, no card is taken twice through two drivers.
static bool is_peer(const DeviceInfo *a, const DeviceInfo *b) {
    return a->platform_index == b->platform_index && a->kind == b->kind &&
           a->shares_host_memory == b->shares_host_memory;
}

// The best match and its peers, from the best down, then round again. Spoils the catalog.
static Status take_turn(Catalog *catalog, const OpsRequest *request, int turn, const DeviceInfo **chosen) {
    enum { MOST_PEERS = 64 };
    const DeviceInfo *peers[MOST_PEERS], *next = NULL;
    int count = 0;
    TRY(catalog_choose(catalog, request->platform, request->device, &next));
    do {
        peers[count++] = next;
        for (DeviceInfo *info = catalog->devices; info < catalog->devices + catalog->count; info++)
            if (info == next || !is_peer(info, next))
                info->problem = "passed over";
        next = NULL;
        status_free(catalog_choose(catalog, request->platform, request->device, &next));
    } while (next && count < MOST_PEERS);
    *chosen = peers[turn % count];
    return OK;
}

static Status choose_among(Catalog *catalog, int turn, OpsRequest *request, Placement *placement) {
    if (!catalog->count && !request->platform && !request->device) {
        placement->without_opencl = true;
        request->device = "reference";
        return OK;
    }
    const DeviceInfo *chosen = NULL;
    TRY(take_turn(catalog, request, turn, &chosen));
    (void)snprintf(placement->platform, sizeof placement->platform, "%d", chosen->platform_index);
    (void)snprintf(placement->device, sizeof placement->device, "%d", chosen->device_index);
    request->platform = placement->platform;
    request->device = placement->device;
    return OK;
}

Status placement_choose(const Ranks *ranks, OpsRequest *request, Placement *placement) {
    *placement = (Placement){0};
    if (!ranks)
        return OK;
    request->platform = own_entry(ranks, request->platform, placement->platform, sizeof placement->platform);
    request->device = own_entry(ranks, request->device, placement->device, sizeof placement->device);
    if (request->device && strcmp(request->device, "reference") == 0)
        return OK;
    Catalog catalog;
    TRY(catalog_read(&catalog));
    Status status = choose_among(&catalog, ranks_own_on_host(ranks), request, placement);
    catalog_free(&catalog);
    return status;
}
