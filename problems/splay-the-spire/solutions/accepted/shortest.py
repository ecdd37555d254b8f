"""Searches breadth first, merging the orders that reach the same state."""

Cards = tuple[str, ...]
# The hero's health, the enemy's health, the hero's strength, the enemy's base damage plus its strength.
State = tuple[int, int, int, int]


def play(state: State, card: str) -> State:
    """The state after the card, before the enemy strikes."""
    hero, enemy, strength, strike = state
    if card == "Lay into":
        enemy -= 4 * (1 + strength)
    elif card == "Power up":
        strength += 2
    elif card == "Whack":
        enemy -= 6 + strength
    elif card == "Haymaker":
        enemy -= 10 + strength
        hero -= 3
    elif card == "Surpass limits":
        strength *= 2
    elif card == "Dirty tactics":
        strike -= 2
    elif card == "Bandages":
        hero += 8
    elif strength > 2 * hero:
        enemy = 0
    return hero, enemy, strength, strike


def shortest_win(start: State, hand: Cards) -> Cards:
    """Empty if no order wins."""
    orders: dict[tuple[State, Cards], Cards] = {(start, hand): ()}
    while orders:
        longer: dict[tuple[State, Cards], Cards] = {}
        for (state, left), order in orders.items():
            for index, card in enumerate(left):
                hero, enemy, strength, strike = play(state, card)
                if enemy <= 0 < hero:
                    return (*order, card)
                hero -= max(0, strike)
                if hero > 0:
                    longer[(hero, enemy, strength, strike), left[:index] + left[index + 1 :]] = (*order, card)
        orders = longer
    return ()


def main() -> None:
    hero, enemy, damage = map(int, input().split())
    hand = tuple(input() for _ in range(int(input())))
    order = shortest_win((hero, enemy, 0, damage), hand)
    if order:
        print(len(order), *order, sep="\n")
    else:
        print("Engin vinningsleid!")


main()
