package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// AnalyzePath takes an AnalyzeRequest and gives an AnalyzeReply.
const AnalyzePath = apiPath + "analyze"

// AnalyzeRequest is a query with its inputs.
type AnalyzeRequest struct {
	// Images holds ids, base64 files or data URLs, as JSON strings.
	Images []json.RawMessage `json:"images"`
	analyze.Query
}

// AnalyzeReply has a result for each image, page or comparison.
type AnalyzeReply struct {
	Results []analyze.Result `json:"results"`
}

func (c *console) analyze(w http.ResponseWriter, r *http.Request) {
	snapshot := c.App.Current()
	var request AnalyzeRequest
	if !decode(w, r, int64(snapshot.Settings.Limits.Body), &request, `{"images":["BASE64"],"question":"…"}`) {
		return
	}
	for i, image := range request.Images {
		input := analyze.Input{Name: fmt.Sprintf("image %d", i+1)}
		var err error
		if id := string(image[1:max(1, min(len(image)-1, 64))]); describe.IsID(id) {
			input.Name = id
		} else if input.Data, err = wire.Payload(image).Decode([]byte{}); err != nil || image[0] != '"' {
			fail(w, http.StatusBadRequest, fmt.Errorf("%s is neither an id, base64 nor a data URL", input.Name))
			return
		}
		request.Inputs = append(request.Inputs, input)
	}

	if r.Header.Get("Accept") == linesType {
		analyzeInLines(w, r, c.App.Engine, request.Query)
		return
	}
	results, err := analyze.Run(r.Context(), c.App.Engine, describe.Caller{}, request.Query)
	if err != nil {
		failToDescribe(w, err)
		return
	}
	reply(w, http.StatusOK, AnalyzeReply{results})
}

const linesType = "application/x-ndjson"

// analyzeInLines sends a line for each finished page of a document, and then the reply or the error.
func analyzeInLines(w http.ResponseWriter, r *http.Request, engine *describe.Engine, query analyze.Query) {
	w.Header().Set("Content-Type", linesType)
	var (
		writing sync.Mutex
		ended   bool // pages may go on being read after the client has left
	)
	send := func(line any, last bool) {
		writing.Lock()
		defer writing.Unlock()
		if !ended && json.NewEncoder(w).Encode(line) == nil {
			_ = http.NewResponseController(w).Flush() // only a client that has left makes it fail
		}
		ended = ended || last
	}
	query.Progress = func(done, total int) { send(map[string]int{"done": done, "total": total}, false) }
	if results, err := analyze.Run(r.Context(), engine, describe.Caller{}, query); err != nil {
		send(errorReply(err), true)
	} else {
		send(AnalyzeReply{results}, true)
	}
}
