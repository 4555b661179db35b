// The lessons in assets/lessons, embedded with their PTX. docs/mistakes.md describes the form of a lesson's file.
#pragma once

#include "cuda/ptx/module.h"

// A line that only the mistake or only the fix has: code, or the options of a `// gridlens:` line.
typedef struct {
    uint32_t line;
    bool in_fix, is_launch;
    const char *text; // without its indentation or comment marks
} LessonChange;

typedef struct Lesson {
    const char *name;            // "edge-guard"
    const char *path;            // "assets/lessons/edge-guard.cu"
    const char *title;           // one line, for `gridlens list`
    const char *sentences[2];    // [fixed]: a paragraph on what the mistake does, and one on the fix
    const LessonChange *changes; // the mistake's lines, then the fix's
    uint32_t change_count;
} Lesson;

// In teaching order. Lessons live as long as the program, and any thread may ask.
size_t lesson_count(void);
const Lesson *lesson_at(size_t index);
const Lesson *lesson_named(const char *name); // NULL when there is none

// The mistake or the fix as a user's file would hold it, with its own `// gridlens:` lines. The other's lines are
// blank, so that line numbers are those of the lesson's file.
Blob *lesson_source(const Lesson *lesson, bool fixed, Error *error);
Module *lesson_module(const Lesson *lesson, bool fixed, Error *error); // needs no nvcc
