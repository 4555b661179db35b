// Each command returns its exit status, and with EXIT_REFUSED leaves the cause in `error` for main() to print.
#pragma once

#include "app/options/options.h"

int command_check(const Options *options, Error *error);
int command_sweep(const Options *options, Error *error);
int command_list(const Options *options, Error *error);
int command_help(const Options *options, Error *error);
int command_version(const Options *options, Error *error);
int command_timing_process(const Options *options, Error *error);
int command_run(const Options *options, Error *error);

// For the verdict INCOMPLETE where every launch ran: sets the error, and gives the exit status.
int exit_undecided(Error *error);
