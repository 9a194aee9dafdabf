fn round(numbers: &mut [i64]) -> i64 {
    let mut seed = 1;
    for number in numbers.iter_mut() {
        seed = seed * 48271 % 2147483647;
        *number = seed;
    }
    let mut gap = numbers.len() / 2;
    while gap > 0 {
        for start in gap..numbers.len() {
            let (number, mut at) = (numbers[start], start);
            while at >= gap && numbers[at - gap] > number {
                numbers[at] = numbers[at - gap];
                at -= gap;
            }
            numbers[at] = number;
        }
        gap /= 2;
    }
    numbers.iter().fold(0, |sum, number| (sum * 31 + number) % 1000000007)
}

fn main() {
    let args: Vec<i64> = std::env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let mut numbers = vec![0; 20000];
    for _ in 0..args[0] {
        assert_eq!(round(&mut numbers), args[1]);
    }
}
