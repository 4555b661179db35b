#include "app/options/options.h"

#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "app/image/save.h"
#include "app/options/option_table.h"
#include "app/options/spelling.h"
#include "cuda/base/intern.h"
#include "cuda/base/span.h"
#include "cuda/checks/gpu_identity.h"

typedef struct {
    char **words;
    int count, next;
    Words operands;
    uint64_t seen; // a bit for each row of the option table
} WordReader;

static bool is_file(const char *word)
{
    return access(word, F_OK) == 0;
}

// The shell splits "32, 8" and "1920 x 1080" when they are not quoted.
static bool continues_value(const char *last, const char *next)
{
    if (!*last || (*next == '-' && !g_ascii_isdigit(next[1])) || is_file(next)) return false;
    bool after_times = strcasecmp(last, "x") == 0 || strcmp(last, "×") == 0;
    bool before_times = strcasecmp(next, "x") == 0 || strcmp(next, "×") == 0;
    return last[strlen(last) - 1] == ',' || *next == ',' || before_times || (after_times && g_ascii_isdigit(*next));
}

static const char *join_value(WordReader *reader, const char *first)
{
    g_autoptr(GString) value = g_string_new(first);
    for (const char *last = first;
         reader->next < reader->count && continues_value(last, reader->words[reader->next]);) {
        last = reader->words[reader->next++];
        g_string_append(value, last);
    }
    return intern_text(value->str);
}

// getopt_long sees one option at a time, and only that one: it would take an abbreviation, which a later option could
// make mean something else, and could not tell a file whose name starts with a dash.
static bool read_option(WordReader *reader, Options *options, Error *error)
{
    const Option *option = option_find(reader->words[reader->next], error);
    if (!option) return false;
    const struct option names[] = {{option->name, option->value ? required_argument : optional_argument, NULL, 1}, {0}};
    const char letters[] = {'+', ':', option->letter, option->value ? ':' : '\0', '\0'};
    int before = reader->next - 1;
    optind = 0;
    optarg = NULL;
    (option->letter ? getopt_long : getopt_long_only)(reader->count - before, reader->words + before, letters, names,
                                                      NULL);
    reader->next = before + optind;
    reader->seen |= 1ULL << (option - option_table);

    const char *value = optarg;
    if (value && value == reader->words[reader->next - 1] && strncmp(value, "--", 2) == 0) value = NULL;
    bool has_parts = value && option->value && (strchr(option->value, ',') || strstr(option->value, "WxH"));
    return option_apply(option, has_parts ? join_value(reader, value) : value, options, error);
}

static bool add_operand(WordReader *reader, Error *error)
{
    if (reader->operands.count == LIMIT_REPEATS)
        return FAIL(error, "there are more files than the limit of %d", LIMIT_REPEATS);
    reader->operands.items[reader->operands.count++] = reader->words[reader->next++];
    return true;
}

// The first operand, if it is a command's name. A bare word that is no file either is a slip.
static bool read_command(WordReader *reader, Command *command, Error *error)
{
    const char *word = reader->words[reader->next];
    for (*command = 0; *command < COMMAND_COUNT; ++*command)
        if (strcmp(word, command_table[*command].name) == 0) {
            reader->next++;
            return true;
        }
    *command = COMMAND_VIEW;
    if (strpbrk(word, "./") || is_file(word)) return true;
    const char *nearest = nearest_name(word, NAMES(command_table, COMMAND_TIMING_PROCESS));
    return FAIL(error, "there is no command or file named '%s'. Did you mean `gridlens %s`?", word,
                nearest ? nearest : "help");
}

static bool read_words(WordReader *reader, Options *options, Error *error)
{
    for (bool only_files = false; reader->next < reader->count;) {
        const char *word = reader->words[reader->next];
        bool read = true;
        if (!only_files && strcmp(word, "--") == 0) {
            reader->next++;
            only_files = true;
            if (options->command == COMMAND_RUN) break;
        } else if (!only_files && word[0] == '-' && !(strchr(word, '.') && is_file(word))) {
            read = read_option(reader, options, error);
        } else if (!only_files && options->command == COMMAND_COUNT) {
            read = read_command(reader, &options->command, error);
        } else {
            read = add_operand(reader, error);
        }
        if (!read) return false;
    }
    options->program_arguments = reader->words + reader->next;
    return true;
}

static bool options_suit_command(const WordReader *reader, Command command, Error *error)
{
    for (size_t i = 0; i < option_count; i++) {
        const Option *option = &option_table[i];
        if (!(reader->seen >> i & 1) || option->places >> command & 1) continue;
        error_set(error, "--%s does not apply to `gridlens %s`. It is for:", option->name, command_table[command].name);
        for (Command other = 0; other < COMMAND_TIMING_PROCESS; other++)
            if (option->places >> other & 1) error_append(error, " %s", command_table[other].name);
        return false;
    }
    return true;
}

