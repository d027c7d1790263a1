/* The part of BSD's <sys/queue.h> that the library uses. In a list, an item's `back` points to the
 * pointer that leads to it. */
#ifndef TENON_OS_WINDOWS_LISTS_H
#define TENON_OS_WINDOWS_LISTS_H

#include <stddef.h>

#define LIST_HEAD(name, type)                                                                      \
    struct name {                                                                                  \
        struct type *first;                                                                        \
    }
#define LIST_ENTRY(type)                                                                           \
    struct {                                                                                       \
        struct type *next, **back;                                                                 \
    }
#define LIST_INIT(list) ((list)->first = NULL)
#define LIST_FIRST(list) ((list)->first)
#define LIST_EMPTY(list) ((list)->first == NULL)
#define LIST_NEXT(item, link) ((item)->link.next)
#define LIST_FOREACH(item, list, link)                                                             \
    for ((item) = (list)->first; (item); (item) = (item)->link.next)

#define LIST_INSERT_HEAD(list, item, link)                                                         \
    do {                                                                                           \
        (item)->link.next = (list)->first;                                                         \
        (item)->link.back = &(list)->first;                                                        \
        if ((list)->first) (list)->first->link.back = &(item)->link.next;                          \
        (list)->first = (item);                                                                    \
    } while (0)

#define LIST_REMOVE(item, link)                                                                    \
    do {                                                                                           \
        if ((item)->link.next) (item)->link.next->link.back = (item)->link.back;                   \
        *(item)->link.back = (item)->link.next;                                                    \
    } while (0)

#define TAILQ_HEAD(name, type)                                                                     \
    struct name {                                                                                  \
        struct type *first, *last;                                                                 \
    }
#define TAILQ_ENTRY(type)                                                                          \
    struct {                                                                                       \
        struct type *next, *previous;                                                              \
    }
#define TAILQ_INIT(queue) ((queue)->first = (queue)->last = NULL)
#define TAILQ_FIRST LIST_FIRST
#define TAILQ_LAST(queue, name) ((queue)->last)
#define TAILQ_NEXT LIST_NEXT
#define TAILQ_FOREACH LIST_FOREACH

#define TAILQ_INSERT_HEAD(queue, item, link)                                                       \
    do {                                                                                           \
        (item)->link.next = (queue)->first;                                                        \
        (item)->link.previous = NULL;                                                              \
        *((queue)->first ? &(queue)->first->link.previous : &(queue)->last) = (item);              \
        (queue)->first = (item);                                                                   \
    } while (0)

#define TAILQ_INSERT_TAIL(queue, item, link)                                                       \
    do {                                                                                           \
        (item)->link.next = NULL;                                                                  \
        (item)->link.previous = (queue)->last;                                                     \
        *((queue)->last ? &(queue)->last->link.next : &(queue)->first) = (item);                   \
        (queue)->last = (item);                                                                    \
    } while (0)

#define TAILQ_REMOVE(queue, item, link)                                                            \
    do {                                                                                           \
        __typeof__((queue)->first) os_next = (item)->link.next, os_before = (item)->link.previous; \
        *(os_next ? &os_next->link.previous : &(queue)->last) = os_before;                         \
        *(os_before ? &os_before->link.next : &(queue)->first) = os_next;                          \
    } while (0)

#endif
