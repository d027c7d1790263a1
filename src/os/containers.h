/* What C11 lacks and the system's C library has: BSD's LIST and TAILQ macros, and tsearch trees. */
#ifndef TENON_OS_CONTAINERS_H
#define TENON_OS_CONTAINERS_H

#include <search.h>
#ifdef _WIN32
#include "os/windows/lists.h"
#else
#include <sys/queue.h>
#endif

#endif
