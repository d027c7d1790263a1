/* A group is bound by its ancestors' limits too, so every folder up to the root is read. That also
 * serves a container which sees its own group as the root, while /proc names it as the host does:
 * the folders between are simply not there. */
#include "os/linux/cgroup.h"

#include "os/files.h"

#include <stdlib.h>
#include <string.h>

/* The first two numbers in a file. One that is missing, "max" or -1 becomes 0. */
static void read_numbers(int64_t numbers[2], const char *folder, const char *name) {
    char path[OS_PATH_BYTES], text[64] = "", *rest = text;
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < OS_PATH_BYTES;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file && !fgets(text, sizeof text, file)) text[0] = '\0';
    if (file) fclose(file);
    for (int i = 0; i < 2; i++) {
        numbers[i] = strtoll(rest, &rest, 10);
        if (numbers[i] < 0) numbers[i] = 0;
    }
}

static void limit_memory(os_cgroup_limits *limits, const char *folder, const char *name) {
    int64_t bytes[2];
    read_numbers(bytes, folder, name);
    if (bytes[0] > 0 && bytes[0] < limits->memory_bytes) limits->memory_bytes = bytes[0];
}

static void limit_cpus(os_cgroup_limits *limits, int64_t quota, int64_t period) {
    if (quota == 0 || period == 0) return;
    const int64_t cpus = quota / period + (quota % period != 0);
    if (cpus < limits->cpus) limits->cpus = cpus;
}

static void read_unified(os_cgroup_limits *limits, const char *folder) {
    limit_memory(limits, folder, "memory.max");
    limit_memory(limits, folder, "memory.high");
    int64_t share[2];
    read_numbers(share, folder, "cpu.max");
    limit_cpus(limits, share[0], share[1]);
}

static void read_memory(os_cgroup_limits *limits, const char *folder) {
    limit_memory(limits, folder, "memory.limit_in_bytes");
}

static void read_cpu(os_cgroup_limits *limits, const char *folder) {
    int64_t quota[2], period[2];
    read_numbers(quota, folder, "cpu.cfs_quota_us");
    read_numbers(period, folder, "cpu.cfs_period_us");
    limit_cpus(limits, quota[0], period[0]);
}

/* Version 2 has one hierarchy, whose list of controllers is empty. */
static const struct {
    const char *controller;
    void (*read)(os_cgroup_limits *limits, const char *folder);
} hierarchies[] = {{"", read_unified}, {"memory", read_memory}, {"cpu", read_cpu}};

static bool lists(const char *list, const char *word) {
    for (;; list++) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0) return true;
        list += length;
        if (!*list) return false;
    }
}

/* A line reads "4:cpu,cpuacct:/path/of/the/group". */
static void read_line(os_cgroup_limits *limits, char *line, const char *root) {
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) return;
    *group++ = '\0';
    if (strcmp(group, "/") == 0) group++;
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
        const char *controller = hierarchies[i].controller;
        char folder[OS_PATH_BYTES];
        if (!lists(controllers, controller) ||
            snprintf(folder, sizeof folder, "%s/%s%s", root, controller, group) >= OS_PATH_BYTES)
            continue;
        char *below_root = folder + strlen(folder) - strlen(group);
        for (char *slash = below_root; slash;) {
            hierarchies[i].read(limits, folder);
            slash = strrchr(below_root, '/');
            if (slash) *slash = '\0';
        }
    }
}

os_cgroup_limits os_cgroup_read(const char *membership, const char *root) {
    os_cgroup_limits limits = {INT64_MAX, INT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file) return limits;
    for (char line[OS_PATH_BYTES]; fgets(line, sizeof line, file);) read_line(&limits, line, root);
    fclose(file);
    return limits;
}
