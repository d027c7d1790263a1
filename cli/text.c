/* Messages, options and names on a terminal. */
#include "cli.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* The locale calls these printable, but they reorder the text around them. */
static bool reorders(wchar_t c) {
    return c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

void cli_print_name(FILE *stream, const char *text) {
    for (size_t left = strlen(text), count; left > 0; text += count, left -= count) {
        mbstate_t state = {0};
        wchar_t c;
        count = mbrtowc(&c, text, left, &state);
        if (count > left || !iswprint((wint_t)c) || reorders(c)) {
            count = 1;
            fprintf(stream, "\\x%02x", (unsigned char)*text);
        } else {
            fprintf(stream, "%s%.*s", c == L'\\' ? "\\" : "", (int)count, text);
        }
    }
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments) {
    char message[2 * PATH_MAX];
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
    /* The library escapes the names in its messages. */
    fprintf(stderr, "tenon: %s\n", tn_error_message());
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

int cli_option(const cli_command *command, int argc, char **argv, const char *letters,
               const struct option *options) {
    static const struct option none[] = {{0}};
    int option = getopt_long(argc, argv, letters, options ? options : none, NULL);
    const char *word = argv[optind - 1];
    if (option == ':') cli_misuse(command, "the option '%s' needs a value", word);
    if (option == '?' && optopt && strncmp(word, "--", 2) != 0)
        cli_misuse(command, "unknown option '-%c'", optopt);
    else if (option == '?')
        cli_misuse(command, "unknown option '%s'", word);
    return option == ':' ? '?' : option;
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
