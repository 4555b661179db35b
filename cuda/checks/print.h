// The text of a kernel's printf calls.
#pragma once

#include "cuda/checks/store.h"

// `made` counts all calls, of which `records` holds the first LIMIT_PRINTS. Strings are read from the store's windows.
Blob *prints_format(const Store *store, const Launch *launch, const PrintRecord *records, uint64_t made, Error *error);
