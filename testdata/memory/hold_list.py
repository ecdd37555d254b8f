"""Holds a list of as many MiB as its input says."""

mebibytes = int(input().split()[1])
kept = [1] * (mebibytes << 17)
print("done")
