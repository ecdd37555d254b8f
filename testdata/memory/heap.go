// Allocates as many MiB as its input says, and holds them all or only the latest 32.
package main

import (
	"bytes"
	"fmt"
)

var kept [][]byte

func main() {
	var word string
	var mebibytes int
	fmt.Scan(&word, &mebibytes)
	pieces := mebibytes * 16
	if word == "hold" {
		kept = make([][]byte, pieces)
	} else {
		kept = make([][]byte, 512)
	}
	for i := 0; i < pieces; i++ {
		kept[i%len(kept)] = bytes.Repeat([]byte{1}, 1<<16)
	}
	fmt.Println("done")
}
