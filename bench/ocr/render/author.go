package main

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

//go:embed text
var texts embed.FS

// author makes the choices for one page.
type author struct {
	*rand.Rand
	heldOut bool
	chinese bool
}

func newAuthor(random *rand.Rand, heldOut bool) *author {
	return &author{Rand: random, heldOut: heldOut}
}

func pick[T any](a *author, choices ...T) T { return choices[a.IntN(len(choices))] }

// choose returns an entry of a text file, with its blanks filled in. Odd
// entries are held out.
func (a *author) choose(file, separator string) string {
	data, err := texts.ReadFile("text/" + file + ".txt")
	if err != nil {
		panic(err)
	}
	entries := strings.Split(strings.TrimSuffix(string(data), "\n"), separator)
	index := 2 * a.IntN(len(entries)/2)
	if a.heldOut {
		index++
	}
	return a.fill(entries[index])
}

func (a *author) label() string {
	if a.chinese {
		return a.choose("labels-chinese", "\n")
	}
	return a.choose("labels", "\n")
}

func (a *author) sentence() string {
	if a.chinese {
		return a.choose("chinese", "\n")
	}
	return a.choose("prose", "\n")
}

var (
	blank = regexp.MustCompile(`\{[a-z]+\}`)
	words = strings.Fields(`user cache token queue retry batch order item config index pool worker limit offset
		buffer session file path job log shard quota lock flush load parse sync max min total level id url io`)
)

func (a *author) fill(text string) string { return blank.ReplaceAllStringFunc(text, a.value) }

func (a *author) value(blank string) string {
	first, second := pick(a, words...), pick(a, words...)
	switch strings.Trim(blank, "{}") {
	case "snake":
		return first + "_" + second
	case "upper":
		return strings.ToUpper(first + "_" + second)
	case "camel":
		return first + strings.ToUpper(second[:1]) + second[1:]
	case "file":
		return first + pick(a, ".go", ".py", ".tsx", ".json", ".rs", ".yml", "_test.go", ".config.js")
	case "path":
		return pick(a, "/usr/lib/", "src/", "./", "/home/dev/") + second + "/" + a.value("file")
	case "host":
		return first + pick(a, ".example.com", "-01.internal", ".example.org")
	case "n":
		return fmt.Sprint(a.IntN(pick(a, 10, 100, 1000)))
	case "port":
		return fmt.Sprint(1000 + a.IntN(900)*pick(a, 1, 10))
	case "price":
		return fmt.Sprintf("%.2f", 200*a.Float64())
	case "version":
		return fmt.Sprintf("%d.%d.%d", a.IntN(5), a.IntN(20), a.IntN(10))
	case "ip":
		return fmt.Sprintf("10.%d.%d.%d", a.IntN(3), a.IntN(256), a.IntN(256))
	case "date":
		return fmt.Sprintf("2026-%02d-%02d", 1+a.IntN(12), 1+a.IntN(28))
	case "time":
		return fmt.Sprintf("%02d:%02d:%02d", a.IntN(24), a.IntN(60), a.IntN(60))
	case "hash":
		return fmt.Sprintf("%07x", a.IntN(1<<28))
	case "comment":
		if a.chinese {
			return a.sentence()
		}
		return "keep the " + first + " until the " + second + " is ready"
	}
	return blank
}
