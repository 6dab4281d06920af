/* A GPU that is there and cannot be used: "auto" works on the CPU, and "cuda" says why it cannot.
 * Tests that need CUDA not to have started run on a CPU target, and so in a process of their own.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/modules.h"
#include "model/driver.h"
#include "model/gpu_faults.h"
#include "model/trial.h"

static vxp_context *new_context(const char *backend)
{
    vxp_context *context = NULL;
    ASSERT_OK(NULL, vxp_context_create(backend, &context));
    return context;
}

static void exit_unless_cuda_starts(void *unused)
{
    (void)unused;
    vxp_context *context = NULL;
    if (vxp_context_create("cuda", &context) != VXP_OK)
        _exit(EXIT_FAILURE);
}

static void need_a_gpu(void)
{
    if (child_succeeded(start_child(exit_unless_cuda_starts, NULL)))
        return;
    ck_assert_msg(!is_cuda_required(), "CUDA does not start");
    skip_test("CUDA does not start");
}

static void hidden(void)
{
    need_a_gpu();
    set_variable("CUDA_VISIBLE_DEVICES", "");
    expect_cuda_unavailable("no GPU|CUDA_VISIBLE_DEVICES");
}

static void full(void)
{
    vxp_context *automatic = new_context("auto");
    expect_search_on(automatic, "cuda:0"); /* or the tests of "auto" here show nothing */
    vxp_context_trim(automatic);

    gpu_filler held = fill_gpu(test_context());
    expect_search_on(automatic, "cpu");
    const vxp_array input = offloaded_input();
    vxp_peaks *peaks = NULL;
    EXPECT_ERROR(test_context(), vxp_find_peaks(test_context(), &input, NULL, &peaks),
                 VXP_ERROR_MEMORY, "device memory|out of memory");
    release_gpu_filler(&held);

    expect_search_on(automatic, "cuda:0");
    expect_search_on(test_context(), "cuda:0");
    vxp_context_destroy(automatic);
}

/* Tells the parent when the GPU is full, and keeps it so until the parent hangs up. */
static void fill_gpu_for_a_while(void *sockets)
{
    const int line = ((const int *)sockets)[1];
    char byte = 0;
    (void)close(((const int *)sockets)[0]);
    gpu_filler held = fill_gpu(new_context("cuda"));
    if (write(line, &byte, 1) != 1 || read(line, &byte, 1) != 0)
        report_failure("the parent is out of step");
    release_gpu_filler(&held);
}

/* There is no room even for CUDA itself. */
static void filled_by_another_process(void)
{
    need_a_gpu();
    int sockets[2];
    char byte = 0;
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    const pid_t child = start_child(fill_gpu_for_a_while, sockets);
    ck_assert(close(sockets[1]) == 0 && read(sockets[0], &byte, 1) == 1);
    expect_cuda_unavailable("out of memory");
    ck_assert(close(sockets[0]) == 0 && child_succeeded(child));

    vxp_context *context = new_context("cuda");
    expect_working(context);
    vxp_context_destroy(context);
}

static void no_code_for_the_card(void)
{
    if (strstr(vxp_context_describe(test_context()), "capability 7.5") != NULL)
        skip_test("this is the one card that the test's module has code for");
    (void)use_module("foreign");
    expect_cuda_unavailable("no code for this GPU|--with-cuda-arch=");
}

static void expect_fork_blamed(void *unused)
{
    (void)unused;
    expect_cuda_unavailable("fork");
}

static void use_inherited_contexts(void *automatic)
{
    expect_search_on(automatic, "cpu");
    vxp_context_destroy(automatic);
    const vxp_array input = offloaded_input();
    vxp_peaks *peaks = NULL;
    EXPECT_ERROR(test_context(), vxp_find_peaks(test_context(), &input, NULL, &peaks),
                 VXP_ERROR_UNAVAILABLE, "fork");
    vxp_context_trim(test_context());
    expect_fork_blamed(NULL);
}

static void forked_after_the_library_started_cuda(void)
{
    vxp_context *automatic = new_context("auto");
    const vxp_array input = offloaded_input();
    expect_search_on(automatic, "cuda:0");
    /* With threads, this leaves pinned buffers in the context. */
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 2));
    result found = search_for_result(test_context(), &input, offloaded_options());
    release_result(&found);

    ck_assert(child_succeeded(start_child(use_inherited_contexts, automatic)));
    expect_search_on(automatic, "cuda:0");
    expect_search_on(test_context(), "cuda:0");
    vxp_context_destroy(automatic);
}

static void forked_after_the_caller_started_cuda(void)
{
    need_a_gpu();
    ck_assert_int_eq(open_driver().start(0), 0);
    ck_assert(child_succeeded(start_child(expect_fork_blamed, NULL)));
}

const test gpu_unusable_suite[] = {
    TEST(hidden, ON_PORTABLE),
    TEST(filled_by_another_process, ON_PORTABLE),
    TEST(forked_after_the_caller_started_cuda, ON_PORTABLE),
    TEST(full, ON_CUDA),
    TEST(no_code_for_the_card, ON_CUDA),
    TEST(forked_after_the_library_started_cuda, ON_CUDA),
    END_OF_SUITE,
};
