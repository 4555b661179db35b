#include <string.h>

#include "app/cli/commands.h"
#include "app/cli/quick_exit.h"
#include "app/report/json.h"
#include "app/report/progress_line.h"
#include "app/report/terminal.h"
#include "app/view/offscreen.h"
#include "app/view/window.h"
#include "cuda/checks/dispatcher.h"

static int view_request(const Options *options, Error *error)
{
    Request shown = {0};
    int status = command_view_request(options, &shown, error);
    if (!shown.kernel_path) return status;
    Options run = {.command = COMMAND_RUN,
                   .request = {.include_folders = shown.include_folders,
                               .definitions = shown.definitions,
                               .target = shown.target,
                               .step_limit = shown.step_limit},
                   .backend = options->backend,
                   .allowed = options->allowed,
                   .no_trials = options->no_trials,
                   .window_width = options->window_width,
                   .window_height = options->window_height,
                   .programs = {{shown.kernel_path}, 1},
                   .program_arguments = options->program_arguments};
    return command_run(&run, error);
}

static int render_request(const Options *options, Error *error)
{
    return command_render(options, NULL, error);
}

// clang-format off
static int (*const commands[COMMAND_COUNT])(const Options *, Error *) = {
    [COMMAND_VIEW] = view_request,
    [COMMAND_RENDER] = render_request,
    [COMMAND_CHECK] = command_check,
    [COMMAND_RUN] = command_run,
    [COMMAND_SWEEP] = command_sweep,
    [COMMAND_LIST] = command_list,
    [COMMAND_HELP] = command_help,
    [COMMAND_VERSION] = command_version,
    [COMMAND_TIMING_PROCESS] = command_timing_process,
};
// clang-format on

static int follow(const Options *options, Error *error)
{
    if (options->command != COMMAND_VIEW) progress_line_start();
    int status = commands[options->command](options, error);
    progress_line_stop();
    return status;
}

int main(int count, char **words)
{
    json_start();
    Options options;
    g_auto(Error) error = {0};
    int status = options_parse(count, words, &options, &error) ? follow(&options, &error) : EXIT_REFUSED;
    if (status == EXIT_REFUSED || !terminal_flush(&error)) {
        status = EXIT_REFUSED;
        fflush(stdout);
        terminal_print(stderr, STYLE_ERROR, "gridlens: ");
        terminal_write(stderr, error.text, strlen(error.text));
    }
    if (dispatchers_have_started_gpu()) exit_before_gpu_closes(status);
    return status;
}
