#include "app/report/progress_line.h"

#include <unistd.h>

#include "app/report/terminal.h"
#include "cuda/base/clock.h"
#include "cuda/base/progress.h"

enum { BAR_WIDTH = 20 };
static const double STEADY_SECONDS = 0.2; // the bar of a shorter step would only flicker

static void describe(GString *line, const Activity *activity)
{
    if (activity->outer) describe(line, activity->outer);
    if (!activity->verb) return;
    g_string_append_printf(line, "%s%s", line->len ? ": " : "", activity->verb);
    if (activity->subject) g_string_append_printf(line, " %.40s", activity->subject);
    if (activity->done)
        g_string_append_printf(line, " %zu of %zu", MIN(*activity->done + 1, activity->total), activity->total);
}

// The innermost that can have a bar, or NULL.
static const Activity *measured(const Activity *activity)
{
    while (activity && !(activity->done && activity->total && clock_seconds() - activity->began > STEADY_SECONDS))
        activity = activity->outer;
    return activity;
}

static void append_bar(GString *line, const Activity *activity)
{
    size_t filled = MIN(*activity->done, activity->total) * BAR_WIDTH / activity->total;
    g_string_append(line, " [");
    for (size_t i = 0; i < BAR_WIDTH; i++) g_string_append_c(line, i < filled ? '#' : '.');
    g_string_append_c(line, ']');
}

static void append_time_left(GString *line, const Activity *activity)
{
    size_t done = MIN(*activity->done, activity->total);
    double left = done ? (clock_seconds() - activity->began) * (double)(activity->total - done) / (double)done : 0;
    if (left > 100 * 60)
        g_string_append_printf(line, ", about %.0f hours left", left / 3600);
    else if (left > 100)
        g_string_append_printf(line, ", about %.0f minutes left", left / 60);
    else if (left > 10)
        g_string_append_printf(line, ", about %.0f s left", left);
}

// The cursor stays where it was and the line does not wrap, so half a line that a program has printed is left whole.
static void draw(const Activity *innermost, double seconds)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) return;
    g_autoptr(GString) line = g_string_new(NULL);
    if (innermost) {
        describe(line, innermost);
        line->str[0] = g_ascii_toupper(line->str[0]);
        const Activity *with_bar = measured(innermost);
        if (with_bar) append_bar(line, with_bar);
        g_string_append_printf(line, " %.0f s", seconds);
        if (with_bar) append_time_left(line, with_bar);
    }
    // One write, so that an interrupt cannot leave wrapping off.
    g_autofree char *shown = terminal_escaped(line->str);
    g_autofree char *whole = g_strconcat("\0337\033[?7l", shown, "\033[K\033[?7h\0338", NULL);
    fputs(whole, stderr);
}

void progress_line_start(void)
{
    if (terminal_takes_escapes(stderr)) progress_listen(draw);
}

void progress_line_stop(void)
{
    progress_listen(NULL);
}
