// `gridlens run`.
#include <signal.h>

#include "app/cli/commands.h"
#include "app/report/program.h"
#include "app/report/progress_line.h"
#include "app/report/terminal.h"
#include "app/report/verdict.h"
#include "app/scene/mending.h"
#include "app/scene/program.h"
#include "app/scene/program_runner.h"
#include "app/view/offscreen.h"
#include "app/view/window.h"
#include "cuda/capture/program/source_build.h"
#include "cuda/checks/dispatcher.h"

static atomic_bool interrupted;

// `timeout` signals gridlens and then its whole group, so a second signal is in earnest only after a pause.
static void interrupt(int signal_number)
{
    enum { ECHO_MICROSECONDS = 1000000 };
    static _Atomic gint64 first;
    gint64 now = g_get_monotonic_time(), none = 0;
    atomic_compare_exchange_strong(&first, &none, now);
    atomic_store(&interrupted, true);
    if (now - first < ECHO_MICROSECONDS) return;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

// Ctrl-C ends the program and not gridlens, which goes on to show what it has. A later one ends both.
static Recording *record_program(const Options *options, ProgramRunner *runner, Error *error)
{
    struct sigaction catching = {.sa_handler = interrupt, .sa_flags = SA_RESTART}, usual;
    sigaction(SIGINT, &catching, &usual);
    if (options->check) sigaction(SIGTERM, &catching, NULL); // from `timeout`, say: the report is still wanted
    Recording *recording = program_runner_record(runner, &interrupted, error);
    if (!options->check) sigaction(SIGINT, &usual, NULL);
    return recording;
}

static int show(const Options *options, const Recording *recording, ProgramRunner *runner, Error *error)
{
    size_t first;
    if (!options->output_path) progress_line_stop();
    int status = EXIT_REFUSED;
    bool made = recording_first_shown(recording, options->launch_number, &first, error);
    if (made)
        status = options->output_path ? command_render(options, recording, error)
                                      : command_view(options, recording, runner, error);
    if (made && status == EXIT_REFUSED && !options->output_path)
        error_append(error, "\nFor a whole program, add -o FILE.png or --check to this command.");
    return status;
}

// One search serves all the launches that read alike.
static void try_fixes(const Options *options, const Recording *recording, Tracer *tracer)
{
    enum { MOST_SEARCHES = 4 };
    g_autoptr(GPtrArray) concluded = g_ptr_array_new();
    for (size_t i = 0, searches = 0; i < recording->records->len; i++) {
        Record *record = recording_record(recording, i);
        if (g_ptr_array_find(concluded, record, NULL) || !scene_wants_mending(&(Scene){.record = record}, options))
            continue;
        bool may_search = searches < MOST_SEARCHES && !atomic_load(&interrupted);
        g_autoptr(Mend) mend =
            may_search ? program_mend(recording, record, &(MendSetup){options, tracer, .cancel = &interrupted}) : NULL;
        if (!mend) mend = mend_none();
        searches += mend->tried != 0;
        for (size_t k = recording->records->len; k-- > i;) {
            Record *alike = recording_record(recording, k);
            if (!launches_have_like_findings(alike, record)) continue;
            g_ptr_array_add(concluded, alike);
            mend_conclude(mend, &alike->diagnosis);
        }
    }
}

static int present(const Options *options, const Recording *recording, ProgramRunner *runner, Error *error)
{
    if (!options->check) {
        summary_print_findings(stderr, recording, options);
        return show(options, recording, runner, error);
    }
    bool printed = options->json ? summary_print_json(recording, options, error)
                                 : summary_print(stdout, recording, options, error);
    if (!printed || (options->output_path && show(options, recording, runner, error) == EXIT_REFUSED))
        return EXIT_REFUSED;
    if (recording_has_error(recording)) return EXIT_FOUND_ERROR;
    if (recording_is_complete(recording)) return verdict_of(recording).undecided ? exit_undecided(error) : EXIT_CLEAN;
    if (terminal_flush(error))
        error_set(error, "%s",
                  recording->raised     ? "an exception ended the script, so the check is incomplete"
                  : recording->launches ? "the program was interrupted, so the check is incomplete"
                                        : "no launch ran, so no kernel was checked");
    return EXIT_REFUSED;
}

int command_run(const Options *options, Error *error)
{
    Tracer *tracer = tracer_create(options->backend, error);
    bool compiles_first = options->build_command || source_build_takes(options->programs.items[0]);
    if (tracer && compiles_first) dispatcher_start_gpu(tracer_dispatcher(tracer));
    ProgramRunner *runner = tracer ? program_runner_create(options, tracer, error) : NULL;
    g_autoptr(Recording) recording = runner ? record_program(options, runner, error) : NULL;
    if (recording && options->check) try_fixes(options, recording, tracer);
    int status = recording ? present(options, recording, runner, error) : EXIT_REFUSED;
    program_runner_destroy(runner);
    tracer_destroy(tracer);
    return status;
}
