/* What the optional libraries are called. A list has the best name first. */
#ifndef TENON_OS_POSIX_LIBRARY_NAMES_H
#define TENON_OS_POSIX_LIBRARY_NAMES_H

#define OS_CUDA_FILES "libcuda.so.1"
#define OS_CUBLAS_FILES "libcublas.so.13", "libcublas.so.12", "libcublas.so.11"
#define OS_OPENCL_FILES "libOpenCL.so.1", "libOpenCL.so"
#define OS_CLBLAST_FILES "libclblast.so.1"
/* The last may be the reference code, which is several times slower. */
#define OS_LAPACK_FILES "libflexiblas.so.3", "libopenblas.so.0", "liblapack.so.3"

/* Arguments for printf that make the name of NVRTC, and of the part that it loads itself. */
#define OS_NVRTC_FILE(major) "libnvrtc.so.%d%s", (major), (major) == 11 ? ".2" : ""
#define OS_NVRTC_BUILTINS_FILE(major, minor) "libnvrtc-builtins.so.%d.%d", (major), (minor)

/* NVIDIA's libraries: what precedes the two digits of the major version in a name, the folders that
 * hold them in a Python package and in a toolkit, and where a toolkit usually is. */
#define OS_BEFORE_MAJOR ".so."
#define OS_PACKAGE_FOLDERS "lib"
#define OS_TOOLKIT_FOLDERS "lib64", "lib"
#define OS_USUAL_TOOLKIT "/usr/local/cuda"

#endif
