#include "cuda/capture/executable.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/base/embedded.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/compile/compile.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/workspace.h"

enum { MOST_WORDS = 256, WORD_CAPACITY = 320 };

typedef struct {
    char texts[MOST_WORDS][WORD_CAPACITY];
    const char *words[MOST_WORDS + 1];
    size_t count;
} LinkCommand;

static bool add_word(LinkCommand *command, const char *start, const char *rest, Error *error)
{
    if (command->count == MOST_WORDS || strlen(start) + strlen(rest) >= WORD_CAPACITY)
        return FAIL(error, "cannot link %s%s: the name is too long, or there are over %d files and libraries", start,
                    rest, MOST_WORDS);
    snprintf(command->texts[command->count], WORD_CAPACITY, "%s%s", start, rest);
    command->words[command->count] = command->texts[command->count];
    command->count++;
    return true;
}

static const char *language_of(const char *path)
{
    static const struct {
        const char *pattern, *language;
    } languages[] = {{"*.[cC][uU]", "cu"}, {"*.c", "c"}, {"*.cpp", "cpp"}, {"*.cc", "cpp"}, {"*.cxx", "cpp"}};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (fnmatch(languages[i].pattern, path, 0) == 0) return languages[i].language;
    return NULL;
}

SourceFile *executable_add_file(Executable *program, const char *path, Error *error)
{
    SourceFile file = {strdup(path), absolute_path(path), .source = blob_read_file(path, LIMIT_SOURCE_BYTES, error)};
    if (file.source && file.path && file.full_path && LIST_PUSH(program->files, file))
        return &program->files.items[program->files.count - 1];
    if (file.source) (void)FAIL_NO_MEMORY(error);
    free(file.path);
    free(file.full_path);
    blob_release(file.source);
    return NULL;
}

// Host code is left unoptimised, as nvcc leaves it, so that it behaves as usual and its lines can be told.
static bool compile_file(Executable *program, Workspace *workspace, const char *path, LinkCommand *link, Error *error)
{
    const char *language = language_of(path);
    if (!language)
        return FAIL(error, "`run` builds .cu, .cpp and .c files, not %s. A program's own arguments go after --", path);
    char stem[32], name[64];
    snprintf(stem, sizeof stem, "gridlens-%zu", program->files.count);
    SourceFile *file = executable_add_file(program, path, error);
    const char *source = file ? workspace_add_source(workspace, path, file->source, language, error) : NULL;
    if (!source || !compile_for_oldest_gpu(workspace, source, (const char *[]){"-c", "-g", "--keep", NULL}, error))
        return false;
    snprintf(name, sizeof name, "%s.ptx", stem);
    if (strcmp(language, "cu") == 0 && !(file->ptx = workspace_read(workspace, name, error))) return false;
    return add_word(link, stem, ".o", error);
}

// In a workspace of its own, where the user's -D and -I cannot reach it.
static bool compile_stand_in(Workspace *workspace, LinkCommand *link, Error *error)
{
    static const char folder[] = "runtime/";
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        if (starts_with(file->name, folder) &&
            !workspace_write(workspace, file->name + strlen(folder), file->data, embedded_size(file), error))
            return false;
    const char *words[] = {"-c", "-Wno-deprecated-gpu-targets", "channel.c", "device.c", "entries.c", NULL};
    const char *home = workspace_folder(workspace);
    return workspace_nvcc(workspace, NULL, words, error) && add_word(link, home, "/channel.o", error) &&
           add_word(link, home, "/device.o", error) && add_word(link, home, "/entries.o", error);
}

#define USE_KERNEL_ALONE "Use the kernel alone instead: `gridlens check FILE.cu`, with its launch given as options"

static bool add_library(LinkCommand *link, const char *name, Error *error)
{
    static const char *const need_a_device[] = {"cublas*", "cufft*",    "curand*", "cusparse*", "cusolver*",
                                                "cudnn*",  "cutensor*", "npp*",    "nvjpeg*",   "nvrtc*"};
    for (size_t i = 0; i < COUNT_OF(need_a_device); i++)
        if (fnmatch(need_a_device[i], name, 0) == 0)
            return FAIL(
                error, "`run` cannot follow a program into -l%s, which drives the GPU itself. " USE_KERNEL_ALONE, name);
    // The stand-in takes the place of these, and a call that it lacks is refused by name.
    if (strcmp(name, "cuda") == 0 || fnmatch("cudart*", name, 0) == 0) return true;
    return add_word(link, "-l", name, error);
}

