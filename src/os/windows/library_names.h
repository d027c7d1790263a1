/* What the optional libraries are called on Windows. ../posix/library_names.h explains each. */
#ifndef TENON_OS_WINDOWS_LIBRARY_NAMES_H
#define TENON_OS_WINDOWS_LIBRARY_NAMES_H

#define OS_CUDA_FILES "nvcuda.dll"
#define OS_CUBLAS_FILES "cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"
#define OS_OPENCL_FILES "OpenCL.dll"
#define OS_CLBLAST_FILES "clblast.dll", "libclblast.dll"
#define OS_LAPACK_FILES "libopenblas.dll", "openblas.dll", "liblapack.dll"

#define OS_NVRTC_FILE(major) "nvrtc64_%d%d_0.dll", (major), (major) == 11 ? 2 : 0
#define OS_NVRTC_BUILTINS_FILE(major, minor) "nvrtc-builtins64_%d%d.dll", (major), (minor)

#define OS_BEFORE_MAJOR "64_"
#define OS_PACKAGE_FOLDERS "bin/x86_64", "bin"
#define OS_TOOLKIT_FOLDERS "bin/x64", "bin"
/* The toolkit's installer sets CUDA_PATH. */
#define OS_USUAL_TOOLKIT NULL

#endif
