package editor

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// routesFile is the product's settings file, edited in memory.
type routesFile struct {
	*yamledit.Doc
	path string
	disk []byte
	// optional is set unless the user named the file, in which case it must stay.
	optional bool
}

func openRoutes(sources settings.Sources) (*routesFile, error) {
	text, err := dsh.ReadFile(sources.File())
	if err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was changed, so correct the file and try again", sources.File(), err)
	}
	return &routesFile{doc, sources.File(), text, sources.Config == ""}, nil
}

// written is a route as setup writes it.
func (r route) written() *yaml.Node {
	node, _ := yamledit.Node(struct { // strings always encode
		Upstream string
		Sees     []string `yaml:",flow,omitempty"`
	}{r.Upstream, r.Sees})
	return node
}

// remove takes out the routes that the user has not edited.
func (f *routesFile) remove(routes []route) error {
	for _, r := range routes {
		if !yamledit.Equal(f.Get("routes", r.Name), r.written()) {
			continue
		}
		path := yamledit.Path{"routes", r.Name}
		if len(f.Get("routes").Content) == 2 {
			path = path[:1]
		}
		if err := f.Delete(path); err != nil {
			return err
		}
	}
	return nil
}

func (f *routesFile) edits() []agents.Edit {
	text := f.Bytes()
	if bytes.Equal(text, f.disk) {
		return nil
	}
	if f.optional && len(bytes.Trim(text, "{} \r\n")) == 0 {
		text = nil
	}
	return []agents.Edit{agents.NewEdit(f.path, f.disk, text)}
}
