// Command point scores locate, measure and diff on web pages, with the DOM as truth.
//
//	go run ./bench/point capture FOLDER PAGE.html...
//	go run ./bench/point [-misses] [-only diff] score FOLDER BINARY
//
// capture renders each page at densities 1 and 2, light and dark.
package main

import (
	"flag"
	"log"
)

func main() {
	misses := flag.Bool("misses", false, "list what was missed")
	only := flag.String("only", "", "score only this task")
	flag.Parse()
	var err error
	switch args := flag.Args(); {
	case len(args) > 2 && args[0] == "capture":
		err = capture(args[1], args[2:])
	case len(args) == 3 && args[0] == "score":
		err = score(args[1], args[2], *only, *misses)
	default:
		log.Fatal("give capture FOLDER PAGE..., or score FOLDER BINARY")
	}
	if err != nil {
		log.Fatal(err)
	}
}
