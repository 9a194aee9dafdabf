// Summarizes a log whose lines are METHOD PATH STATUS MILLISECONDS.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("give the log's path as the only argument")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}

	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	requests, failures, longest, slowest := 0, 0, -1, ""
	for index, line := range lines {
		var method, path string
		var status, milliseconds int
		if _, err := fmt.Sscan(line, &method, &path, &status, &milliseconds); err != nil {
			fmt.Printf("::warning[code=1] line %d is not a request\n", index+1)
		} else {
			requests++
			if status >= 500 {
				failures++
			}
			if milliseconds > longest {
				longest, slowest = milliseconds, path
			}
		}
		if quarter := 4 * (index + 1) / len(lines); quarter > 4*index/len(lines) {
			fmt.Printf("::progress[count=%d] %d Reading\n", index+1, 25*quarter)
		}
	}

	fmt.Printf("::set Failures=%d\n", failures)
	fmt.Printf("::set Slowest=%s\n", slowest)
	fmt.Printf("::value %d\n", requests)
}
