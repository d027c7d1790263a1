/* Opens files for reading, and replaces them by a rename once the new content is on the disk. */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* As many as Linux follows. */
enum { MAX_LINKS = 40 };
/* Draft names hold the process and the time, so a second try is already rare. */
enum { MAX_DRAFTS = 100 };

tn_status io_fail_system(const io_place *place, const char *what) {
    int code = errno ? errno : EIO;
    if (code == ENOMEM) return core_fail(TN_ERROR_MEMORY, "%s: out of memory", place->text);
    return core_fail_io(code, "%s cannot be %s", place->text, what);
}

io_kind io_kind_of_path(const char *path) {
    if (io_has_extension(path, ".npy")) return IO_NPY;
    if (io_has_extension(path, ".npz")) return IO_NPZ;
    return io_has_extension(path, ".safetensors") ? IO_SAFETENSORS : IO_UNKNOWN;
}

static io_kind kind_of_content(int descriptor) {
    char start[9] = {0};
    if (pread(descriptor, start, sizeof start, 0) < 0) return IO_UNKNOWN;
    if (memcmp(start, "\x93NUMPY", 6) == 0) return IO_NPY;
    if (start[8] == '{') return IO_SAFETENSORS;
    bool zip = memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
    return zip ? IO_NPZ : IO_UNKNOWN;
}

/* Only a regular file has a size to check claims against, or can be replaced. */
static tn_status check_regular(const struct stat *about, const io_place *place) {
    if (S_ISREG(about->st_mode)) return TN_OK;
    return core_fail_io(S_ISDIR(about->st_mode) ? EISDIR : EINVAL, "%s is not a regular file",
                        place->text);
}

static tn_status read_file(io_source *source, void *to, size_t bytes) {
    if (fread(to, 1, bytes, source->context) == bytes) return TN_OK;
    if (ferror(source->context)) return io_fail_system(&source->place, "read");
    return io_refuse(&source->place, " became shorter while it was read");
}

tn_status io_input_open(io_input *input, const char *function, const char *path) {
    if (!path) return core_fail(TN_ERROR_VALUE, "%s: path is NULL", function);
    *input = (io_input){.source = {.read = read_file, .place = io_place_of_file(function, path)}};
    const io_place *place = &input->source.place;
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) return io_fail_system(place, "opened");
    struct stat about;
    tn_status status =
        fstat(descriptor, &about) ? io_fail_system(place, "read") : check_regular(&about, place);
    if (!status && !(input->file = fdopen(descriptor, "rb")))
        status = io_fail_system(place, "read");
    if (status) {
        close(descriptor);
        return status;
    }
    input->source.context = input->file;
    input->source.left = input->bytes = about.st_size;
    input->kind = kind_of_content(descriptor);
    return TN_OK;
}

void io_input_close(io_input *input) { (void)fclose(input->file); }

tn_status io_input_refuse(const io_input *input, const char *expected) {
    static const char *const found[] = {[IO_UNKNOWN] = "does not start like one",
                                        [IO_NPY] = "is a .npy file",
                                        [IO_NPZ] = "is a zip archive, such as a .npz file",
                                        [IO_SAFETENSORS] = "looks like a .safetensors file"};
    return io_refuse(&input->source.place, ": expected %s, but it %s", expected,
                     input->bytes ? found[input->kind] : "is empty");
}

/* The length of a path's directory, with its final slash. */
static int directory_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Follows symbolic links to a name, which need not exist. On failure it sets errno. */
static bool follow_links(char target[PATH_MAX], const char *path) {
    char link[PATH_MAX];
    size_t kept = 0, length = strlen(path);
    for (int hop = 0; hop <= MAX_LINKS; hop++) {
        errno = length ? ENAMETOOLONG : ENOENT;
        if (length == 0 || kept + length >= PATH_MAX) return false;
        *(char *)mempcpy(target + kept, path, length) = '\0';
        ssize_t count = readlink(target, link, sizeof link);
        if (count < 0) return errno == EINVAL || errno == ENOENT;
        path = link;
        length = (size_t)count;
        kept = link[0] == '/' ? 0 : (size_t)directory_length(target);
    }
    errno = ELOOP;
    return false;
}

/* Gives the draft a name beside the target: to the nameless file `descriptor`, or with -1 to a new
 * file. Returns the file's descriptor, or -1 with errno set. */
static int name_draft(io_output *output, int descriptor, mode_t mode) {
    char nameless[32];
    (void)snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", descriptor);
    for (int attempt = 0; attempt < MAX_DRAFTS; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        (void)snprintf(output->draft, sizeof output->draft, "%.*s.tenon-%x-%x",
                       directory_length(output->target), output->target, (unsigned)getpid(),
                       (unsigned)(now.tv_nsec + attempt));
        int result = descriptor < 0
                         ? open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                         : linkat(AT_FDCWD, nameless, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW);
        output->named = result >= 0;
        if (output->named) return descriptor < 0 ? result : descriptor;
        if (errno != EEXIST) break;
    }
    return -1;
}

/* A nameless draft leaves nothing behind if the process is killed, but not every file system has
 * them. */
static int open_draft(io_output *output, mode_t mode) {
    (void)snprintf(output->draft, sizeof output->draft, "%.*s.", directory_length(output->target),
                   output->target);
    bool can_name = access("/proc/self/fd", X_OK) == 0;
    int descriptor = can_name ? open(output->draft, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode) : -1;
    return descriptor >= 0 ? descriptor : name_draft(output, -1, mode);
}

/* Only root may give a file away. If not even the group can be kept, the new group gets no more
 * than everyone had. */
static void inherit_permissions(int descriptor, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    if (fchown(descriptor, old->st_uid, old->st_gid) && fchown(descriptor, (uid_t)-1, old->st_gid))
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    /* A file system without modes refuses this, and the draft then stays private. */
    (void)fchmod(descriptor, mode);
}

static tn_status write_file(io_sink *sink, const void *from, size_t bytes) {
    if (fwrite(from, 1, bytes, sink->context) == bytes) return TN_OK;
    return io_fail_system(&sink->place, "written");
}

tn_status io_output_open(io_output *output, const char *function, const char *path) {
    output->sink = (io_sink){.write = write_file, .place = io_place_of_file(function, path)};
    output->named = false;
    const io_place *place = &output->sink.place;
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (replaces && check_regular(&old, place)) return core_failed();
    /* A rename would replace a write-protected file too. */
    if (!follow_links(output->target, path) ||
        (replaces && faccessat(AT_FDCWD, output->target, W_OK, AT_EACCESS)))
        return io_fail_system(place, "written");

    int descriptor = open_draft(output, replaces ? 0600 : 0666);
    if (descriptor < 0) return io_fail_system(place, "created");
    if (replaces) inherit_permissions(descriptor, &old);
    output->sink.context = output->file = fdopen(descriptor, "wb");
    if (output->file) return TN_OK;
    tn_status status = io_fail_system(place, "created");
    close(descriptor);
    if (output->named) unlink(output->draft);
    return status;
}

tn_status io_output_close(io_output *output, tn_status status) {
    const io_place *place = &output->sink.place;
    int descriptor = fileno(output->file);
    if (!status && (fflush(output->file) || ferror(output->file) || fsync(descriptor) ||
                    (!output->named && name_draft(output, descriptor, 0) < 0)))
        status = io_fail_system(place, "written");
    if (fclose(output->file) && !status) status = io_fail_system(place, "written");
    if (!status && rename(output->draft, output->target))
        status = io_fail_system(place, "replaced");
    if (status && output->named) unlink(output->draft);
    return status;
}
