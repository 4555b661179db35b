// From return addresses to source lines, by way of addr2line, which comes with the linker that nvcc needs.
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/capture/executable.h"
#include "cuda/compile/paths.h"

enum { MOST_SITES = 1024 }; // a recursive program has no end of them

// It prints FILE:LINE for each frame, and for each function inlined there.
static FILE *start_lookup(const Executable *program, const Site *site, pid_t *process)
{
    char path[64], addresses[SITE_FRAMES][16];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), program->descriptor);
    char *words[4 + SITE_FRAMES + 1] = {"addr2line", "-i", "-e", path};
    for (size_t i = 0; i < SITE_FRAMES && site->frames[i]; i++) {
        snprintf(addresses[i], sizeof addresses[i], "%x", site->frames[i] - 1); // within the call, not after it
        words[4 + i] = addresses[i];
    }
    int ends[2];
    if (!site->frames[0] || pipe2(ends, O_CLOEXEC) != 0) return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool started = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                   posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
                   posix_spawnp(process, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *answers = started ? fdopen(ends[0], "r") : NULL;
    if (!answers) close(ends[0]);
    return answers;
}

const SourceFile *executable_file(Executable *program, const char *path)
{
    for (size_t i = 0; i < program->files.count; i++) {
        const SourceFile *file = &program->files.items[i];
        if (strcmp(file->full_path, path) == 0 || strcmp(file->path, path) == 0) return file;
    }
    g_auto(Error) unreadable = {0};
    return *path == '/' && !is_library_path(path) ? executable_add_file(program, path, &unreadable) : NULL;
}

static HostLine look_up(Executable *program, const Site *site)
{
    HostLine found = {0};
    pid_t process = 0;
    FILE *answers = start_lookup(program, site, &process);
    char *answer = NULL;
    for (size_t capacity = 0; answers && !found.line && getline(&answer, &capacity, answers) > 0;) {
        char *colon = strrchr(answer, ':');
        uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
        if (!line) continue;
        *colon = '\0';
        const SourceFile *file = executable_file(program, answer);
        if (file) found = (HostLine){g_intern_string(file->path), (const char *)file->source->data, line};
    }
    free(answer);
    if (answers) fclose(answers);
    if (process) waitpid(process, NULL, 0);
    return found;
}

HostLine executable_line(Executable *program, const Site *site)
{
    for (size_t i = 0; i < program->sites.count; i++)
        if (memcmp(&program->sites.items[i].site, site, sizeof *site) == 0) return program->sites.items[i].line;
    if (program->sites.count == MOST_SITES) return (HostLine){0};
    HostLine line = look_up(program, site);
    (void)LIST_PUSH(program->sites, (KnownSite){*site, line}); // if not, it is looked up again next time
    return line;
}
