/* Control groups' limits, read from folders that are laid out as the kernel's are. */
#include "support/files.h"

#include "os/files.h"
#include "os/linux/cgroup.h"

#include <ftw.h>

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

/* `files` is paths and contents in turn, then NULL. */
static void check(const char *membership, const char *const *files, int64_t bytes, int64_t cpus) {
    write_file("membership", membership, strlen(membership));
    for (; *files; files += 2) {
        char path[256];
        snprintf(path, sizeof path, "root/%s", files[0]);
        char *slash = strrchr(path, '/');
        *slash = '\0';
        os_folder_make(path);
        *slash = '/';
        write_file(path, files[1], strlen(files[1]));
    }
    const os_cgroup_limits limits = os_cgroup_read("membership", "root");
    nftw("root", remove_one, 8, FTW_DEPTH | FTW_PHYS);
    assert_int_equal(limits.memory_bytes, bytes);
    assert_int_equal(limits.cpus, cpus);
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

CPU_TEST(a_container_has_its_limits_at_the_root) {
    check("0::/\n", FILES("memory.max", "1073741824\n", "cpu.max", "150000 100000\n"), 1 << 30, 2);
    check("0::/\n", FILES("memory.max", "900\n", "memory.high", "800\n", "cpu.max", "5 100\n"), 800,
          1);
}

CPU_TEST(the_tightest_ancestor_counts_and_a_sibling_does_not) {
    check("0::/a/b:c/d\n",
          FILES("a/memory.max", "500\n", "a/b:c/memory.max", "max\n", "a/b:c/d/memory.max", "700\n",
                "a/cpu.max", "max 100\n", "a/b:c/cpu.max", "300 100\n", "a/e/cpu.max", "100 100\n"),
          500, 3);
}

CPU_TEST(version_1_has_a_hierarchy_for_each_controller) {
    check("5:cpuset:/other\n4:memory:/docker/id\n3:cpuacct,cpu:/job\n1:name=systemd:/\n0::/\n",
          FILES("memory/memory.limit_in_bytes", "4096\n", "cpu/cpu.cfs_quota_us", "-1\n",
                "cpu/cpu.cfs_period_us", "100\n", "cpu/job/cpu.cfs_quota_us", "400\n",
                "cpu/job/cpu.cfs_period_us", "100\n", "cpu/other/cpu.cfs_quota_us", "100\n",
                "cpu/other/cpu.cfs_period_us", "100\n"),
          4096, 4);
}

CPU_TEST(what_is_missing_or_makes_no_sense_is_no_limit) {
    check("0::/\n", FILES("memory.max", "max\n", "cpu.max", "max 100000\n"), INT64_MAX, INT64_MAX);
    check("nonsense\n0:\n\n0::/a", FILES("a/memory.max", "", "cpu.max", "100 0"), INT64_MAX,
          INT64_MAX);
    assert_int_equal(os_cgroup_read("absent", "absent").cpus, INT64_MAX);
}
