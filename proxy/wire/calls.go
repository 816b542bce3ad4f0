package wire

import "regexp"

var (
	// A file reader gives the text of any file but a picture.
	fileReader   = regexp.MustCompile(`(?i)read|\bcat\b|view|open|file|editor`)
	pathArgument = regexp.MustCompile(`(?i)(path|file)\w*\\?" *:`)
	pictureTool  = regexp.MustCompile(`(?i)image|media|screen`)
	pictureFile  = regexp.MustCompile(`(?i)\w\.(a?png|jpe?g|gif|webp|bmp|tiff?|hei[cf]|avif|svg|pdf)\b`)
	// A shell may be running the file that it names, unless that holds data.
	shell    = regexp.MustCompile(`(?i)bash|shell|exec|command|terminal`)
	dataFile = regexp.MustCompile(`(?i)\w\.(json[l5c]?|ipynb|txt|md|log|snap|golden|b64|base64)\b|\bcat `)

	callPaths = [][]string{{}, {"tool_calls", items}, {"function_call"}, {"content", items}, {"parts", items, "function_call"}}
)

// maxArguments is how much of a call's arguments is searched for a file's name.
const maxArguments = 2 << 10

// reading is what a call tells of whether its result is a file's text. A fixture
// can have the very shape of content, and the model may be editing it.
type reading int

const (
	mayRead reading = iota // or the call is not in the request
	readsNoFile
	readsTextFile
)

// calls knows what each tool call reads. Few requests need it, so it is filled on demand.
type calls struct {
	reads   map[string]reading // by the call's id
	indexed int                // messages
}

// readingOf judges the call that a result answers.
func (r *Request) readingOf(result value) reading {
	if r.calls.reads == nil {
		r.calls.reads = map[string]reading{}
	}
	// The latest call so far counts, since some providers number them anew on each turn.
	for _, message := range r.messages[r.calls.indexed:] {
		for _, path := range callPaths {
			for call := range message.all(path...) {
				r.calls.note(call)
			}
		}
	}
	r.calls.indexed = len(r.messages)
	return r.calls.reads[result.first("tool_call_id", "tool_use_id", "call_id", "id", "name").text()]
}

func (c *calls) note(call value) {
	function := call
	if inner := call.get("function"); inner.exists() {
		function = inner
	}
	arguments := function.first("arguments", "input", "args")
	if !arguments.exists() {
		return
	}
	raw := arguments.raw()
	raw = raw[:min(len(raw), maxArguments)]
	id, name := call.first("call_id", "id", "name").text(), function.get("name").short()
	isReader := fileReader.MatchString(name)
	switch {
	case !isReader && !shell.MatchString(name):
		c.reads[id] = readsNoFile
	case dataFile.Match(raw), isReader && pathArgument.Match(raw) && !pictureTool.MatchString(name) && !pictureFile.Match(raw):
		c.reads[id] = readsTextFile
	default:
		c.reads[id] = mayRead
	}
}
