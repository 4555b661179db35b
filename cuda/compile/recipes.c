#include "cuda/compile/recipes.h"

#include "cuda/base/span.h"
#include "cuda/base/text.h"

#define STEP_MARK "#$ "

enum { MOST_RECIPES = 64 };

static GMutex lock;
static GHashTable *recipes; // by command and environment: NULL after the first use, and "" where there can be none

// A script in nvcc's place may do more than it says.
static bool is_binary(const char *path)
{
    char start[4] = "";
    FILE *file = fopen(path, "re");
    bool binary = file && fread(start, 1, sizeof start, file) == sizeof start && memcmp(start, "\177ELF", 4) == 0;
    if (file) fclose(file);
    return binary;
}

// Commands are listed as nvcc gives them to the shell, but the values of variables are not quoted.
static void append_step(GString *script, const char *step)
{
    int name = (int)strspn(step, IDENTIFIER_LETTERS);
    g_autofree char *value = step[name] == '=' ? g_shell_quote(step + name + 1) : NULL;
    if (value)
        g_string_append_printf(script, "export %.*s=%s\n", name, step, value);
    else
        g_string_append_printf(script, "%s\n", step);
}

// A dry run reads no source, so nothing in its listing comes from one.
static char *write_recipe(Scratch *scratch, const char *const *command, const atomic_bool *cancel)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add(builder, "--dryrun");
    g_auto(GStrv) dry = g_strv_builder_end(builder);
    g_auto(Error) ignored = {0};
    g_autofree char *path = g_build_filename(scratch->folder, "steps", NULL), *listing = NULL;
    int status;
    if (!is_binary(command[0])) return g_strdup("");
    if (!scratch_run(scratch, (const char *const *)dry, "steps", cancel, &status, &ignored)) return NULL;
    if (status || !g_file_get_contents(path, &listing, NULL, NULL)) return g_strdup("");
    GString *script = g_string_new("set -e\n");
    for (char *rest = listing, *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, STEP_MARK)) append_step(script, line + strlen(STEP_MARK));
    g_string_replace(script, scratch->folder, "${TMPDIR}", 0);
    return g_string_free(script, FALSE);
}

static void keep(const char *key, const char *recipe)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!recipes) recipes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (g_hash_table_size(recipes) == MOST_RECIPES) g_hash_table_remove_all(recipes);
    g_hash_table_insert(recipes, g_strdup(key), g_strdup(recipe));
}

static bool look_up(const char *key, char **recipe)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    void *kept = NULL;
    bool is_known = recipes && g_hash_table_lookup_extended(recipes, key, NULL, &kept);
    *recipe = g_strdup(kept);
    return is_known;
}

char *recipe_for(Scratch *scratch, const char *const *command, const atomic_bool *cancel)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *words = g_strjoinv(" ", (char **)command), *variables = g_strjoinv("\n", environment);
    g_autofree char *key = g_strconcat(words, "\n", variables, NULL), *recipe = NULL;
    bool is_known = look_up(key, &recipe);
    if (!recipe) {
        if (is_known) recipe = write_recipe(scratch, command, cancel);
        keep(key, recipe);
    }
    return recipe && *recipe ? g_steal_pointer(&recipe) : NULL;
}
