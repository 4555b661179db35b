#include "app/report/wording_values.h"

const Wording values_wordings[] = {
    {0},
};
