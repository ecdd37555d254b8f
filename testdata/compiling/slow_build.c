// Includes itself 2^15 times, so that a test can catch the compiler at work.
#ifndef __FILE_NAME__
#define __FILE_NAME__ __FILE__
#endif

#if __INCLUDE_LEVEL__ < 14
#include __FILE_NAME__
#include __FILE_NAME__
#endif

#if __INCLUDE_LEVEL__ == 0
#include <stdio.h>

int main(void) { puts("hello"); }
#endif
