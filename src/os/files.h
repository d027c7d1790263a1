/* Files and folders. Paths are UTF-8 where the system cares. A function that fails sets errno, and
 * no file that is opened here passes to a program that the process starts. */
#ifndef TENON_OS_FILES_H
#define TENON_OS_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The longest path, with its NUL. */
enum { OS_PATH_BYTES = 4096 };

typedef struct {
    enum { OS_REGULAR, OS_FOLDER, OS_SPECIAL } kind;
    int64_t bytes;
    int64_t last_read; /* in seconds */
} os_file_facts;

/* Follows symbolic links. */
bool os_file_describe(const char *path, os_file_facts *facts);
/* For reading. It opens a file of any kind without waiting, so look at facts->kind. */
FILE *os_file_open(const char *path, os_file_facts *facts);
/* Returns how many bytes came before the file ended, or -1. The stream's position is lost. */
int64_t os_file_read_at(FILE *file, void *to, size_t bytes, int64_t offset);
bool os_file_seek(FILE *file, int64_t offset);
/* Replaces whatever is at `to`, in one step. Windows may refuse while that is open. */
bool os_file_rename(const char *from, const char *to);
bool os_file_remove(const char *path);

typedef struct {
    const void *data;
    size_t bytes;
} os_part;

enum { OS_MOST_PARTS = 4 };

/* Writes a new file for its owner alone, or leaves none. The path ends in XXXXXX, which is made
 * unique. */
bool os_file_write_unique(char *path, const os_part *parts, int count);

/* New content for a file, which replaces the old completely or not at all. It is written beside the
 * target, without a name where the system allows, and renamed once it is on the disk. A symbolic
 * link is followed, and a file that is replaced passes on its owner and permissions. */
typedef struct {
    FILE *file;
    /* After a failure, what could not be done to the file: "created", "written" or "replaced". */
    const char *failed;
    bool named; /* whether the content is at `path`, or has no name so far */
    char target[OS_PATH_BYTES], path[OS_PATH_BYTES + 32];
} os_draft;

/* The target is a regular file, or does not exist. After success, one of the next two must follow.
 */
bool os_draft_open(os_draft *draft, const char *target);
bool os_draft_commit(os_draft *draft);
void os_draft_discard(os_draft *draft);

/* Makes a folder and its parents, for their owner alone, as far as it can. */
void os_folder_make(const char *path);
/* Calls `visit` with each name in a folder. */
void os_folder_walk(const char *path, void (*visit)(void *context, const char *name),
                    void *context);
/* Where a program of that name keeps the user's cached files. False if there is no such place. */
bool os_cache_folder(char path[OS_PATH_BYTES], const char *program);

#endif
