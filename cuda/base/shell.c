#include "cuda/base/shell.h"

#include <string.h>

void shell_append_word(GString *command, const char *word)
{
    if (command->len) g_string_append_c(command, ' ');
    if (*word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%")]) {
        g_string_append(command, word);
        return;
    }
    char *quoted = g_shell_quote(word);
    g_string_append(command, quoted);
    g_free(quoted);
}
