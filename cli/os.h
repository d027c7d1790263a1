/* Every call that the command makes to the operating system. */
#ifndef TENON_CLI_OS_H
#define TENON_CLI_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Lets the process print UTF-8, and makes a write past a file size limit fail instead of kill. */
void cli_prepare_process(void);
bool cli_is_terminal(FILE *stream);
/* Seconds since some fixed moment. */
double cli_now(void);
/* As "Linux 6.1.0 x86_64". It has no host or user name, since reports get published. */
void cli_describe_system(char *text, size_t size);

#endif
