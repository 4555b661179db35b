extern "C" int count_of(const char *word);
int total(const int *values, int count);
