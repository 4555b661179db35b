#include "app/report/verdict.h"

#include <string.h>

#include "app/report/terminal.h"
#include "cuda/base/text.h"

bool launches_have_like_findings(const Record *a, const Record *b)
{
    if (a->launch.kernel != b->launch.kernel || a->diagnosis.finding_count != b->diagnosis.finding_count) return false;
    for (uint32_t i = 0; i < a->diagnosis.finding_count; i++) {
        const Finding *x = &a->diagnosis.findings[i], *y = &b->diagnosis.findings[i];
        if (x->kind != y->kind || x->cause != y->cause || x->severity != y->severity ||
            x->source.line != y->source.line || strcmp(x->buffer, y->buffer) != 0)
            return false;
    }
    return true;
}

uint64_t verdict_launches_alike(const Recording *recording, size_t index)
{
    uint64_t count = 0;
    for (size_t i = 0; i < recording->records->len; i++) {
        if (!launches_have_like_findings(recording_record(recording, i), recording_record(recording, index))) continue;
        if (i < index) return 0;
        count += 1 + recording_record(recording, i)->repeats;
    }
    return count;
}

static void count_findings(Verdict *verdict, const Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->finding_count; i++) {
        verdict->counts[diagnosis->findings[i].severity]++;
        verdict->undecided |=
            diagnosis->findings[i].kind == KIND_UNDECIDED && diagnosis->findings[i].severity != SEVERITY_NOTE;
    }
    verdict->incomplete |= verdict->undecided;
}

Verdict verdict_of_launch(const Record *record)
{
    Verdict verdict = {0};
    count_findings(&verdict, &record->diagnosis);
    return verdict;
}

Verdict verdict_of(const Recording *recording)
{
    Verdict verdict = {.incomplete = !recording_is_complete(recording) || recording_ends_in_failure(recording)};
    for (size_t i = 0; i < recording->host_findings->len; i++)
        verdict.counts[recording_host_finding(recording, i)->finding.severity]++;
    for (size_t i = 0; i < recording->records->len; i++) {
        const Diagnosis *diagnosis = &recording_record(recording, i)->diagnosis;
        if (diagnosis->finding_count && verdict_launches_alike(recording, i)) count_findings(&verdict, diagnosis);
    }
    return verdict;
}

void verdict_print(FILE *stream, Verdict verdict)
{
    g_autoptr(GString) text = g_string_new(verdict_fails(verdict) ? "FAILED: "
                                           : verdict.incomplete   ? "INCOMPLETE: no errors"
                                                                  : "OK: no errors");
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        uint64_t count = verdict.counts[severity];
        if (count)
            g_string_append_printf(text, "%s%s %s%s", severity ? ", " : "", grouped(count).text,
                                   severity_names[severity], plural(count));
    }
    terminal_print(stream,
                   verdict_fails(verdict) ? STYLE_ERROR
                   : verdict.incomplete   ? STYLE_WARNING
                                          : STYLE_GOOD,
                   "%s", text->str);
}
