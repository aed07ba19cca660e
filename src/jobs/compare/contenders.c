#include "jobs/compare/contenders.h"

#include "device/catalog.h"

#include <stdio.h>

static bool has_namesake(const Catalog *catalog, const DeviceInfo *info) {
    for (const DeviceInfo *other = catalog->devices; other < catalog->devices + catalog->count; other++)
        if (other != info && strcmp(other->name, info->name) == 0)
            return true;
    return false;
}

static Status add(Contenders *contenders, const Catalog *catalog, const DeviceInfo *info) {
    Contender contender;
    int index = (int)(info - catalog->devices);
    (void)snprintf(contender.selector, sizeof contender.selector, "%d", index);
    if (has_namesake(catalog, info))
        (void)snprintf(contender.name, sizeof contender.name, "%s (%d)", info->name, index);
    else
        (void)snprintf(contender.name, sizeof contender.name, "%s", info->name);
    for (size_t i = 0; i < contenders->count; i++)
        if (strcmp(contenders->list[i].selector, contender.selector) == 0)
            return OK;
    if (contenders->count == MOST_CONTENDERS)
        return fail(FAULT_INPUT, "a comparison holds at most %d runs: choose some with --device", MOST_CONTENDERS);
    contenders->list[contenders->count++] = contender;
    return OK;
}

static bool is_on_platform(DeviceInfo info, const char *platform) {
    const DeviceInfo *chosen = NULL;
    status_free(catalog_choose(&(Catalog){.devices = &info, .count = 1}, platform, NULL, &chosen));
    return chosen != NULL;
}

static Status choose(const Catalog *catalog, DeviceChoice choice, Contenders *contenders) {
    const DeviceInfo *chosen = NULL;
    for (size_t i = 0; i < choice.count; i++) {
        if (strcmp(choice.devices[i], REFERENCE_DEVICE) == 0)
            continue;
        TRY(catalog_choose(catalog, choice.platform, choice.devices[i], &chosen));
        TRY(add(contenders, catalog, chosen));
    }
    if (choice.count)
        return OK;
    if (choice.platform)
        TRY(catalog_choose(catalog, choice.platform, NULL, &chosen));
    for (size_t i = 0; i < catalog->count; i++)
        if (is_on_platform(catalog->devices[i], choice.platform))
            TRY(add(contenders, catalog, &catalog->devices[i]));
    return OK;
}

Status contenders_choose(DeviceChoice choice, Contenders *contenders) {
    *contenders = (Contenders){.list = {{REFERENCE_DEVICE, REFERENCE_DEVICE}}, .count = 1};
    if (choice.count == 1 && strcmp(choice.devices[0], REFERENCE_DEVICE) == 0)
        return OK;
    Catalog catalog;
    TRY(catalog_read(&catalog));
    (void)snprintf(contenders->advice, sizeof contenders->advice, "%s", catalog.advice);
    for (size_t i = 0; i < catalog.count; i++)
        catalog.devices[i].problem = NULL;
    Status status = choose(&catalog, choice, contenders);
    catalog_free(&catalog);
    return status;
}
