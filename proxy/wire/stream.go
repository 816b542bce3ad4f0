package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
)

// Event is one server-sent event.
type Event struct {
	Name string
	Data []byte
}

// Appender is shown the data of each event of a streamed reply. At the one that
// finishes the reply, it returns events to send first, or changed data, or both.
// A reply that is empty or cut off gets nothing, so that it still looks failed.
type Appender func(data []byte) (before []Event, changed []byte)

// AppendText returns a streamed reply with text added to its end.
func (p *Protocol) AppendText(stream io.Reader, text string) io.Reader {
	if p.appender == nil {
		return stream
	}
	return &appendingReader{source: bufio.NewReader(stream), appender: p.appender(text)}
}

type appendingReader struct {
	source   *bufio.Reader
	appender Appender
	ready    bytes.Buffer
	err      error
}

func (r *appendingReader) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.readEvent()
	}
	return r.ready.Read(p)
}

func (r *appendingReader) readEvent() {
	var event []byte
	for r.err == nil {
		var line []byte
		line, r.err = r.source.ReadBytes('\n')
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			before, changed := r.appender(bytes.TrimSpace(data))
			for _, added := range before {
				fmt.Fprintf(&r.ready, "event: %s\ndata: %s\n\n", added.Name, added.Data)
			}
			if changed != nil {
				line = fmt.Appendf(nil, "data: %s\n", changed)
			}
		}
		event = append(event, line...)
		if len(bytes.TrimSpace(line)) == 0 {
			break
		}
	}
	r.ready.Write(event)
}

func typedEvent(name string, fields object) Event {
	fields["type"] = name
	return Event{name, encode(fields)}
}

func isBlank(text string) bool {
	return strings.TrimSpace(text) == ""
}
