/* Saves and loads among what only a POSIX system has: signals, modes, links and FIFOs. */
#include "support/files.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

CPU_TEST(a_fifo_is_refused) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_fails(tn_load("pipe", test_device), TN_ERROR_IO, "not a regular file");
    assert_fails(tn_save("pipe", test_vector(TN_INT8, 1)), TN_ERROR_IO, "not a regular file");
}

static void die(int number) {
    (void)number;
    raise(SIGKILL);
}

CPU_TEST(a_save_that_is_killed_leaves_the_old_file) {
    write_file("a.npy", "old", 3);
    tn_array *x = keep(tn_zeros(TN_DIMS(100000), TN_INT8, test_device));
    pid_t child = fork();
    if (child == 0) {
        test_limit_file_size(50000);
        signal(SIGXFSZ, die);
        _exit(tn_save("a.npy", x));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_string_equal(read_file("a.npy").bytes, "old");
}

static mode_t mode_of(const char *path) {
    struct stat about;
    assert_int_equal(lstat(path, &about), 0);
    return about.st_mode;
}

CPU_TEST(a_save_follows_links_and_keeps_permissions) {
    remove_files();
    assert_int_equal(symlink("./second", "first") | symlink("a.npy", "second"), 0);
    mode_t mask = umask(027);
    assert_ok(tn_save("first", test_vector(TN_INT8, 1)));
    assert_int_equal(mode_of("a.npy"), S_IFREG | 0640);
    assert_int_equal(chmod("a.npy", 0606), 0);
    assert_ok(tn_save("first", test_vector(TN_INT8, 2)));
    umask(mask);
    assert_int_equal(mode_of("a.npy"), S_IFREG | 0606);
    assert_true(S_ISLNK(mode_of("first")) && S_ISLNK(mode_of("second")));
    assert_values(keep(tn_load("a.npy", test_device)), 2);
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(tn_save("loop", test_vector(TN_INT8, 1)), TN_ERROR_IO, "'loop'");
    assert_int_equal(tn_error_errno(), ELOOP);
}
