package backend

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// winCurl repeats through Windows' curl.exe a request that the network failed.
// WSL has a network of its own, which misses many VPNs and Windows' loopback.
type winCurl struct {
	direct   http.RoundTripper
	program  string
	stateDir string
}

func (w winCurl) RoundTrip(request *http.Request) (*http.Response, error) {
	response, directErr := w.direct.RoundTrip(request)
	if directErr == nil || request.Context().Err() != nil {
		return response, directErr
	}
	response, err := w.viaCurl(request)
	if err != nil {
		return nil, fmt.Errorf("%w; through winCurlPath: %w", directErr, err)
	}
	return response, nil
}

func (w winCurl) viaCurl(request *http.Request) (*http.Response, error) {
	program, err := localPath(request.Context(), w.program)
	if err != nil {
		return nil, err
	}
	// The body is named relative to curl's working directory, which WSL
	// translates, so that no Windows path is needed.
	parent := cmp.Or(w.stateDir, os.TempDir())
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, "curl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if request.GetBody != nil {
		if err := saveBody(request, filepath.Join(folder, curlBodyFile)); err != nil {
			return nil, err
		}
	}
	// -q skips the user's .curlrc. The address and headers hold keys, so they go
	// through standard input.
	curl := exec.CommandContext(request.Context(), program, "-q", "--config", "-")
	curl.Dir, curl.Stdin = folder, strings.NewReader(curlConfig(request))
	printed, err := output(curl)
	if err != nil {
		return nil, err
	}
	for wire := bufio.NewReader(bytes.NewReader(printed)); ; {
		response, err := http.ReadResponse(wire, request)
		if err != nil || response.StatusCode >= http.StatusOK {
			return response, err
		}
	}
}

const curlBodyFile = "body.json"

func saveBody(request *http.Request, path string) error {
	body, err := request.GetBody()
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, body)
	return cmp.Or(err, file.Close())
}

// curlConfig has curl print the reply as it came, for net/http to parse.
func curlConfig(request *http.Request) string {
	var config strings.Builder
	config.WriteString("silent\nshow-error\ngloboff\nhttp1.1\ninclude\nraw\nsuppress-connect-headers\n")
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ")
	set := func(option, value string) { fmt.Fprintf(&config, "%s = \"%s\"\n", option, quoted.Replace(value)) }
	set("url", request.URL.String())
	set("request", request.Method)
	set("header", "Expect:")
	for name, values := range request.Header {
		for _, value := range values {
			set("header", name+": "+value)
		}
	}
	if request.GetBody != nil {
		set("data-binary", "@"+curlBodyFile)
	}
	// Ending the Linux side of a Windows program does not always end the program.
	set("max-time", fmt.Sprint(int(timeLeft(request.Context()).Seconds())+1))
	return config.String()
}

func timeLeft(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return max(time.Until(deadline), 0)
	}
	return 10 * time.Minute
}
