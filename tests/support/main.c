/* The entry point, in a file of its own so that the linker leaves it out when a test has one. */
#include "support/support.h"

int main(int argc, char **argv) { return test_main(argc, argv); }
