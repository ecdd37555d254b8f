"""Lowie wins when the total is odd, or when the number of piles is even and the smallest is odd."""


def main() -> None:
    count = int(input())
    piles = [int(size) for size in input().split()]
    lowie_wins = sum(piles) % 2 == 1 or (count % 2 == 0 and min(piles) % 2 == 1)
    print("lowie" if lowie_wins else "imitater")


main()
