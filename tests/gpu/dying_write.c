/* Preloaded, this kills the process halfway through its first writev, which is how the kernel cache
 * writes an entry. */
#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
__attribute__((visibility("default"))) ssize_t writev(int file, const struct iovec *parts,
                                                      int count) {
    ssize_t written = 0;
    for (int i = 0; i < count; i++) {
        written += write(file, parts[i].iov_base, parts[i].iov_len / (i + 1 < count ? 1 : 2));
    }
    raise(SIGKILL);
    return written;
}
