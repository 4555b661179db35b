#include "app/report/patch.h"

#include <unistd.h>

#include "app/report/findings.h"
#include "app/report/terminal.h"
#include "cuda/mend/patch_lines.h"

void patch_print(FILE *stream, const Patch *patch, const char *own_file)
{
    const char *named = NULL;
    for (PatchLine line = {.rest = patch->diff}; patch_next_line(&line);) {
        if (line.file.start != named && (named || !patch_line_is_in(&line, own_file)))
            terminal_print(stream, STYLE_STRONG, "%*sin %.*s\n", FINDING_INDENT, "", SHOWN(line.file));
        named = line.file.start;
        g_autoptr(GString) text = g_string_new_len(line.text.start, (gssize)line.text.length);
        g_string_replace(g_string_prepend_c(text, line.sign), "\t", "    ", 0);
        Style style = line.sign == '+' ? STYLE_GOOD : line.sign == '-' ? STYLE_ERROR : STYLE_FAINT;
        terminal_print(stream, style, "%*s%s\n", *g_strchomp(text->str) ? FINDING_INDENT : 0, "", text->str);
    }
}

bool patch_follows_finding(const Diagnosis *diagnosis, uint32_t index)
{
    for (uint32_t later = index + 1; later < diagnosis->finding_count; later++)
        if (diagnosis->findings[later].patch.diff) return false;
    return diagnosis->findings[index].patch.diff;
}

static const Patch *diagnosis_patch(const Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->finding_count; i++)
        if (diagnosis->findings[i].patch.diff) return &diagnosis->findings[i].patch;
    return NULL;
}

void patch_print_alone(const Diagnosis *const *diagnoses, size_t count)
{
    g_autoptr(GPtrArray) printed = g_ptr_array_new();
    size_t unmended = 0;
    for (size_t i = 0; i < count; i++) {
        const Patch *patch = diagnosis_patch(diagnoses[i]);
        unmended += !patch && diagnosis_has_error(diagnoses[i]);
        if (!patch || g_ptr_array_find(printed, patch->diff, NULL)) continue;
        g_ptr_array_add(printed, (void *)patch->diff);
        if (isatty(STDOUT_FILENO))
            terminal_write(stdout, patch->diff, strlen(patch->diff));
        else
            fputs(patch->diff, stdout);
        if (patch->folder)
            terminal_print(stderr, STYLE_PLAIN,
                           "gridlens: run patch -p1 in %s, as it cannot leave the current folder\n", patch->folder);
    }
    if (unmended)
        terminal_print(stderr, STYLE_WARNING,
                       "gridlens: %s has an error that no edit fixed. Leave out --patch to read about it\n",
                       count == 1 ? "the kernel" : "a kernel");
    else if (!printed->len)
        terminal_print(stderr, STYLE_PLAIN, "gridlens: there is no error to mend\n");
}
