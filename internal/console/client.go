package console

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/describe"
)

// Analyze has the server that listens on an address answer a query.
func Analyze(ctx context.Context, listen string, query describe.Query) ([]describe.Result, error) {
	listen = strings.Trim(strings.TrimPrefix(listen, "http://"), "/")
	// Images must not go to whatever else may have the port.
	if _, err := daemon.Probe(ctx, listen); err != nil {
		return nil, fmt.Errorf("no dsh-vision answers on %s (%w); start DSH or `dsh-vision serve`, or correct --server", listen, err)
	}
	request := AnalyzeRequest{Query: query}
	for _, input := range query.Inputs {
		var image any = input.Data
		if input.Data == nil {
			image = input.Name
		}
		encoded, _ := json.Marshal(image) // a string or bytes cannot fail
		request.Images = append(request.Images, encoded)
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, daemon.URL(listen)+AnalyzePath, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := new(http.Transport).RoundTrip(post)
	if err != nil {
		return nil, fmt.Errorf("ask the server on %s: %w", listen, err)
	}
	defer response.Body.Close()

	var answer struct {
		AnalyzeReply
		ErrorReply
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, fmt.Errorf("read the reply of the server on %s: %w", listen, err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(answer.Error.Message)
	}
	return answer.Results, nil
}
