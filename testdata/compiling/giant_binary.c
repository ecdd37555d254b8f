// One element that is not zero puts the whole array in the file.
volatile char table[300 << 20] = {1};

int main(void) { return table[1]; }
