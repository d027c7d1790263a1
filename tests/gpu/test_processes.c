/* What shows only across processes: the kernel cache, fork, exit, and missing libraries. Each test
 * starts probe.c with a cache folder of its own. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char output[8192];

/* Runs shell commands in a fresh folder, and fails unless they succeed. `probe` is the child on the
 * device under test. */
TEST_PRINTF(1) static const char *shell(const char *format, ...) {
    char command[8192];
    const int used = snprintf(command, sizeof command,
                              "set -e; exec 2>&1; cd $(mktemp -d); trap \"rm -r $PWD\" EXIT; "
                              "export TENON_KERNEL_CACHE=$PWD/a/cache; "
                              "probe() { '" PROBE "' %s \"$@\"; }; ",
                              tn_device_name(test_device));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + used, sizeof command - (size_t)used, format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    if (pclose(pipe) != 0) test_fail("`%s` failed after printing:\n%s", command + used, output);
    return output;
}

#define assert_says(words)                                                                         \
    if (!strstr(output, words)) test_fail("\"%s\" is not in:\n%s", words, output)

static bool on_cuda(void) { return strncmp(tn_device_name(test_device), "cuda", 4) == 0; }

GPU_TEST(a_second_process_compiles_nothing) {
    assert_string_equal(shell("probe add; probe add"), "compiled 1\ncompiled 0\n");
}

GPU_TEST(the_cache_is_in_the_home_folder_unless_it_is_turned_off) {
    shell("export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$PWD/pocl} HOME=$PWD; unset XDG_CACHE_HOME; "
          "TENON_KERNEL_CACHE= probe add; test ! -e .cache/tenon; "
          "unset TENON_KERNEL_CACHE; probe add; ls .cache/tenon/*.kernel");
}

GPU_TEST(a_damaged_entry_is_rebuilt) {
    shell("probe add; entry=$(echo a/cache/*); "
          "spoil() { printf damage | dd of=$entry bs=1 seek=$1 conv=notrunc status=none; }; "
          "truncate -s 0 $entry; probe add; truncate -s -1 $entry; probe add; "
          "spoil 8; probe add; spoil 1000; probe add; "
          "spoil $(($(wc -c <$entry) - 900)); probe add; probe add");
    assert_string_equal(output, "compiled 1\ncompiled 1\ncompiled 1\ncompiled 1\ncompiled 1\n"
                                "compiled 1\ncompiled 0\n");
}

GPU_TEST(a_cache_that_cannot_be_written_is_no_error) {
    assert_string_equal(shell("touch a; probe add"), "compiled 1\n");
}

GPU_TEST(processes_share_the_cache_and_one_may_die_while_writing) {
    shell("if LD_PRELOAD='" DYING_WRITE "' probe add; then exit 1; fi; ls a/cache/*.kernel.*; "
          "probe add & one=$!; probe add & two=$!; probe add; wait $one; wait $two; "
          "echo then; probe add");
    assert_says("then\ncompiled 0\n");
}

GPU_TEST(a_full_cache_loses_its_oldest_entry_and_nothing_else) {
    shell("mkdir -p a/cache; cd a/cache; seq -f %%016.0f.kernel 2048 | xargs touch; "
          "touch -d 2001-01-01 notes.kernel; touch -d 2002-01-01 0000000000000007.kernel; "
          "probe add; test -e notes.kernel; test ! -e 0000000000000007.kernel; ls | wc -l");
    assert_string_equal(output, "compiled 1\n2049\n");
}

GPU_TEST(a_forked_child_gets_an_error_and_its_parent_goes_on) {
    shell("probe fork");
    assert_says("cannot be used after a fork");
    assert_says("devices\ncompiled 1\n");
}

/* With PoCL's own cache empty, its threads are still compiling at the exit. */
GPU_TEST(a_process_may_exit_with_work_queued) {
    shell("POCL_CACHE_DIR=$PWD/first probe exit; POCL_CACHE_DIR=$PWD/second probe exit; "
          "TENON_KERNEL_CACHE= POCL_CACHE_DIR=$PWD/third probe exit");
}

GPU_TEST(a_device_without_float64_defaults_to_float32_and_says_what_it_lacks) {
    shell("TENON_TEST=no-float64 probe no-float64");
    assert_says("has no float64");
}

GPU_TEST(a_full_device_is_an_error_after_which_work_goes_on) {
    shell("POCL_MEMORY_LIMIT=1 probe fill");
    assert_says("no room for");
    assert_says("compiled 1");
}

GPU_TEST(without_drivers_there_is_the_cpu_and_a_reason) {
    shell("export TENON_LIBRARIES=cuda=/no/such/file,opencl=libm.so.6,nvrtc=,cublas=; "
          "probe components; probe add");
    assert_says("1 devices");
    assert_says("CUDA driver missing: /no/such/file");
    assert_says("OpenCL missing: libm.so.6 lacks clGetPlatformIDs");
    assert_says("NVRTC missing: turned off");
    assert_says("there is no '");
    shell("TENON_LIBRARIES=cdua=x probe components");
    assert_says("TENON_LIBRARIES has \"cdua=x\"");
}

GPU_TEST(a_driver_without_devices_says_so) {
    shell("STANDIN_DEVICES=0 OCL_ICD_VENDORS=$PWD probe add");
    assert_says(on_cuda() ? "cuInit failed with CUDA_ERROR_NO_DEVICE" : "no platform");
}

GPU_TEST(a_kernel_that_cannot_be_built_gives_the_reason) {
    if (on_cuda()) {
        shell("TENON_LIBRARIES=$TENON_LIBRARIES,nvrtc= probe add");
        assert_says("NVRTC, which comes with the CUDA toolkit");
        shell("STANDIN_ARCHITECTURE=61 probe add");
        assert_says("too new for the device");
        shell("STANDIN_DRIVER=10020 probe add");
        assert_says("CUDA 10.2, but 11.2 is needed");
    } else {
        shell("POCL_EXTRA_BUILD_FLAGS=-Dget_group_id=absent probe add");
        assert_says(
            "cannot build the kernel map: clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE");
        assert_says("absent");
    }
}

/* The stand-in refuses machine code of another major architecture, and PTX of a newer one. */
GPU_TEST(each_cuda_architecture_gets_code_that_it_can_run) {
    if (!on_cuda()) return;
    shell("for a in 75 87 130; do STANDIN_ARCHITECTURE=$a probe add; done");
    assert_string_equal(output, "compiled 1\ncompiled 1\ncompiled 1\n");
}

/* Found or not, the component's detail names the file that was tried first. */
GPU_TEST(a_cublas_too_new_for_the_driver_or_the_device_is_passed_over) {
    if (!on_cuda()) return;
    shell("export TENON_LIBRARIES=$(echo $TENON_LIBRARIES | sed s/,cublas=//); "
          "STANDIN_DRIVER=12040 probe components; STANDIN_ARCHITECTURE=70 probe components");
    assert_says("libcublas.so.1");
    assert_null(strstr(output, "libcublas.so.13"));
}
