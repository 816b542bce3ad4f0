package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
	"github.com/dsh-vision/dsh-vision/settings"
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
		var input analyze.Input
		if len(request.Images) > 1 {
			input.Name = fmt.Sprintf("images[%d]", i)
		}
		var err error
		if id := string(image[1:max(1, min(len(image)-1, 64))]); describe.IsID(id) {
			input.Name = id
		} else if input.Data, err = wire.Payload(image).Decode([]byte{}); err != nil || image[0] != '"' {
			fail(w, http.StatusBadRequest, fmt.Errorf("images[%d] is neither an id, base64 nor a data URL", i))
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

type scanOptions struct {
	// Describers has the names that a query may give.
	Describers []string `json:"describers"`
	MaxFiles   int      `json:"maxFiles"`
	// These are in bytes. MaxBody is for the files of one query, in base64.
	MaxFile int64 `json:"maxFile"`
	MaxBody int64 `json:"maxBody"`
}

func (c *console) scanOptions(w http.ResponseWriter, r *http.Request) {
	snapshot := c.App.Current()
	limits := snapshot.Settings.Limits
	options := scanOptions{Describers: []string{}, MaxFiles: analyze.MaxInputs, MaxFile: int64(limits.File), MaxBody: int64(limits.Body)}
	if !snapshot.Chain.RoutePlan("").Specified {
		for _, d := range nameable(r.Context(), snapshot) {
			options.Describers = append(options.Describers, d.Name)
		}
		options.Describers = append(options.Describers, settings.OCRModel)
	}
	reply(w, http.StatusOK, options)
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
