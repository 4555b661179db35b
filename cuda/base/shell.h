// Command lines for a person to paste into a shell.
#pragma once

#include <glib.h>

// Appends a space, unless `command` is empty, and then `word`, quoted if a shell would change it.
void shell_append_word(GString *command, const char *word);