static bool is_cuda_name(const char *name)
{
    static const char *const patterns[] = {"cuda[A-Z]*",  "__cuda*",      "cu[A-Z]*",       "cublas[A-Z]*",
                                           "cufft[A-Z]*", "curand[A-Z]*", "cusparse[A-Z]*", "cusolver[A-Z]*",
                                           "cudnn[A-Z]*", "npp[a-z]*_*",  "nvrtc[A-Z]*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0) return true;
    return false;
}

// The linker's words depend on the locale, but it always ends its line with the missing name in some kind of quotes.
static void last_name_in(const char *line, const char *end, char *name, size_t capacity)
{
    while (end > line && !isalnum((uint8_t)end[-1]) && end[-1] != ':') end--;
    const char *start = end;
    while (start > line && (isalnum((uint8_t)start[-1]) || start[-1] == '_')) start--;
    snprintf(name, capacity, "%.*s", (int)(end - start), start);
}

static void explain_link_failure(Error *error)
{
    char missing[1024] = "", name[128], listed[sizeof name + 2];
    bool lacks_main = false;
    for (const char *line = error->text, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        last_name_in(line, end, name, sizeof name);
        snprintf(listed, sizeof listed, " %s,", name);
        if (is_cuda_name(name) && !strstr(missing, listed)) text_append(missing, sizeof missing, "%s", listed);
        lacks_main = lacks_main || strcmp(name, "main") == 0;
    }
    if (lacks_main)
        error_set(error, "`run` needs a whole program, and this has no main(). " USE_KERNEL_ALONE);
    else if (*missing)
        error_set(error, "this program calls%s which `run` does not provide. " USE_KERNEL_ALONE, missing);
    else
        error_set(error,
                  "%s\nThe program does not link. Name all of its source files, and its libraries with -L and -l",
                  error->text);
}

static bool link_program(Executable *program, Workspace *workspace, LinkCommand *link, const CaptureOptions *options,
                         Error *error)
{
    for (size_t i = 0; i < options->library_folder_count; i++)
        if (!workspace_add_library_folder(workspace, options->library_folders[i], error)) return false;
    for (size_t i = 0; i < options->library_count; i++)
        if (!add_library(link, options->libraries[i], error)) return false;
    const char *fixed[] = {
        "--cudart=none", "--cudadevrt=none",     "--no-device-link", "-Wno-deprecated-gpu-targets", "-lpthread",
        "-ldl",          "--output-file=program"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (!add_word(link, fixed[i], "", error)) return false;
    if (!workspace_nvcc(workspace, NULL, link->words, error)) {
        explain_link_failure(error);
        return false;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/program", workspace_folder(workspace));
    program->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return program->descriptor >= 0 || FAIL(error, "cannot open %s: %s", path, strerror(errno));
}

static bool build(Executable *program, const CaptureOptions *options, LinkCommand *link, Error *error)
{
    Workspace *workspace = workspace_create(&options->compile, error), *own = NULL;
    bool built = workspace != NULL;
    for (size_t i = 0; built && i < options->path_count; i++)
        built = compile_file(program, workspace, options->paths[i], link, error);
    built = built && (own = workspace_create(&(CompileOptions){.cancel = options->compile.cancel}, error)) &&
            compile_stand_in(own, link, error) && link_program(program, workspace, link, options, error);
    workspace_destroy(own);
    workspace_destroy(workspace);
    return built;
}

Executable *executable_build(const CaptureOptions *options, Error *error)
{
    Executable *program = calloc(1, sizeof *program);
    LinkCommand *link = calloc(1, sizeof *link);
    if (program) program->descriptor = -1;
    bool built = program && link ? build(program, options, link, error) : FAIL_NO_MEMORY(error);
    free(link);
    if (built) return program;
    executable_free(program);
    return NULL;
}

void executable_free(Executable *program)
{
    if (!program) return;
    if (program->descriptor >= 0) close(program->descriptor);
    for (size_t i = 0; i < program->files.count; i++) {
        free(program->files.items[i].path);
        free(program->files.items[i].full_path);
        blob_release(program->files.items[i].source);
        blob_release(program->files.items[i].ptx);
        module_free(program->files.items[i].module);
    }
    free(program->files.items);
    free(program->sites.items);
    free(program);
}
