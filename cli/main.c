/* The tenon command: picks a subcommand, and prints help and the version. */
#include "cli.h"

#include <errno.h>
#include <string.h>

static const cli_command *const commands[] = {&cli_devices, &cli_show, &cli_concat, &cli_check,
                                              &cli_bench};

static void print_help(FILE *stream) {
    fputs("usage: tenon COMMAND [ARGUMENT...]\n"
          "       tenon --help | --version\n\n"
          "N-dimensional arrays on CPUs, CUDA and OpenCL.\n\n",
          stream);
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        fprintf(stream, "  tenon %s%s\n      %s\n", commands[i]->name, commands[i]->synopsis,
                commands[i]->summary);
    fputs("\n'tenon COMMAND --help' says more.\n", stream);
}

static bool is_help(const char *word) { return !strcmp(word, "--help") || !strcmp(word, "-h"); }

static int run(const cli_command *command, int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!is_help(argv[i])) continue;
        printf("usage: tenon %s%s\n\n%s\n%s", command->name, command->synopsis, command->summary,
               command->details);
        return CLI_OK;
    }
    return tn_cpu() ? command->run(argv) : cli_fail_library();
}

static int dispatch(int argc, char **argv) {
    if (argc < 2 || is_help(argv[1])) {
        print_help(argc < 2 ? stderr : stdout);
        return argc < 2 ? CLI_MISUSED : CLI_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("tenon %s\n", tn_version());
        return CLI_OK;
    }
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0) return run(commands[i], argc - 1, argv + 1);
    cli_fail("unknown command '%s'; 'tenon --help' lists the commands", argv[1]);
    return CLI_MISUSED;
}

int main(int argc, char **argv) {
    if (!cli_prepare_process(&argc, &argv)) return cli_fail("out of memory");
    int status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return cli_fail("the output cannot be written: %s", strerror(errno));
    return status;
}
