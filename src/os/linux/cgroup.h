/* The limits that control groups, version 1 or 2, set for this process. */
#ifndef TENON_OS_LINUX_CGROUP_H
#define TENON_OS_LINUX_CGROUP_H

#include <stdint.h>

/* INT64_MAX where there is no limit. A quota is rounded up to whole CPUs. */
typedef struct {
    int64_t memory_bytes, cpus;
} os_cgroup_limits;

/* `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup. */
os_cgroup_limits os_cgroup_read(const char *membership, const char *root);

#endif
