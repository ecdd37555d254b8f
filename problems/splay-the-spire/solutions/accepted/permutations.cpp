// Plays every permutation of the hand until the fight ends.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

// The number of cards after which this order has won, or 0 if it loses.
int turns_to_win(long long hero, long long enemy, long long strike, const std::vector<std::string>& order) {
    long long strength = 0;
    int turns = 0;
    for (const std::string& card : order) {
        ++turns;
        if (card == "Lay into") {
            enemy -= 4 * (1 + strength);
        } else if (card == "Power up") {
            strength += 2;
        } else if (card == "Whack") {
            enemy -= 6 + strength;
        } else if (card == "Haymaker") {
            enemy -= 10 + strength;
            hero -= 3;
        } else if (card == "Surpass limits") {
            strength *= 2;
        } else if (card == "Dirty tactics") {
            strike -= 2;
        } else if (card == "Bandages") {
            hero += 8;
        } else if (strength > 2 * hero) {
            return turns;
        }
        if (enemy <= 0) return hero > 0 ? turns : 0;
        hero -= std::max(0LL, strike);
        if (hero <= 0) return 0;
    }
    return 0;
}

int main() {
    long long hero, enemy, strike;
    int cards;
    std::cin >> hero >> enemy >> strike >> cards;
    std::vector<std::string> order(cards);
    for (std::string& card : order) std::getline(std::cin >> std::ws, card);

    std::sort(order.begin(), order.end());
    do {
        if (int turns = turns_to_win(hero, enemy, strike, order)) {
            std::cout << turns << '\n';
            for (int turn = 0; turn < turns; ++turn) std::cout << order[turn] << '\n';
            return 0;
        }
    } while (std::next_permutation(order.begin(), order.end()));
    std::cout << "Engin vinningsleid!\n";
}
