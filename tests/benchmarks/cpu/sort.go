package main

import (
	"os"
	"strconv"
)

func round(numbers []int64) int64 {
	seed := int64(1)
	for i := range numbers {
		seed = seed * 48271 % 2147483647
		numbers[i] = seed
	}
	for gap := len(numbers) / 2; gap > 0; gap /= 2 {
		for start := gap; start < len(numbers); start++ {
			number, at := numbers[start], start
			for ; at >= gap && numbers[at-gap] > number; at -= gap {
				numbers[at] = numbers[at-gap]
			}
			numbers[at] = number
		}
	}
	sum := int64(0)
	for _, number := range numbers {
		sum = (sum*31 + number) % 1000000007
	}
	return sum
}

func main() {
	numbers := make([]int64, 20000)
	for rounds, _ := strconv.Atoi(os.Args[1]); rounds > 0; rounds-- {
		if strconv.FormatInt(round(numbers), 10) != os.Args[2] {
			os.Exit(1)
		}
	}
}
