// Lowie wins when the total is odd, or when the number of piles is even and the smallest is odd.
#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
    int count;
    std::cin >> count;
    std::vector<int> piles(count);
    for (int& pile : piles) std::cin >> pile;

    int total = std::accumulate(piles.begin(), piles.end(), 0);
    int smallest = *std::min_element(piles.begin(), piles.end());
    bool lowie_wins = total % 2 == 1 || (count % 2 == 0 && smallest % 2 == 1);
    std::cout << (lowie_wins ? "lowie" : "imitater") << '\n';
}
