// Package tool is the MCP server, whose one tool lets a model look at an image again.
package tool

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/proxy/guard"
)

// usualTimeout ends a call before DSH gives up on it at 60 s.
const usualTimeout = 50 * time.Second

const description = `Look at an image again, when its <image_content> description lacks what you need. ` +
	`Ask a question, or use a task to find where to click, or to measure exactly. An id alone returns the stored description at no cost.`

const tasks = `glance: the default; describe, or answer the question. ` +
	`locate: boxes of the text or thing in question, to click; quickest by a label's exact words. ` +
	`measure: at a point, the exact colour and the element's box; in a region or the whole, the palette, elements and text sizes, for CSS. ` +
	`diff: what changed in compare_with, as boxes with colours and text. compare: the same, explained by a model. ` +
	`crop: cut the region out as a new image. Also: `

// Arguments is the input of see_image.
type Arguments struct {
	FilePath    string `json:"file_path" jsonschema:"An image id such as img_0123456789abcdef."`
	Question    string `json:"question,omitempty" jsonschema:"What you want to know, or to locate. The vision model sees only this and the image, not the conversation."`
	Task        string `json:"task,omitempty"`
	Region      string `json:"region,omitempty" jsonschema:"x,y,w,h or a point x,y, in the original's pixels or in fractions; or words, such as top right."`
	CompareWith string `json:"compare_with,omitempty" jsonschema:"The id of a second image."`
	Pages       string `json:"pages,omitempty" jsonschema:"A document's pages, such as 1-3,7."`
}

// schema describes the Arguments, and offers files only where they can be read.
func schema(files bool) *jsonschema.Schema {
	arguments, err := jsonschema.For[Arguments](nil)
	if err != nil {
		panic(err) // Arguments is constant
	}
	// The tasks are named in words: a schema's enum would refuse a wrong one without saying what to do.
	others := slices.DeleteFunc(analyze.Names(analyze.Tasks), func(name string) bool {
		return strings.Contains(tasks, name+": ")
	})
	arguments.Properties["task"].Description = tasks + strings.Join(others, ", ") + "."
	if files {
		arguments.Properties["file_path"].Description += " Or the absolute path of an image, PDF, Word or PowerPoint file."
		arguments.Properties["compare_with"].Description = "The id or path of a second image."
	}
	return arguments
}

// Options is what an MCP server works with.
type Options struct {
	Version string
	// App returns the product. It is first called when the tool is.
	App func() (*app.App, error)
	// Minimal lists no tool.
	Minimal bool
	// Files lets the tool read files. Without it the tool takes ids only.
	Files bool
	Token guard.Token
	// Timeout is how long a call waits for its answer. Zero: 50 s.
	Timeout time.Duration
}

// NewServer returns an MCP server.
func NewServer(options Options) *mcp.Server {
	// DSH asks for the list of tools even when there are none.
	server := mcp.NewServer(&mcp.Implementation{Name: "dsh-vision", Version: options.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	if options.Minimal {
		return server
	}
	mcp.AddTool(server, &mcp.Tool{Name: "see_image", Description: description, InputSchema: schema(options.Files), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(ctx context.Context, _ *mcp.CallToolRequest, arguments Arguments) (*mcp.CallToolResult, any, error) {
			text, err := options.see(ctx, arguments)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	return server
}

// Handler serves the tool over HTTP, where it takes ids only: the caller may be
// on another machine.
func Handler(a *app.App, version string) http.Handler {
	// Without sessions, any replica can answer any request. The server has checked Host already.
	return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		token, _ := guard.Identify(r)
		return NewServer(Options{Version: version, Token: token, App: func() (*app.App, error) { return a, nil }})
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true})
}

func (o Options) see(ctx context.Context, arguments Arguments) (string, error) {
	a, err := o.App()
	if err != nil {
		return "", err
	}
	query, err := o.query(a.Current(), arguments)
	if err != nil {
		return "", err
	}

	var results []analyze.Result
	done := make(chan error, 1)
	go func() {
		var err error
		caller := describe.Caller{Caller: chain.Caller{Owner: o.Token.Name}, Allowance: o.Token.Allowance}
		results, err = analyze.Run(context.WithoutCancel(ctx), a.Engine, caller, query)
		done <- err
	}()
	select {
	case err := <-done:
		return analyze.Contents(results), err
	case <-time.After(cmp.Or(o.Timeout, usualTimeout)):
		return "", errors.New("the answer is not ready yet, and the work goes on; make the same call again")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (o Options) query(snapshot *app.Snapshot, arguments Arguments) (analyze.Query, error) {
	query := analyze.Query{Task: analyze.Task(arguments.Task), Instructions: arguments.Question, Region: arguments.Region, Pages: arguments.Pages, SaveCrop: o.Files}
	names := []string{arguments.FilePath}
	if arguments.CompareWith != "" {
		names = append(names, arguments.CompareWith)
	}
	if err := query.Check(len(names)); err != nil {
		return query, err
	}
	if len(names) > 1 && (query.Task == "" || query.Task == analyze.Glance || query.Task == analyze.Custom || query.Task == analyze.InRegion) {
		query.Task = analyze.Compare
	}
	for _, name := range names {
		input := analyze.Input{Name: strings.TrimSpace(name)}
		switch {
		case describe.IsID(input.Name):
		case !o.Files:
			return query, errors.New("over HTTP this tool takes only image ids, such as img_0123456789abcdef; read the image with your own tool, and pass the id from its description")
		default:
			var err error
			input.Data, err = readAllowed(input.Name, snapshot.Settings.AllowedImageDirs, string(snapshot.Crops()), int64(snapshot.Settings.Limits.File))
			if err != nil {
				return query, err
			}
		}
		query.Inputs = append(query.Inputs, input)
	}
	return query, nil
}
