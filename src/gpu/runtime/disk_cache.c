/* An entry is a header, the whole key and the binary, in a file named by the key's hash. It appears
 * by a rename, and its checksum exposes one that a crash or a full disk has cut short. */
#include "gpu/runtime/disk_cache.h"

#include "os/files.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".kernel"

enum {
    HASH_DIGITS = 16,
    /* Entries are about 200 KiB, and a program that uses much of the library needs hundreds. */
    MOST_ENTRIES = 2048,
    LARGEST_BINARY = 64 << 20
};

typedef struct {
    uint64_t key_bytes, binary_bytes, checksum;
} header;

/* FNV-1a. */
static uint64_t hash(const char *bytes, size_t count) {
    uint64_t value = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < count; i++) {
        value = (value ^ (unsigned char)bytes[i]) * UINT64_C(1099511628211);
    }
    return value;
}

static bool find_folder(char folder[OS_PATH_BYTES]) {
    const char *chosen = os_trusted_variable("TENON_KERNEL_CACHE");
    if (!chosen) return os_cache_folder(folder, "tenon");
    const int length = snprintf(folder, OS_PATH_BYTES, "%s", chosen);
    return length > 0 && length < OS_PATH_BYTES;
}

static bool find_entry(char path[OS_PATH_BYTES], const char *folder, const gpu_text *key) {
    return snprintf(path, OS_PATH_BYTES, "%s/%0*" PRIx64 SUFFIX, folder, HASH_DIGITS,
                    hash(key->data, key->length)) < OS_PATH_BYTES;
}

bool gpu_cache_enabled(void) {
    char folder[OS_PATH_BYTES];
    return find_folder(folder);
}

static gpu_binary read_entry(FILE *file, const gpu_text *key) {
    header head;
    if (fread(&head, sizeof head, 1, file) != 1 || head.key_bytes != key->length ||
        head.binary_bytes == 0 || head.binary_bytes > LARGEST_BINARY) {
        return (gpu_binary){0};
    }
    const size_t bytes = head.binary_bytes + head.key_bytes;
    char *data = malloc(bytes);
    if (!data) return (gpu_binary){0};
    char *stored_key = data + head.binary_bytes;
    if (fread(stored_key, 1, head.key_bytes, file) == head.key_bytes &&
        fread(data, head.binary_bytes, 1, file) == 1 &&
        memcmp(stored_key, key->data, key->length) == 0 &&
        hash(data, head.binary_bytes) == head.checksum) {
        return (gpu_binary){data, head.binary_bytes};
    }
    free(data);
    return (gpu_binary){0};
}

gpu_binary gpu_cache_read(const gpu_text *key) {
    char folder[OS_PATH_BYTES], path[OS_PATH_BYTES];
    if (!find_folder(folder) || !find_entry(path, folder, key)) return (gpu_binary){0};
    os_file_facts facts;
    FILE *file = os_file_open(path, &facts);
    if (!file) return (gpu_binary){0};
    const gpu_binary binary = read_entry(file, key);
    (void)fclose(file);
    return binary;
}

/* An entry, or what a killed writer left of one. The folder may hold other people's files too. */
static bool is_entry(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

typedef struct {
    const char *folder;
    int count;
    int64_t earliest;
    char oldest[OS_PATH_BYTES];
} survey;

static void count_entry(void *context, const char *name) {
    ((survey *)context)->count += is_entry(name);
}

static void note_if_oldest(void *context, const char *name) {
    survey *found = context;
    char path[OS_PATH_BYTES];
    os_file_facts facts;
    if (!is_entry(name) ||
        snprintf(path, sizeof path, "%s/%s", found->folder, name) >= OS_PATH_BYTES ||
        !os_file_describe(path, &facts) ||
        (found->oldest[0] && facts.last_read >= found->earliest)) {
        return;
    }
    found->earliest = facts.last_read;
    memcpy(found->oldest, path, strlen(path) + 1);
}

/* Makes room for an entry by removing the ones read longest ago. */
static void make_room(const char *folder) {
    survey found = {.folder = folder};
    os_folder_walk(folder, count_entry, &found);
    for (; found.count >= MOST_ENTRIES; found.count--) {
        found.oldest[0] = '\0';
        os_folder_walk(folder, note_if_oldest, &found);
        if (!os_file_remove(found.oldest)) break;
    }
}

void gpu_cache_write(const gpu_text *key, gpu_binary binary) {
    char folder[OS_PATH_BYTES], path[OS_PATH_BYTES], draft[OS_PATH_BYTES];
    if (!find_folder(folder) || !find_entry(path, folder, key) ||
        snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= OS_PATH_BYTES) {
        return;
    }
    os_folder_make(folder);
    make_room(folder);
    const header head = {key->length, binary.bytes, hash(binary.data, binary.bytes)};
    const os_part parts[] = {
        {&head, sizeof head}, {key->data, key->length}, {binary.data, binary.bytes}};
    if (os_file_write_unique(draft, parts, CORE_COUNT(parts)) && !os_file_rename(draft, path)) {
        os_file_remove(draft);
    }
}
