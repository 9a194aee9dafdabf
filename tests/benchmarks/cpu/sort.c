#include <stdint.h>
#include <stdlib.h>

#define COUNT 20000

static int64_t one_round(int64_t *numbers) {
    int64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        numbers[i] = seed = seed * 48271 % 2147483647;
    }
    for (size_t gap = COUNT / 2; gap > 0; gap /= 2) {
        for (size_t start = gap; start < COUNT; start++) {
            int64_t number = numbers[start];
            size_t at = start;
            for (; at >= gap && numbers[at - gap] > number; at -= gap) {
                numbers[at] = numbers[at - gap];
            }
            numbers[at] = number;
        }
    }
    int64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum = (sum * 31 + numbers[i]) % 1000000007;
    }
    return sum;
}

int main(int count, char **words) {
    static int64_t numbers[COUNT];
    if (count != 3) {
        return 2;
    }
    for (int rounds = atoi(words[1]); rounds > 0; rounds--) {
        if (one_round(numbers) != atoll(words[2])) {
            return 1;
        }
    }
    return 0;
}
