function round(numbers) {
  let seed = 1;
  for (let i = 0; i < numbers.length; i++) numbers[i] = seed = (seed * 48271) % 2147483647;
  for (let gap = numbers.length >> 1; gap > 0; gap >>= 1) {
    for (let start = gap; start < numbers.length; start++) {
      const number = numbers[start];
      let at = start;
      for (; at >= gap && numbers[at - gap] > number; at -= gap) numbers[at] = numbers[at - gap];
      numbers[at] = number;
    }
  }
  return numbers.reduce((sum, number) => (sum * 31 + number) % 1000000007, 0);
}

const [rounds, checksum] = (globalThis.dts?.args ?? process.argv.slice(2)).map(Number);
const numbers = new Int32Array(20000);
for (let done = 0; done < rounds; done++) {
  if (round(numbers) !== checksum) throw new Error("wrong checksum");
}
