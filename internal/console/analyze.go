package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/dsh-vision/dsh-vision/internal/describe"
	"github.com/dsh-vision/dsh-vision/internal/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/proxy/wire"
)

// AnalyzePath takes an AnalyzeRequest and gives an AnalyzeReply.
const AnalyzePath = "/_vision/api/analyze"

// AnalyzeRequest is a query with its inputs.
type AnalyzeRequest struct {
	// Images holds ids, base64 files or data URLs, as JSON strings.
	Images []json.RawMessage `json:"images"`
	describe.Query
}

// AnalyzeReply has a result for each image, page or comparison.
type AnalyzeReply struct {
	Results []describe.Result `json:"results"`
}

func (c *console) analyze(w http.ResponseWriter, r *http.Request) {
	snapshot := c.App.Current()
	var request AnalyzeRequest
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(snapshot.Settings.Limits.Body)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		fail(w, http.StatusBadRequest, fmt.Errorf(`the body must be JSON such as {"images":["BASE64"],"question":"…"}: %w`, err))
		return
	}
	for i, image := range request.Images {
		input := describe.Input{Name: fmt.Sprintf("image %d", i+1)}
		var err error
		if id := string(image[1:max(1, min(len(image)-1, 64))]); describe.IsID(id) {
			input.Name = id
		} else if input.Data, err = wire.Payload(image).Decode([]byte{}); err != nil {
			fail(w, http.StatusBadRequest, fmt.Errorf("%s is neither an id, base64 nor a data URL", input.Name))
			return
		}
		request.Inputs = append(request.Inputs, input)
	}

	results, err := snapshot.Engine.Analyze(r.Context(), describe.Caller{}, request.Query)
	switch {
	case errors.As(err, new(*chain.Failure)):
		fail(w, http.StatusBadGateway, err)
	case err != nil:
		fail(w, http.StatusBadRequest, err)
	default:
		reply(w, http.StatusOK, AnalyzeReply{results})
	}
}
