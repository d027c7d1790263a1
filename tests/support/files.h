/* A scratch folder for the tests of files. It is the working directory while they run. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include "support/support.h"
#include "support/system.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch_folder[512];

/* Empties the folder, and returns how many files it had. */
static inline int remove_files(void) {
    int count = 0;
    DIR *folder = opendir(scratch_folder);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[sizeof scratch_folder + sizeof entry->d_name];
        snprintf(path, sizeof path, "%s/%s", scratch_folder, entry->d_name);
        count += unlink(path) == 0;
    }
    if (folder) closedir(folder);
    return count;
}

static inline void leave_scratch_folder(void) {
    remove_files();
    /* Windows would not remove the working directory. */
    if (chdir("..") == 0) rmdir(scratch_folder);
}

__attribute__((constructor)) static void enter_scratch_folder(void) {
    if (!test_make_folder(scratch_folder, sizeof scratch_folder) || chdir(scratch_folder) ||
        atexit(leave_scratch_folder))
        abort();
}

typedef struct {
    char *bytes;
    size_t size;
} content;

static inline void put_file(const char *path, const void *bytes, size_t size, const char *mode) {
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void write_file(const char *path, const void *bytes, size_t size) {
    put_file(path, bytes, size, "wb");
}

static inline void append_file(const char *path, const void *bytes, size_t size) {
    put_file(path, bytes, size, "ab");
}

static inline content read_file(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    content whole = {test_allocate(about.st_size + 1, 1), (size_t)about.st_size};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(whole.bytes, 1, whole.size, file), whole.size);
    fclose(file);
    return whole;
}

/* Where a text, which must be there, first occurs among the bytes. */
static inline char *find_text(void *bytes, size_t size, const char *text) {
    size_t at = 0;
    while (at + strlen(text) <= size && memcmp((char *)bytes + at, text, strlen(text)) != 0) at++;
    assert_true(at + strlen(text) <= size);
    return (char *)bytes + at;
}

#endif
