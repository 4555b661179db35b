#include "cuda/diagnose/diagnosis.h"

#include <stdlib.h>

#include "cuda/diagnose/causes.h"
#include "cuda/diagnose/observed.h"
#include "cuda/diagnose/rules.h"

static int by_importance(const void *left, const void *right)
{
    const Verdict *a = left, *b = right;
    if (a->finding.severity != b->finding.severity) return (int)a->finding.severity - (int)b->finding.severity;
    return a->mistake != b->mistake ? a->mistake - b->mistake : a->place - b->place;
}

// Each mistake is explained once, by its first finding. The others give their own details.
static void list_findings(Verdicts *verdicts, uint32_t allowed, Diagnosis *diagnosis)
{
    for (Verdict *verdict = verdicts->items; verdict < verdicts->items + verdicts->count; verdict++)
        if (allowed >> verdict->finding.kind & 1) verdict->finding.severity = SEVERITY_NOTE;
    qsort(verdicts->items, verdicts->count, sizeof(Verdict), by_importance);
    for (const Verdict *verdict = verdicts->items; verdict < verdicts->items + verdicts->count; verdict++) {
        Finding *finding = &diagnosis->findings[diagnosis->finding_count++];
        *finding = verdict->finding;
        finding->symptom = verdict > verdicts->items && verdict[-1].mistake == verdict->mistake;
        if (finding->symptom) WRITE(finding->message, "%s", verdict->symptom->finding.message);
    }
}

static void explain_regrouping(Dim3 tile, Diagnosis *diagnosis)
{
    for (Finding *finding = diagnosis->findings; finding < diagnosis->findings + diagnosis->finding_count; finding++)
        if (!finding->symptom && finding->cause != CAUSE_UNKNOWN)
            APPEND(finding->message,
                   " Here a block counts as %ux%u threads: its x is threadIdx.x %% %u and its y is threadIdx.x / %u.",
                   tile.x, tile.y, tile.x, tile.x);
}

bool diagnose(const Launch *launch, const Trace *trace, const DiagnosisOptions *options, Diagnosis *diagnosis,
              Error *error)
{
    struct {
        Symptoms symptoms;
        Evidence evidence;
        Verdicts verdicts;
    } *work = calloc(1, sizeof *work);
    if (!work) return FAIL_NO_MEMORY(error);
    Evidence *evidence = &work->evidence;
    evidence->sample = (Sample){.launch = launch, .trace = trace, .cancel = options->cancel, .error = error};
    symptoms_list(launch, trace, &work->symptoms);
    sample_collect(&evidence->sample, &work->symptoms);
    evidence_fit(evidence);
    for (uint32_t i = 0; i < work->symptoms.count; i++) plain_facts(evidence, &work->symptoms.items[i]);
    *diagnosis = (Diagnosis){.placement = evidence_placement(evidence)};
    observed_indexes(evidence, diagnosis);

    bool regrouped = evidence_regroup(evidence);
    coalescing_check(evidence, &work->symptoms);
    causes_judge(evidence, &work->symptoms, &work->verdicts);
    list_findings(&work->verdicts, options->allowed, diagnosis);
    if (regrouped) explain_regrouping(evidence->regrouped.block, diagnosis);
    bool done = !evidence->sample.failed;
    evidence_release(evidence);
    free(work);
    return done;
}

bool diagnosis_has_error(const Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->finding_count; i++)
        if (diagnosis->findings[i].severity == SEVERITY_ERROR) return true;
    return false;
}
