package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Level says how much a check's finding matters.
type Level string

// The levels. Only a Fault fails the report.
const (
	OK      Level = "ok"
	Note    Level = "note"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Topic is the part of the path that a check is about.
type Topic string

// The topics.
const (
	Server     Topic = "server"
	Settings   Topic = "settings"
	DSH        Topic = "dsh"
	Agents     Topic = "agents"
	Keys       Topic = "keys"
	Describers Topic = "describers"
	OCR        Topic = "ocr"
	Store      Topic = "store"
)

var headings = []struct {
	topic Topic
	text  string
}{
	{Server, "Server"}, {Settings, "Settings"}, {DSH, "DSH"}, {Agents, "Other agents"}, {Keys, "Keys"},
	{Describers, "Describers, in order"}, {OCR, "OCR"}, {Store, "Store"},
}

// Check is one finding. It never holds a key, a header's value or a password.
type Check struct {
	Topic Topic `json:"topic"`
	Level Level `json:"level"`
	// Subject names the describer, key or provider that it is about, if any.
	Subject string `json:"subject,omitempty"`
	// Address is where a describer sends images.
	Address string `json:"address,omitempty"`
	Text    string `json:"text"`
	Remedy  string `json:"remedy,omitempty"`
	// These are Text and Remedy with their codes.
	TextMessage   message.Message `json:"textMessage"`
	RemedyMessage message.Message `json:"remedyMessage,omitzero"`
}

func (t Topic) found(level Level, code, format string, args ...any) Check {
	return Check{Topic: t, Level: level}.withText(message.New(code, format, args...))
}

// failed is the check that says what an error says.
func (t Topic) failed(level Level, err error) Check {
	return Check{Topic: t, Level: level}.withText(message.Of(err))
}

func (c Check) about(subject string) Check {
	c.Subject = subject
	return c
}

func (c Check) remedy(code, format string, args ...any) Check {
	return c.withRemedy(message.New(code, format, args...))
}

func (c Check) withText(text message.Message) Check {
	c.Text, c.TextMessage = text.Text, text
	return c
}

func (c Check) withRemedy(remedy message.Message) Check {
	c.Remedy, c.RemedyMessage = remedy.Text, remedy
	return c
}

// Origin is the place that a setting comes from.
type Origin struct {
	Setting string `json:"setting"`
	From    string `json:"from"`
}

// Report is what the checks found.
type Report struct {
	Checks []Check `json:"checks"`
	// Routes is empty if the settings do not load.
	Routes []describe.Outlook `json:"routes"`
	// Origins lists the settings that are not at their defaults.
	Origins []Origin `json:"origins"`
}

// Faults counts the checks that failed.
func (r Report) Faults() (count int) {
	for _, check := range r.Checks {
		if check.Level == Fault {
			count++
		}
	}
	return count
}

// Print writes the report for a terminal.
func (r Report) Print(out io.Writer) error {
	var text strings.Builder
	for _, heading := range headings {
		checks := slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return c.Topic != heading.topic })
		if len(checks) > 0 {
			fmt.Fprintf(&text, "\n%s\n", heading.text)
		}
		for _, check := range checks {
			check.print(&text)
		}
	}
	if len(r.Routes) > 0 {
		text.WriteString("\nWhere the next image goes\n")
	}
	for _, line := range RouteLines(r.Routes) {
		fmt.Fprintf(&text, "  %s\n", line)
	}
	if len(r.Origins) > 0 {
		text.WriteString("\nWhere settings come from (the rest are defaults)\n")
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, origin := range r.Origins {
		fmt.Fprintf(table, "  %s\t%s\n", origin.Setting, origin.From)
	}
	table.Flush()
	_, err := io.WriteString(out, strings.TrimPrefix(text.String(), "\n"))
	return err
}

func (c Check) print(out io.Writer) {
	const indent = "\n           "
	label, line := string(c.Level), c.Text
	if c.Level == Fault {
		label = "FAULT"
	}
	switch {
	case c.Address != "":
		line = c.Subject + " at " + c.Address + "\n" + line
	case c.Subject != "":
		line = c.Subject + ": " + line
	}
	if c.Remedy != "" {
		line += "\n-> " + c.Remedy
	}
	fmt.Fprintf(out, "  %-9s%s\n", label, strings.ReplaceAll(line, "\n", indent))
}
