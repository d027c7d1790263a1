/* The version, which the build defines. */
#include "tenon.h"

const char *tn_version(void) { return TENON_VERSION; }
