#include "parts.h"

int total(const int *values, int count)
{
    return count ? *values + total(values + 1, count - 1) : 0;
}
