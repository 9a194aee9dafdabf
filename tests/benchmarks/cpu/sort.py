import sys


def one_round(numbers: list[int]) -> int:
    seed = 1
    for i in range(len(numbers)):
        numbers[i] = seed = seed * 48271 % 2147483647
    gap = len(numbers) // 2
    while gap > 0:
        for start in range(gap, len(numbers)):
            number, at = numbers[start], start
            while at >= gap and numbers[at - gap] > number:
                numbers[at] = numbers[at - gap]
                at -= gap
            numbers[at] = number
        gap //= 2
    total = 0
    for number in numbers:
        total = (total * 31 + number) % 1000000007
    return total


for _ in range(int(sys.argv[1])):
    if one_round([0] * 20000) != int(sys.argv[2]):
        sys.exit("wrong checksum")
