/* What the commands of `tenon` share. */
#ifndef TENON_CLI_CLI_H
#define TENON_CLI_CLI_H

#include "os.h"
#include "tenon.h"

#include <stdio.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Exit statuses. */
enum { CLI_OK, CLI_FAILED, CLI_MISUSED };

typedef struct {
    const char *name, *synopsis, *summary;
    const char *details; /* the rest of its --help */
    /* argv[0] is the command's name, and NULL follows the last. Returns an exit status. */
    int (*run)(char **argv);
} cli_command;

extern const cli_command cli_devices, cli_show, cli_concat, cli_check, cli_bench;

/* Prints text with whatever could steer a terminal escaped. */
void cli_print_name(FILE *stream, const char *text);

/* The same for a message of the library, whose backslashes are escapes already. */
void cli_print_message(FILE *stream, const char *text);
/* Prints a line with a device's name and description. */
void cli_print_device(const tn_device *device);
/* Replaces the line of progress, if stderr is a terminal. */
__attribute__((format(__printf__, 1, 2))) void cli_progress(const char *format, ...);
void cli_progress_end(void);

/* Prints "tenon: " and an escaped message on stderr, and returns CLI_FAILED. */
__attribute__((format(__printf__, 1, 2))) int cli_fail(const char *format, ...);
/* The same for the library's last failure. */
int cli_fail_library(void);
/* The same for a bad command line, with a synopsis. Returns CLI_MISUSED. */
__attribute__((format(__printf__, 2, 3))) int cli_misuse(const cli_command *command,
                                                         const char *format, ...);

typedef struct {
    const char *name; /* without its dashes; NULL ends a list */
    char key;
    bool has_value;
    bool has_letter; /* whether it may be written as a dash and its key */
} cli_option;

/* A command line that is being read. */
typedef struct {
    const cli_command *command;
    const cli_option *options;
    char **rest;
    const char *value; /* of the last option */
    char **operands;   /* the other words so far, which are gathered in argv */
    int count;
} cli_line;

/* `options` may be NULL. */
cli_line cli_line_of(const cli_command *command, char **argv, const cli_option *options);
/* The next option's key, or 0 after the last. It reports a bad option and returns '?'. */
int cli_next_option(cli_line *line);

typedef struct {
    char text[TN_MAX_DIMS * 22 + 4];
} cli_text;

/* As "(3, 4)". */
cli_text cli_shape_of(const tn_array *x);
/* As "12.5 us". */
cli_text cli_duration(double seconds);

#endif
