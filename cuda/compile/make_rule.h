// The make rule in which a compiler lists the files that it read (-MMD).
#pragma once

// Every name in the rule, its target's too, without make's quoting. Free it with g_strfreev().
char **make_rule_names(const char *rule);
