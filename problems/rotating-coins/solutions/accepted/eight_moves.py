"""Up to turning, the faces are equal, opposite pairs, adjacent pairs, or three and one.

ABCD wins the first kind and AC the second; AB and A change the others into earlier kinds.
"""

MOVES = ("ABCD", "AC", "AB", "AC", "A", "AC", "AB", "AC")


def main() -> None:
    for _ in range(int(input())):
        for corners in MOVES:
            print(corners, flush=True)
            if int(input()) == 1:
                break


main()
