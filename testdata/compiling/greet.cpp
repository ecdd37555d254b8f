#include <cstdio>

// Not valid C, so that the extension must be read as C++.
int main() { std::puts("hello"); }
