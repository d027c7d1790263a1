/* What the optional libraries are called on macOS. ../posix/library_names.h explains each. They are
 * whole paths, because dlopen would seek a bare name in the working folder too. */
#ifndef TENON_OS_DARWIN_LIBRARY_NAMES_H
#define TENON_OS_DARWIN_LIBRARY_NAMES_H

#define OS_OPENCL_FILES "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#define OS_CLBLAST_FILES "/opt/homebrew/lib/libclblast.dylib", "/usr/local/lib/libclblast.dylib"
#define OS_LAPACK_FILES "/System/Library/Frameworks/Accelerate.framework/Accelerate"

/* NVIDIA no longer makes these for macOS. */
#define OS_USUAL_TOOLKIT "/usr/local/cuda"
#define OS_CUDA_FILES "/usr/local/cuda/lib/libcuda.dylib"
#define OS_CUBLAS_FILES "/usr/local/cuda/lib/libcublas.dylib"
#define OS_NVRTC_FILE(major) "/usr/local/cuda/lib/libnvrtc.%d.dylib", (major)
#define OS_NVRTC_BUILTINS_FILE(major, minor) "libnvrtc-builtins.%d.%d.dylib", (major), (minor)
#define OS_BEFORE_MAJOR "libnvrtc."
#define OS_PACKAGE_FOLDERS "lib"
#define OS_TOOLKIT_FOLDERS "lib"

#endif
