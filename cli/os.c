/* The command's calls to a POSIX system. */
#include "os.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

void cli_prepare_process(void) {
    /* Names are UTF-8, which a locale of plain ASCII would print as escapes. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1) setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGXFSZ, SIG_IGN);
}

bool cli_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

double cli_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cli_describe_system(char *text, size_t size) {
    struct utsname system = {0};
    uname(&system);
    snprintf(text, size, "%s %s %s", system.sysname, system.release, system.machine);
}
