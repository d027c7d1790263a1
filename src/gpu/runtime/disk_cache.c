/* An entry is a header, the whole key and the binary, in a file named by the key's hash. It appears
 * by a rename, and its checksum exposes one that a crash or a full disk has cut short. */
#include "gpu/runtime/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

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

static bool find_folder(char folder[PATH_MAX]) {
    const char *chosen = secure_getenv("TENON_KERNEL_CACHE");
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = 0;
    if (chosen) {
        length = snprintf(folder, PATH_MAX, "%s", chosen);
    } else if (caches && caches[0] == '/') {
        length = snprintf(folder, PATH_MAX, "%s/tenon", caches);
    } else if (home && home[0] == '/') {
        length = snprintf(folder, PATH_MAX, "%s/.cache/tenon", home);
    }
    return length > 0 && length < PATH_MAX;
}

static bool find_entry(char path[PATH_MAX], const char *folder, const gpu_text *key) {
    return snprintf(path, PATH_MAX, "%s/%0*" PRIx64 SUFFIX, folder, HASH_DIGITS,
                    hash(key->data, key->length)) < PATH_MAX;
}

bool gpu_cache_enabled(void) {
    char folder[PATH_MAX];
    return find_folder(folder);
}

static gpu_binary read_entry(int file, const gpu_text *key) {
    header head;
    if (read(file, &head, sizeof head) != sizeof head || head.key_bytes != key->length ||
        head.binary_bytes == 0 || head.binary_bytes > LARGEST_BINARY) {
        return (gpu_binary){0};
    }
    const size_t bytes = head.binary_bytes + head.key_bytes;
    char *data = malloc(bytes);
    if (!data) return (gpu_binary){0};
    char *stored_key = data + head.binary_bytes;
    const struct iovec parts[] = {{stored_key, head.key_bytes}, {data, head.binary_bytes}};
    if (readv(file, parts, 2) == (ssize_t)bytes &&
        memcmp(stored_key, key->data, key->length) == 0 &&
        hash(data, head.binary_bytes) == head.checksum) {
        return (gpu_binary){data, head.binary_bytes};
    }
    free(data);
    return (gpu_binary){0};
}

gpu_binary gpu_cache_read(const gpu_text *key) {
    char folder[PATH_MAX], path[PATH_MAX];
    if (!find_folder(folder) || !find_entry(path, folder, key)) return (gpu_binary){0};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return (gpu_binary){0};
    const gpu_binary binary = read_entry(file, key);
    close(file);
    return binary;
}

static void make_folders(char *folder) {
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
    mkdir(folder, S_IRWXU);
}

/* An entry, or what a killed writer left of one. The folder may hold other people's files too. */
static bool is_entry(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

/* Makes room for an entry by removing the ones read longest ago. */
static void make_room(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    int count = 0;
    for (const struct dirent *item; (item = readdir(listing));) count += is_entry(item->d_name);
    for (; count >= MOST_ENTRIES; count--) {
        char oldest[NAME_MAX + 1] = "";
        time_t earliest = 0;
        rewinddir(listing);
        for (const struct dirent *item; (item = readdir(listing));) {
            struct stat facts;
            if (!is_entry(item->d_name) || fstatat(dirfd(listing), item->d_name, &facts, 0) != 0 ||
                (oldest[0] && facts.st_atime >= earliest)) {
                continue;
            }
            earliest = facts.st_atime;
            snprintf(oldest, sizeof oldest, "%s", item->d_name);
        }
        if (unlinkat(dirfd(listing), oldest, 0) != 0) break;
    }
    closedir(listing);
}

void gpu_cache_write(const gpu_text *key, gpu_binary binary) {
    char folder[PATH_MAX], path[PATH_MAX], draft[PATH_MAX];
    if (!find_folder(folder) || !find_entry(path, folder, key) ||
        snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= PATH_MAX) {
        return;
    }
    make_folders(folder);
    make_room(folder);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    header head = {key->length, binary.bytes, hash(binary.data, binary.bytes)};
    const struct iovec parts[] = {
        {&head, sizeof head}, {key->data, key->length}, {binary.data, binary.bytes}};
    const bool whole =
        writev(file, parts, 3) == (ssize_t)(sizeof head + key->length + binary.bytes);
    if (close(file) != 0 || !whole || rename(draft, path) != 0) unlink(draft);
}
