#include <math.h>
#include <stdlib.h>

int count_of(const char *word)
{
    return (int)lround(strtod(word, NULL));
}
