#include "app/report/wording_unset.h"

const Wording unset_wordings[] = {
    {0},
};