static bool sort_files(const Words *files, Request *request, Error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *file = files->items[i];
        if ((starts_with(file, "–") || starts_with(file, "—")) && !is_file(file))
            return FAIL(error, "'%s' starts with a typeset dash: an option starts with two hyphens", file);
        if (*file && !file[strspn(file, "0123456789")] && !is_file(file))
            return FAIL(error, "'%s' belongs to no option: join an option's numbers with commas, as in --block 32,8",
                        file);
        if (!path_is_kernel(file) && g_file_test(file, G_FILE_TEST_IS_DIR)) {
            if (request->course_path)
                return FAIL(error, "'%s' and '%s' are both folders of lessons: give one", request->course_path, file);
            request->course_path = file;
            continue;
        }
        bool kernel = path_is_kernel(file);
        const char **path = kernel ? &request->kernel_path : &request->image_path;
        if (*path && kernel) return FAIL(error, "'%s' and '%s' are both kernel files: give one", *path, file);
        if (*path)
            return FAIL(error, "'%s' and '%s' would both be the image: give one. A kernel file ends in .cu or .ptx",
                        *path, file);
        *path = file;
    }
    if ((request->kernel_path != NULL) + (request->builtin != NULL) + (request->lesson != NULL) > 1)
        return FAIL(error, "give only one of a kernel file, --kernel (a built-in) and --lesson. To choose among a "
                           "file's kernels, use --entry");
    return request->lesson || !request->lesson_fixed || FAIL(error, "--fixed needs --lesson NAME");
}

static bool check_launch_command(const Words *files, Options *options, Error *error)
{
    Request *request = &options->request;
    if (!sort_files(files, request, error)) return false;
    bool own = request->kernel_path || request->lesson;
    if (request->course_path && !request->lesson && options->command != COMMAND_VIEW &&
        options->command != COMMAND_RENDER)
        return FAIL(error,
                    "'%s' is a folder. Give one file in it, or name one of its lessons with --lesson: "
                    "`gridlens list FOLDER` lists them",
                    request->course_path);
    if (own && (request->has_mapping || request->has_guard || request->has_stride || request->seconds > 0))
        return FAIL(error, "--mapping, --guard, --stride and --time are for the built-in kernels only");
    if (!own && (request->entry || request->arguments || request->named_arguments.count || request->constants.count ||
                 request->fit))
        return FAIL(error, "--entry, --args, --constant and --fit need a kernel file (.cu or .ptx) or a lesson");
    if (options->patch && (options->json || options->no_trials || !request->kernel_path))
        return FAIL(error, "--patch needs a kernel file, and goes with neither --json nor --no-trials");
    return options->command != COMMAND_RENDER || options->output_path || FAIL(error, "render needs -o FILE.png");
}

static bool take_operands(const Words *operands, Options *options, Error *error)
{
    size_t topic = COMMAND_HELP;
    switch (options->command) {
    case COMMAND_HELP:
        if (operands->count &&
            !parse_name(operands->items[0], "command", NAMES(command_table, COMMAND_TIMING_PROCESS), &topic, error))
            return false;
        options->topic = (Command)topic;
        return true;
    case COMMAND_LIST:
        options->request.course_path = operands->count ? operands->items[0] : NULL;
        return operands->count < 2 || FAIL(error, "`gridlens list` takes one folder of lessons at most");
    case COMMAND_VERSION:
        return !operands->count || FAIL(error, "`gridlens %s` takes no files", command_table[options->command].name);
    case COMMAND_RUN:
        options->programs = *operands;
        if (options->json && !options->check) return FAIL(error, "--json needs --check here");
        return operands->count || FAIL(error, "run needs a program: gridlens run PROGRAM.cu, ./PROGRAM or SCRIPT.py");
    default: return check_launch_command(operands, options, error);
    }
}

// Writing refuses the same files, but only after the slow work.
static bool check_outputs(const Options *options, Error *error)
{
    for (size_t i = 0; i < options->saves.count; i++)
        if (!output_may_replace(strchr(options->saves.items[i], '=') + 1, &output_kind_npy, error)) return false;
    if (options->save_owners_path && !output_may_replace(options->save_owners_path, &output_kind_npy, error))
        return false;
    return !options->output_path || output_may_replace(options->output_path, &output_kind_png, error);
}

bool options_parse(int count, char **words, Options *options, Error *error)
{
    *options = (Options){.command = COMMAND_COUNT};
    WordReader reader = {.words = words, .count = count, .next = 1};
    if (!read_words(&reader, options, error)) return false;
    bool has_command = options->command != COMMAND_COUNT;
    if (options->wants_help || options->wants_version) {
        options->topic = has_command ? options->command : COMMAND_HELP;
        options->command = options->wants_help ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    }
    if (!has_command) options->command = COMMAND_VIEW;
    if (options->backend != BACKEND_CPU) options->request.target.gpu_architecture = gpu_identity_architecture;
    return options_suit_command(&reader, options->command, error) && take_operands(&reader.operands, options, error) &&
           check_outputs(options, error);
}
