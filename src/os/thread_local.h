/* Variables of which each thread has its own, a few loads away. One is declared at file scope as
 * `OS_THREAD_LOCAL type name`, and used only as OS_OWN(name). Keep it to the size of a pointer,
 * because a library that is loaded late gets little room for them. */
#ifndef TENON_OS_THREAD_LOCAL_H
#define TENON_OS_THREAD_LOCAL_H

#if defined(_WIN32) && !defined(__clang__)
#include "os/windows/thread_local.h"
#else
#define OS_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define OS_OWN(name) (name)
#endif

#endif
