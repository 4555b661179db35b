#include "tests/support/keys.h"

#include <stdio.h>
#include <string.h>

#include "app/view/input/keys.h"

KeyName random_key(uint64_t *seed)
{
    const char *keys = key_bindings[random_between(seed, 0, (uint32_t)key_binding_count - 1)].keys;
    const char *key = keys + random_between(seed, 0, (uint32_t)strlen(keys) - 1);
    while (key > keys && key[-1] != ' ') key--;
    KeyName name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(key, " "), key);
    return name;
}
