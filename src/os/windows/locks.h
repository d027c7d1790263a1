/* The types of os/threads.h. They spare their users <windows.h>, with its thousands of macros. */
#ifndef TENON_OS_WINDOWS_LOCKS_H
#define TENON_OS_WINDOWS_LOCKS_H

typedef void *os_lock; /* an SRWLOCK */
typedef void *os_once; /* an INIT_ONCE */
typedef int os_key;

#define OS_LOCK_INIT ((void *)0)
#define OS_ONCE_INIT ((void *)0)

void os_lock_take(os_lock *lock);
void os_lock_give(os_lock *lock);
void os_run_once(os_once *once, void (*run)(void));

#endif
