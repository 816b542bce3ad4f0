package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
)

// Analyze has the server that listens on an address answer a query.
func Analyze(ctx context.Context, listen string, query analyze.Query) ([]analyze.Result, error) {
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
	var answer AnalyzeReply
	err := call(ctx, http.MethodPost, listen, AnalyzePath, request, &answer)
	return answer.Results, err
}

// Examine has the server that listens on an address run the doctor's checks.
func Examine(ctx context.Context, listen string) (report doctor.Report, err error) {
	err = call(ctx, http.MethodPost, listen, doctorPath, struct{}{}, &report)
	return report, err
}

// Routes asks the server that listens on an address where the next image goes.
func Routes(ctx context.Context, listen string) ([]describe.Outlook, error) {
	var answer routesReply
	err := call(ctx, http.MethodGet, listen, routesPath, nil, &answer)
	return answer.Routes, err
}

func call(ctx context.Context, method, listen, path string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, daemon.URL(listen)+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("ask the server on %s: %w", listen, err)
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		var failed ErrorReply
		_ = json.NewDecoder(response.Body).Decode(&failed) // the status will do
		return errors.New(cmp.Or(failed.Error.Text, "the server answered "+response.Status))
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return fmt.Errorf("read the reply of the server on %s: %w", listen, err)
	}
	return nil
}
