/* The types behind tenon.compile. */
#ifndef TENON_PYTHON_COMPILE_FUNCTION_H
#define TENON_PYTHON_COMPILE_FUNCTION_H

#include <stdbool.h>

bool py_make_compiled_type(void);

#endif
