// Includes itself 2^40 times.
#ifndef __FILE_NAME__
#define __FILE_NAME__ __FILE__
#endif

#if __INCLUDE_LEVEL__ < 40
#include __FILE_NAME__
#include __FILE_NAME__
#endif

#if __INCLUDE_LEVEL__ == 0
int main(void) {}
#endif
