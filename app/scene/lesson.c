#include "app/scene/lesson.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "cuda/base/embedded.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"

enum { MAX_LESSONS = 32 };

#define FOLDER "assets/lessons/"
// As long as each other, so that one can overwrite the other.
#define LAUNCH_MARK "// gridlens:"
#define FIXED_LAUNCH_MARK "// if FIXED:"

typedef enum { PART_BOTH, PART_FIX, PART_MISTAKE } Part;

typedef struct {
    const char *text;
    int length;
    uint32_t number;
    Part part;
    bool directive; // one of those that part the mistake from the fix
} Line;

static Lesson lessons[MAX_LESSONS];
static size_t lessons_found;

// Start from (Line){.text = source}.
static bool next_line(Line *line)
{
    static const struct {
        const char *text;
        Part part;
    } directives[] = {
        {"#ifdef FIXED", PART_FIX}, {"#ifndef FIXED", PART_MISTAKE}, {"#else", PART_FIX}, {"#endif", PART_BOTH}};
    if (line->number++) line->text += line->length + (line->text[line->length] == '\n');
    line->length = (int)strcspn(line->text, "\n");
    line->directive = false;
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (starts_with(line->text, directives[i].text)) line->part = directives[i].part, line->directive = true;
    return *line->text;
}

// The opening comment has three paragraphs: the title, the mistake and the fix.
static void read_paragraphs(Lesson *lesson, const char *source)
{
    char *const paragraphs[] = {lesson->title, lesson->sentences[0], lesson->sentences[1]};
    size_t at = 0;
    for (Line line = {.text = source}; next_line(&line) && starts_with(line.text, "//") && at < COUNT_OF(paragraphs);) {
        if (line.length == 2)
            at++;
        else
            text_append(paragraphs[at], at ? sizeof lesson->sentences[0] : sizeof lesson->title, "%s%.*s",
                        *paragraphs[at] ? " " : "", line.length - 3, line.text + 3);
    }
}

static void read_changes(Lesson *lesson, const char *source, Part part)
{
    for (Line line = {.text = source}; next_line(&line) && lesson->change_count < LESSON_MAX_CHANGES;) {
        if (line.directive || line.part != part) continue;
        LessonChange *change = &lesson->changes[lesson->change_count++];
        *change = (LessonChange){.line = line.number, .in_fix = part == PART_FIX};
        change->is_launch = starts_with(line.text, change->in_fix ? FIXED_LAUNCH_MARK : LAUNCH_MARK);
        int skipped = (int)(change->is_launch ? strlen(LAUNCH_MARK " ") : strspn(line.text, " "));
        snprintf(change->text, sizeof change->text, "%.*s", line.length - skipped, line.text + skipped);
    }
}

static void read_lessons(void)
{
    for (const EmbeddedFile *file = embedded_files; file->name && lessons_found < MAX_LESSONS; file++) {
        if (!starts_with(file->name, FOLDER) || strcmp(strrchr(file->name, '.'), ".cu") != 0) continue;
        Lesson *lesson = &lessons[lessons_found++];
        const char *name = file->name + strlen(FOLDER);
        snprintf(lesson->name, sizeof lesson->name, "%.*s", (int)strcspn(name, "."), name);
        snprintf(lesson->path, sizeof lesson->path, "%s", file->name);
        read_paragraphs(lesson, file->data);
        read_changes(lesson, file->data, PART_MISTAKE);
        read_changes(lesson, file->data, PART_FIX);
    }
}

size_t lesson_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_lessons);
    return lessons_found;
}

const Lesson *lesson_at(size_t index)
{
    return index < lesson_count() ? &lessons[index] : NULL;
}

const Lesson *lesson_named(const char *name)
{
    for (size_t i = 0; i < lesson_count(); i++)
        if (strcmp(lessons[i].name, name) == 0) return &lessons[i];
    return NULL;
}

Blob *lesson_source(const Lesson *lesson, bool fixed, Error *error)
{
    const EmbeddedFile *file = embedded_file(lesson->path);
    Blob *source = blob_create(embedded_size(file) + 1, error);
    if (!source) return NULL;
    uint8_t *end = source->data;
    for (Line line = {.text = file->data}; next_line(&line); *end++ = '\n') {
        if (line.directive || line.part == (fixed ? PART_MISTAKE : PART_FIX)) continue;
        memcpy(end, line.text, (size_t)line.length);
        if (starts_with(line.text, FIXED_LAUNCH_MARK)) memcpy(end, LAUNCH_MARK, sizeof LAUNCH_MARK - 1);
        end += line.length;
    }
    source->size = (size_t)(end - source->data);
    return source;
}

Module *lesson_module(const Lesson *lesson, bool fixed, Error *error)
{
    char name[sizeof lesson->path + 16];
    snprintf(name, sizeof name, FOLDER "%s.%s.ptx", lesson->name, fixed ? "fix" : "mistake");
    const EmbeddedFile *file = embedded_file(name);
    Blob *source = lesson_source(lesson, fixed, error);
    Blob *ptx = source ? blob_copy_of(file->data, embedded_size(file), error) : NULL;
    Module *module = ptx ? module_parse(lesson->path, ptx, source, error) : NULL;
    blob_release(ptx);
    blob_release(source);
    return module;
}
