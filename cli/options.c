/* Reads a command's options, as GNU programs do: they may come between the operands, a long name
 * may be cut short while it stays unique, and "--" ends them. */
#include "cli.h"

#include <string.h>

static const cli_option *by_letter(const cli_option *option, char letter) {
    while (option->name && !(option->has_letter && option->key == letter)) option++;
    return option->name ? option : NULL;
}

static const cli_option *by_name(const cli_option *option, const char *name, size_t length) {
    const cli_option *found = NULL;
    int matches = 0;
    for (; option->name; option++) {
        if (strncmp(option->name, name, length) != 0) continue;
        if (!option->name[length]) return option;
        found = option;
        matches++;
    }
    return matches == 1 && length > 0 ? found : NULL;
}

static int read_option(cli_line *line, const char *word) {
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    const cli_option *option =
        is_long ? by_name(line->options, word + 2, length - 2) : by_letter(line->options, word[1]);
    line->value = word[length] ? word + length + is_long : NULL;
    if (!option) {
        cli_misuse(line->command, "unknown option '%.*s'", is_long ? (int)strlen(word) : 2, word);
    } else if (line->value && !option->has_value) {
        cli_misuse(line->command, "the option '%.*s' takes no value", (int)length, word);
    } else if (line->value || !option->has_value) {
        return option->key;
    } else if (*line->rest) {
        line->value = *line->rest++;
        return option->key;
    } else {
        cli_misuse(line->command, "the option '%s' needs a value", word);
    }
    return '?';
}

cli_line cli_line_of(const cli_command *command, char **argv, const cli_option *options) {
    static const cli_option none[] = {{0}};
    return (cli_line){command, options ? options : none, .rest = argv + 1, .operands = argv + 1};
}

int cli_next_option(cli_line *line) {
    for (bool ended = false; *line->rest;) {
        char *word = *line->rest++;
        if (ended || word[0] != '-' || !word[1]) {
            line->operands[line->count++] = word;
        } else if (strcmp(word, "--") == 0) {
            ended = true;
        } else {
            return read_option(line, word);
        }
    }
    return 0;
}
