/* Builds kernels' source. Includes are resolved here and not by the compiler, so that the one text
 * is all that a cached binary depends on. */
#include "gpu/runtime/text.h"

#include "gpu/runtime/embedded.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The files being expanded, innermost first. */
typedef struct nesting {
    const gpu_file *file;
    const struct nesting *outer;
} nesting;

static bool reserve(gpu_text *text, size_t more) {
    const size_t needed = text->length + more + 1;
    if (text->failed || needed <= text->capacity) return !text->failed;
    char *data = realloc(text->data, 2 * needed);
    text->failed = !data;
    if (!data) return false;
    text->data = data;
    text->capacity = 2 * needed;
    return true;
}

static void append(gpu_text *text, const char *bytes, size_t count) {
    if (!reserve(text, count)) return;
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void gpu_print(gpu_text *text, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const int count = vsnprintf(NULL, 0, format, arguments);
    text->failed |= count < 0;
    if (count >= 0 && reserve(text, (size_t)count)) {
        vsnprintf(text->data + text->length, (size_t)count + 1, format, again);
        text->length += (size_t)count;
    }
    va_end(again);
    va_end(arguments);
}

/* The embedded file that a line includes, if any. The compiler is left to judge other includes,
 * which may be in a branch that it skips. */
static const gpu_file *included_by(const char *line) {
    static const char directive[] = "#include \"";
    if (strncmp(line, directive, strlen(directive)) != 0) return NULL;
    const char *name = line + strlen(directive);
    const size_t length = strcspn(name, "\"\n");
    for (const gpu_file *file = gpu_files; file->name; file++) {
        if (strlen(file->name) == length && memcmp(file->name, name, length) == 0) return file;
    }
    return NULL;
}

static bool is_open(const nesting *open, const gpu_file *file) {
    while (open && open->file != file) open = open->outer;
    return open != NULL;
}

static void expand(gpu_text *text, const char *source, const nesting *open) {
    for (int number = 1; *source; number++) {
        const size_t length = strcspn(source, "\n");
        const gpu_file *file = included_by(source);
        if (!file) {
            append(text, source, length);
        } else if (!is_open(open, file)) {
            gpu_print(text, "#line 1 \"%s\"\n", file->name);
            expand(text, (const char *)file->text, &(nesting){file, open});
            gpu_print(text, "#line %d \"%s\"", number + 1, open ? open->file->name : "kernel");
        }
        append(text, "\n", 1);
        source += length + (source[length] == '\n');
    }
}

void gpu_expand(gpu_text *text, const char *source) { expand(text, source, NULL); }
