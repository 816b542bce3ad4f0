package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/dsh-vision/dsh-vision/describe"
)

// RouteLines words outlooks for a terminal. Routes that fare alike share their lines.
func RouteLines(outlooks []describe.Outlook) (lines []string) {
	var texts []string
	routes := map[string][]string{}
	for _, outlook := range outlooks {
		text, name := outlookText(outlook), "route "+outlook.Route
		if outlook.Route == "" {
			name = "the commands and the tool"
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		routes[text] = append(routes[text], name)
	}
	for _, text := range texts {
		lines = append(lines, strings.Split(strings.Join(routes[text], ", ")+": "+text, "\n")...)
	}
	return lines
}

func outlookText(outlook describe.Outlook) string {
	lines := []string{string(outlook.State), outlook.Summary.Text, outlook.Reason.Text}
	for _, fault := range outlook.Faults {
		when := ""
		if !fault.At.IsZero() {
			when = ", " + humanize.Time(fault.At)
		}
		lines = append(lines, fmt.Sprintf("Last fault of %s%s: %s", fault.Describer, when, fault.Cause), "-> "+fault.Remedy.Text)
	}
	return strings.Join(lines, "\n  ")
}
