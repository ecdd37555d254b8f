// Up to turning, the faces are equal, opposite pairs, adjacent pairs, or three and one.
// ABCD wins the first kind and AC the second; AB and A change the others into earlier kinds.
#include <initializer_list>
#include <iostream>

int main() {
    int games;
    std::cin >> games;
    for (int game = 0; game < games; ++game) {
        for (const char* corners : {"ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC"}) {
            std::cout << corners << std::endl;
            int reply;
            std::cin >> reply;
            if (reply == 1) break;
        }
    }
}
