#include "cuda/analyse/analyse.h"

#include "cuda/analyse/index_names.h"
#include "cuda/analyse/kernel_premises.h"
#include "cuda/analyse/program_premises.h"
#include "cuda/analyse/reference.h"
#include "cuda/analyse/register_limit.h"
#include "cuda/analyse/unoptimised.h"
#include "cuda/base/progress.h"

bool analyse_trace(Record *record, Tracer *tracer, const TraceOptions *options, Error *error)
{
    g_auto(Activity) activity = {.verb = "tracing", .subject = record->launch.kernel->name};
    activity_begin(&activity);
    trace_release(&record->trace);
    record->traced = reference_settle(record, tracer, options->cancel, error) &&
                     tracer_run(tracer, &record->launch, options, &record->trace, error);
    if (record->traced && !record->of_program) unoptimised_screen(record, options->cancel);
    record->traced = record->traced && unoptimised_trace(record, options, error);
    return record->traced;
}

bool analyse_unoptimised(const Recording *recording, const DiagnosisOptions *options, Error *error)
{
    for (size_t i = 0; i < recording->records->len; i++) {
        Record *record = recording_record(recording, i);
        if (!record->viewable || !record->traced || record->launch.kernel->is_screened) continue;
        unoptimised_screen(record, options->cancel);
        if (!unoptimised_trace(record, &(TraceOptions){.cancel = options->cancel}, error) ||
            !unoptimised_report(record, options, error))
            return false;
    }
    return true;
}

bool analyse(Record *record, Tracer *tracer, const DiagnosisOptions *options, Error *error)
{
    const TraceOptions tracing = {.cancel = options->cancel, .no_owners = true};
    if (!record->traced && !analyse_trace(record, tracer, &tracing, error)) return false;
    if (record->diagnosed) return true;
    g_auto(Activity) activity = {.verb = "diagnosing", .subject = record->launch.kernel->name};
    activity_begin(&activity);
    if (!diagnose(&record->launch, &record->trace, options, &record->diagnosis, error) ||
        !unoptimised_report(record, options, error))
        return false;
    index_names_apply(record);
    if (record->of_program)
        program_premises_apply(record, &options->allowed);
    else
        kernel_premises_apply(record, &options->allowed);
    if (!record->of_program) register_limit_apply(record, options);
    for (uint32_t i = 0; i < record->diagnosis.finding_count; i++) {
        record->diagnosis.findings[i].kernel_language = record->launch.kernel->language;
        record->diagnosis.findings[i].host_language = host_line_language(record->made_at);
    }
    record->diagnosed = true;
    return true;
}
