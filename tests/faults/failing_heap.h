/* A heap that fails on demand, for a program linked with --wrap for each function that allocates.
 */
#ifndef TESTS_FAILING_HEAP_H
#define TESTS_FAILING_HEAP_H

#include <stdbool.h>

/* Lets this many requests for memory or threads succeed, and refuses the next one or, if `lasting`,
 * all later ones. */
void heap_start_failing(int successes, bool lasting);
/* Returns whether a request was refused. */
bool heap_stop_failing(void);
/* How many of the blocks that were handed out between those two calls have not been freed. */
int heap_live_blocks(void);

#endif
