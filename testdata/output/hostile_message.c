// The assembler repeats these bytes as they are.
__asm__(".error \"before \\033[2J \\007 \\377 after\"");

int main(void) {}
