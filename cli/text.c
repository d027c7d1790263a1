/* Messages, options and names on a terminal. */
#include "cli.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/* Room for two of the longest paths. */
enum { MESSAGE_BYTES = 8192 };

/* The system calls these printable, but they reorder the text around them. */
static bool reorders(uint32_t c) {
    return c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static void print_escaped(FILE *stream, const char *text, const char *before_backslash) {
    for (size_t left = strlen(text), count; left > 0; text += count, left -= count) {
        uint32_t c;
        count = cli_read_printable(&c, text, left);
        if (count == 0 || reorders(c)) {
            count = 1;
            fprintf(stream, "\\x%02x", (unsigned char)*text);
        } else {
            fprintf(stream, "%s%.*s", c == '\\' ? before_backslash : "", (int)count, text);
        }
    }
}

void cli_print_name(FILE *stream, const char *text) { print_escaped(stream, text, "\\"); }

void cli_print_message(FILE *stream, const char *text) { print_escaped(stream, text, ""); }

void cli_print_device(const tn_device *device) {
    printf("%s (", tn_device_name(device));
    cli_print_name(stdout, tn_device_description(device));
    puts(")");
}

void cli_progress(const char *format, ...) {
    if (!cli_is_terminal(stderr)) return;
    cli_progress_end();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void cli_progress_end(void) {
    if (cli_is_terminal(stderr)) fputs("\r\033[K", stderr);
}

__attribute__((format(__printf__, 1, 0))) static void complain(const char *format,
                                                               va_list arguments) {
    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    fputs("tenon: ", stderr);
    cli_print_name(stderr, message);
    fputc('\n', stderr);
}

int cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

int cli_fail_library(void) {
    fputs("tenon: ", stderr);
    cli_print_message(stderr, tn_error_message());
    fputc('\n', stderr);
    return CLI_FAILED;
}

int cli_misuse(const cli_command *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "usage: tenon %s%s\n", command->name, command->synopsis);
    return CLI_MISUSED;
}

cli_text cli_shape_of(const tn_array *x) {
    cli_text shape = {"("};
    size_t end = 1;
    for (int axis = 0; axis < tn_ndim(x); axis++)
        end += (size_t)snprintf(shape.text + end, sizeof shape.text - end, "%s%" PRId64,
                                axis ? ", " : "", tn_shape(x)[axis]);
    snprintf(shape.text + end, sizeof shape.text - end, tn_ndim(x) == 1 ? ",)" : ")");
    return shape;
}

cli_text cli_duration(double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    while (seconds < 0.9995 && unit + 1 < CLI_COUNT(units)) seconds *= 1000, unit++;
    cli_text duration;
    snprintf(duration.text, sizeof duration.text, "%.3g %s", seconds, units[unit]);
    return duration;
}
