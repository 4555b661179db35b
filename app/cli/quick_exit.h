// The driver takes a while to close a GPU, and does so when the last process that has it open ends.
#pragma once

// As _exit(), but leaves that to a child that nobody waits for, which ends right after this process.
_Noreturn void exit_before_gpu_closes(int status);
