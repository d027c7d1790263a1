/* Every call that the command makes to the operating system. */
#ifndef TENON_CLI_OS_H
#define TENON_CLI_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Lets the process print UTF-8, and makes a write past a file size limit fail instead of kill.
 * Where no shell has seen to it, the arguments become UTF-8 and their wildcards are expanded. False
 * for want of memory. */
bool cli_prepare_process(int *argc, char ***argv);
/* Reads the first character of `left` bytes and returns its length, or 0 if it is not printable. */
size_t cli_read_printable(uint32_t *character, const char *text, size_t left);
bool cli_is_terminal(FILE *stream);
/* Seconds since some fixed moment. */
double cli_now(void);
/* As "Linux 6.1.0 x86_64". It has no host or user name, since reports get published. */
void cli_describe_system(char *text, size_t size);

#endif
