#include "app/report/wording_order.h"

const Wording order_wordings[] = {
    {0},
};
