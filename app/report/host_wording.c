#include "app/report/host_wording.h"

const Wording host_wordings[] = {
    {0},
};
