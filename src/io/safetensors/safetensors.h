/* The .safetensors format, through Jansson: a length, a JSON header, then the arrays' bytes without
 * gaps, row-major and little-endian. */
#ifndef TENON_IO_SAFETENSORS_SAFETENSORS_H
#define TENON_IO_SAFETENSORS_SAFETENSORS_H

#include "io/common/archive.h"

#include <jansson.h>

enum { IO_SAFETENSORS_LENGTH_BYTES = 8 };

/* The header's key for the metadata. */
#define IO_SAFETENSORS_METADATA "__metadata__"

/* Each dtype's name in a header, or NULL. */
extern CORE_HIDDEN const char *const io_safetensors_codes[CORE_DTYPE_COUNT];

/* These hold a header to the limits before it is parsed, which bounds the parse's memory. */
tn_status io_safetensors_check_size(uint64_t length, const io_place *place);
tn_status io_safetensors_count_values(const char *text, size_t length, const io_place *place);
/* A value as text to be freed, or NULL for want of memory. */
char *io_safetensors_dump(const json_t *value);

tn_status io_safetensors_load(tn_archive *archive, io_input *input, const io_request *request);

#endif
