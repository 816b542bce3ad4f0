package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Sources names the layers that Load reads, besides the environment.
type Sources struct {
	Home dsh.Home
	// Config replaces the product's own file. Unlike that one, it must exist.
	Config string
	Flags  []Flag
}

// Flag is a setting given on the command line.
type Flag struct {
	Name   string // as typed, such as "--listen"
	Path   string // such as "routes.default.upstream"
	Values []string
}

// Layer is where a setting can come from, weakest first.
type Layer int

// The layers.
const (
	FromDefault Layer = iota
	FromDSH
	FromFile
	FromVariable
	FromFlag
)

// Origin is the place that set a value.
type Origin struct {
	Layer Layer
	Name  string // of the file, variable or flag
	Line  int    // in a file
}

func (o Origin) String() string {
	switch o.Layer {
	case FromDefault:
		return "default"
	case FromDSH, FromFile:
		return fmt.Sprintf("%s:%d", o.Name, o.Line)
	default:
		return o.Name
	}
}

// File is the path of the product's settings file.
func (s Sources) File() string {
	return cmp.Or(s.Config, OwnFile(s.Home))
}

// Files lists every file that Load and LoadKeys read.
func (s Sources) Files() []string {
	return append(s.Home.Files(), s.File(), CredentialsFile(s.Home))
}

// Load merges the layers and checks the result.
func Load(sources Sources) (*Settings, error) {
	text, err := os.ReadFile(sources.File())
	if err != nil && (sources.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	return LoadDraft(sources, text)
}

// LoadDraft is Load as if the product's file held text, to check an edit
// before it is saved.
func LoadDraft(sources Sources, text []byte) (*Settings, error) {
	s := Defaults()
	if err := s.applyDSHSection(sources.Home); err != nil {
		return nil, err
	}
	own, err := parseFile(sources.File(), text)
	if err != nil {
		return nil, err
	}
	if err := s.apply(Origin{Layer: FromFile, Name: sources.File()}, own); err != nil {
		return nil, err
	}
	if err := s.applyVariables(); err != nil {
		return nil, err
	}
	for _, flag := range sources.Flags {
		if err := s.apply(Origin{Layer: FromFlag, Name: flag.Name}, nest(flag.Path, scalars(flag.Values))); err != nil {
			return nil, err
		}
	}
	s.complete()
	if err := s.validate(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Settings) apply(origin Origin, node *yaml.Node) error {
	return decoder{s, origin}.decode(node, reflect.ValueOf(s).Elem(), "")
}

func (s *Settings) applyDSHSection(home dsh.Home) error {
	path := filepath.Join(string(home), "settings.yaml")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read DSH's settings: %w", err)
	}
	root, err := parseFile(path, text)
	if err != nil {
		return err
	}
	var sections struct {
		Ours yaml.Node `yaml:"dsh-vision"`
	}
	if err := root.Decode(&sections); err != nil {
		return syntaxError(path, err)
	}
	return s.apply(Origin{Layer: FromDSH, Name: path}, &sections.Ours)
}

func (s *Settings) applyVariables() error {
	for _, v := range variables {
		text := strings.TrimSpace(os.Getenv(v.name))
		if text == "" {
			continue
		}
		value := scalars([]string{text})
		switch {
		case v.collection && strings.ContainsAny(text[:1], "[{"):
			var err error
			value, err = parseFile(v.name, []byte(text))
			if err != nil {
				return err
			}
		case v.collection:
			value = scalars(strings.Split(text, ","))
		}
		if err := s.apply(Origin{Layer: FromVariable, Name: v.name}, nest(v.path, value)); err != nil {
			return err
		}
	}
	return nil
}

type variable struct {
	name, path string
	collection bool
}

// variables has one entry a setting: limits.jsonDepth is DSH_VISION_LIMITS_JSON_DEPTH.
var variables = append(variablesOf(reflect.TypeFor[Settings](), ""),
	variable{"DSH_VISION_UPSTREAM", "routes.default.upstream", false},
	variable{"DSH_VISION_SEES", "routes.default.sees", true})

func variablesOf(section reflect.Type, path string) []variable {
	var found []variable
	for key, field := range fields(section) {
		path, kind := join(path, key), field.Type.Kind()
		if kind == reflect.Struct {
			found = append(found, variablesOf(field.Type, path)...)
			continue
		}
		name := strings.ReplaceAll(wordStart.ReplaceAllString(path, "_$0"), ".", "_")
		found = append(found, variable{"DSH_VISION_" + strings.ToUpper(name), path, kind == reflect.Slice || kind == reflect.Map})
	}
	return found
}

var wordStart = regexp.MustCompile(`[A-Z]+`)

func scalars(values []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(value)})
	}
	if len(values) == 1 {
		return list.Content[0]
	}
	return list
}

// nest wraps value in a mapping for each key of a dotted path.
func nest(path string, value *yaml.Node) *yaml.Node {
	key, rest, deeper := strings.Cut(path, ".")
	if deeper {
		value = nest(rest, value)
	}
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, value}}
}

// parseFile returns the one document of a YAML file; for an empty file, a null.
func parseFile(path string, text []byte) (*yaml.Node, error) {
	root := &yaml.Node{}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(path, err)
		case isNull(document.Content[0]):
		case !isNull(root):
			return nil, fmt.Errorf(`%s:%d: a second document begins here; remove the "---" line`, path, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

func syntaxError(path string, err error) error {
	var mistyped *yaml.TypeError
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if errors.As(err, &mistyped) {
		problem = mistyped.Errors[0]
	}
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		return fmt.Errorf("%s:%s (the file must be YAML, indented with spaces)", path, rest)
	}
	return fmt.Errorf("%s: %s (the file must be YAML, saved as UTF-8)", path, problem)
}
