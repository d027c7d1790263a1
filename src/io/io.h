/* The optional libraries of the file formats, as the list of components sees them. */
#ifndef TENON_IO_IO_H
#define TENON_IO_IO_H

#include "core/device.h"

/* minizip and Jansson. */
enum { IO_COMPONENT_COUNT = 2 };
core_component io_component(size_t index);

#endif
